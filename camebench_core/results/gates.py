"""Checks that let a build fail on a run. None can be passed by answering little."""

from dataclasses import dataclass

from camebench_core.problems import InputError, counted, some_of
from camebench_core.results.comparison import SIGNIFICANCE, compare, paired
from camebench_core.results.evaluation import Evaluation
from camebench_core.scoring import TIE


@dataclass(frozen=True)
class Check:
    passed: bool
    reason: str
    warning: str = ""
    """What the check didn't look at."""


def reaches(evaluation: Evaluation, least: float) -> Check:
    """Where most questions have no grade, the mean of the rest says little, so they count as 0.

    A run that holds part of a trajectory may have stopped early, so it answers for the untouched ones too.
    """
    summary, run = evaluation.summary, evaluation.run
    untouched = sum(len(other.questions) for other in run.untouched)
    if summary.f1 is None:
        return _nothing_graded(evaluation)
    score, how = summary.f1, ""
    total = summary.questions + (untouched if summary.missing else 0)
    if 2 * summary.graded < total:
        score, how = score * summary.graded / total, " with the rest as 0"
    warning = ""
    if untouched and not summary.missing:
        others = f"{counted(untouched, 'other question')} of the data"
        how += f"; it leaves out {others}"
        warning = f"{run.name} is judged only on the trajectories that it touches, which leaves out {others}."
    passed = score >= least - TIE
    return Check(
        passed,
        f"{run.name} has {evaluation.measure} {score:.4f}, which {'reaches' if passed else 'is below'} {least:g} "
        f"({summary.graded:,} of {counted(total, 'question')} graded{how}).",
        warning,
    )


def is_complete(evaluation: Evaluation) -> Check:
    """Every question of the data has a grade, in the trajectories that the run never reached too."""
    summary, run = evaluation.summary, evaluation.run
    untouched = sum(len(other.questions) for other in run.untouched)
    if not summary.graded:
        return _nothing_graded(evaluation)
    lacking = {
        "missing": summary.missing,
        "not graded": summary.questions - summary.graded - summary.missing,
        "in trajectories of the data that it doesn't touch": untouched,
    }
    if not any(lacking.values()):
        return Check(True, f"{run.name} has a grade for each of the {counted(summary.questions, 'question')}.")
    ways = ", ".join(f"{count:,} {way}" for way, count in lacking.items() if count)
    absent = f" It holds no question of type {some_of(list(types))}." if (types := evaluation.types_left_out) else ""
    total = summary.questions + untouched
    return Check(False, f"{run.name} is incomplete: {summary.graded:,} of {total:,} questions graded, {ways}.{absent}")


def is_no_worse(baseline: Evaluation, run: Evaluation) -> Check:
    """Not worse beyond chance: neither on the questions graded in both, nor with those that it lacks as 0."""
    for side in (run, baseline):
        if not side.summary.graded:
            return _nothing_graded(side)
    try:
        comparison = compare(baseline, run)
    except InputError as error:
        return Check(False, str(error))
    name, wanted = run.run.name, baseline.summary.graded
    if baseline.measure != run.measure:
        return Check(False, f"{name} is scored in {run.measure} and the baseline in {baseline.measure}.")
    after = {pair.baseline.key: pair.run.f1 for pair in comparison.pairs}
    if comparison.is_fragment:
        return Check(False, f"{name} has grades for only {len(after):,} of the baseline's {wanted:,} questions.")
    tests = {"": comparison.score}
    if len(after) < wanted:
        counting = f", counting the {counted(wanted - len(after), 'question')} that it lacks as 0"
        tests[counting] = paired([(result.f1, after.get(result.key, 0.0)) for result in baseline.results])
    for how, test in tests.items():
        if test and test.difference < 0 and test.p_value < SIGNIFICANCE:
            size = f"{-test.difference:.4f} {run.measure} (p = {test.p_value:.2g})"
            return Check(False, f"{name} is worse than the baseline by {size}{how}.")
    return Check(True, f"{name} is not worse than the baseline beyond chance{list(tests)[-1]}.")


def _nothing_graded(evaluation: Evaluation) -> Check:
    return Check(False, f"No question of {evaluation.run.name} is graded.")
