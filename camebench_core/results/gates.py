"""Checks that let a build fail on a run. Each counts every question of the data, answered or not."""

from dataclasses import dataclass

from camebench_core.formats.question_types import ADVERSARIAL
from camebench_core.model import Question, Trajectory
from camebench_core.problems import InputError, counted, some_of
from camebench_core.results.caveats import INCOMPARABLE, mark_warning
from camebench_core.results.comparison import PairedTest, compare, paired
from camebench_core.results.evaluation import Evaluation, Result
from camebench_core.results.statistics import SIGNIFICANCE
from camebench_core.scoring import TIE


@dataclass(frozen=True)
class Check:
    passed: bool
    reason: str


def _due(evaluation: Evaluation) -> tuple[list[Result], int]:
    """The results that a gate counts, and how many more questions the data has in trajectories that the run lacks."""
    run, retrieval = evaluation.run, evaluation.retrieval
    has_adversarial = any(each.f1 is not None for each in evaluation.results if each.question.type == ADVERSARIAL)
    left_out = run.without_types | (set() if has_adversarial else {ADVERSARIAL})

    def counts(trajectory: Trajectory, question: Question) -> bool:
        return question.type not in left_out and (not retrieval or retrieval.applies_to(trajectory, question))

    results = [
        result for result in evaluation.results if result.f1 is not None or counts(result.trajectory, result.question)
    ]
    return results, sum(counts(each, question) for each in run.untouched for question in each.questions)


def reaches(evaluation: Evaluation, least: float) -> Check:
    """A question without a grade counts as 0."""
    summary = evaluation.summary
    if summary.f1 is None:
        return _nothing_graded(evaluation)
    if evaluation.mark in INCOMPARABLE:
        return Check(False, mark_warning(evaluation.run.name, evaluation.mark))
    results, untouched = _due(evaluation)
    total = len(results) + untouched
    score = summary.f1 * summary.graded / total
    passed = score >= least - TIE
    return Check(
        passed,
        f"{evaluation.run.name} has {evaluation.measure} {score:.4f}, which {'reaches' if passed else 'is below'} "
        f"{least:g} ({summary.graded:,} of {counted(total, 'question')} graded"
        f"{' with the rest as 0' * (summary.graded < total)}).",
    )


def is_complete(evaluation: Evaluation) -> Check:
    """Every question has a grade, and no generation failed."""
    summary, name = evaluation.summary, evaluation.run.name
    if not summary.graded:
        return _nothing_graded(evaluation)
    results, untouched = _due(evaluation)
    statuses = [result.status for result in results]
    lacking = {
        "missing": statuses.count("missing"),
        "not graded": statuses.count("ungraded"),
        "failed" if evaluation.retrieval else "failed to generate": summary.errors,
        "in trajectories that it has no row on": untouched,
    }
    if not any(lacking.values()):
        return Check(True, f"{name} has a grade for each of the {counted(len(results), 'question')}.")
    ways = ", ".join(f"{count:,} {way}" for way, count in lacking.items() if count)
    types = [each for each in evaluation.types_left_out if each != ADVERSARIAL]
    absent = f" It holds no question of type {some_of(types)}." if types else ""
    done = f"{summary.graded - summary.errors:,} of {len(results) + untouched:,} questions graded"
    return Check(False, f"{name} is incomplete: {done}, {ways}.{absent}")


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
    tests: dict[str, PairedTest | None] = {"": comparison.score}
    if len(after) < wanted:
        counting = f", counting the {counted(wanted - len(after), 'question')} that it lacks as 0"
        tests[counting] = paired((each.f1, after.get(each.key, 0.0), each.trajectory) for each in baseline.results)
    for how, test in tests.items():
        if test and test.difference < 0 and test.p_value < SIGNIFICANCE:
            size = f"{-test.difference:.4f} {run.measure} (p = {test.p_value:.2g})"
            return Check(False, f"{name} is worse than the baseline by {size}{how}.")
    return Check(True, f"{name} is not worse than the baseline beyond chance{list(tests)[-1]}.")


def _nothing_graded(evaluation: Evaluation) -> Check:
    return Check(False, f"No question of {evaluation.run.name} is graded.")
