"""Two runs under one grader, question by question."""

import statistics
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, partial

from camebench_core.grading.judge.grader import JudgeGrader
from camebench_core.problems import InputError, counted, some_of
from camebench_core.results.alignment import align
from camebench_core.results.caveats import INCOMPARABLE, mark_warning
from camebench_core.results.evaluation import Evaluation, Result, measured
from camebench_core.results.facets import FACETS, in_order, losses, no_stage_is_known
from camebench_core.results.statistics import (
    SIGNIFICANCE,
    Interval,
    Sample,
    is_clustered,
    mean,
    method_note,
    scope_note,
)
from camebench_core.retrieval.measures import CITED, SUPPORTING, Measure, counterpart
from camebench_core.scoring import TIE
from camebench_core.text.words import listed


@dataclass(frozen=True)
class QuestionPair:
    baseline: Result
    run: Result

    @property
    def difference(self) -> float:
        return (self.run.f1 or 0.0) - (self.baseline.f1 or 0.0)

    @property
    def outcome(self) -> str:
        return "fixed" if self.difference > TIE else "broken" if self.difference < -TIE else "tied"


@dataclass(frozen=True)
class PairedTest:
    """Run minus baseline, over the same questions."""

    questions: int
    baseline: float
    run: float
    difference: float
    interval: Interval
    p_value: float
    wins: int
    ties: int
    losses: int
    trajectories: int

    def in_words(self, measure: str) -> str:
        size = f"{abs(self.difference):.3f} {measure}"
        if self.ties == self.questions:
            return f"The two runs tie in {measure} on all {counted(self.questions, 'question')}."
        if self.p_value >= SIGNIFICANCE:
            within = f" in {self.trajectories:,} trajectories" * is_clustered(self.questions, self.trajectories)
            sample = counted(self.questions, "question") + within
            return f"{sample} can't tell these apart: a gap of {size} could well be chance."
        return (
            f"The run is {'better' if self.difference > 0 else 'worse'} than the baseline by {size}, which is unlikely "
            f"to be chance{scope_note(self.trajectories)}."
        )


@dataclass(frozen=True)
class Shift:
    """What one stage or cause costs in each run."""

    value: str
    baseline: float
    run: float


def paired(scores: Iterable[tuple[float | None, float | None, Hashable]]) -> PairedTest | None:
    """Takes each question's score in the baseline and in the run, and its trajectory."""
    known = [(before, after, group) for before, after, group in scores if before is not None and after is not None]
    if not known:
        return None
    differences = [after - before if abs(after - before) > TIE else 0.0 for before, after, _ in known]
    wins, defeats = sum(gap > 0 for gap in differences), sum(gap < 0 for gap in differences)
    sample = Sample.of(differences, (group for *_, group in known))
    return PairedTest(
        questions=len(known),
        baseline=statistics.fmean(before for before, _, _ in known),
        run=statistics.fmean(after for _, after, _ in known),
        difference=sample.mean,
        interval=sample.difference_interval(),
        p_value=sample.p_value(),
        wins=wins,
        ties=len(known) - wins - defeats,
        losses=defeats,
        trajectories=int(sample.trajectories.max()) + 1,
    )


def _tested(pairs: Iterable[QuestionPair], score: Callable[[Result], float | None]) -> PairedTest | None:
    return paired((score(pair.baseline), score(pair.run), pair.run.trajectory) for pair in pairs)


@dataclass(frozen=True, eq=False)
class Comparison:
    baseline: Evaluation
    run: Evaluation
    shared: Sequence[QuestionPair]
    """The questions that both runs hold, graded or not."""

    @cached_property
    def pairs(self) -> list[QuestionPair]:
        return [pair for pair in self.shared if pair.baseline.f1 is not None and pair.run.f1 is not None]

    def listed(self, outcome: str, chosen: Mapping[str, str]) -> list[QuestionPair]:
        """Those with this outcome, or `changed` or `all`, and with each facet's chosen value in either run."""
        return [
            pair
            for pair in self.pairs
            if (pair.outcome != "tied" if outcome == "changed" else outcome in (pair.outcome, "all"))
            and all(
                value in FACETS[facet].of(pair.run) or value in FACETS[facet].of(pair.baseline)
                for facet, value in chosen.items()
            )
        ]

    @cached_property
    def score(self) -> PairedTest:
        test = _tested(self.pairs, lambda result: result.f1)
        assert test is not None  # `compare` refuses runs with no such question
        return test

    @cached_property
    def recall(self) -> PairedTest | None:
        return _tested(self.shared, lambda result: result.answer_turn_recall)

    @cached_property
    def beside(self) -> Mapping[Measure, PairedTest]:
        """Cited and supporting recall, where they are not the score itself and not the same as each other."""
        has_lists = any(pair.run.question.listed_gold and pair.run.trajectory.turns for pair in self.pairs)
        wanted = [each for each in (CITED, SUPPORTING)[: 1 + has_lists] if each.id != self.run.grader.id]
        pairs = self.pairs if self.run.retrieval else self.shared
        tests = {each: _tested(pairs, partial(measured, each)) for each in wanted}
        return {measure: test for measure, test in tests.items() if test}

    @property
    def is_estimate(self) -> bool:
        """Whether a figure of retrieval here rests on notes that were tied to turns by their words."""
        return bool(self.run.retrieval or self.beside) and (self.baseline.has_estimates or self.run.has_estimates)

    @property
    def doubt(self) -> str:
        """Why a clear gap in retrieval makes neither run the better one."""
        if not self.run.retrieval or self.score.p_value >= SIGNIFICANCE:
            return ""
        other = counterpart(self.run.retrieval.by)
        if other and other in self.beside and self.beside[other].difference * self.score.difference < -(TIE**2):
            return (
                f"The measures disagree, so neither run is better: {self.measure} changes by "
                f"{self.score.difference:+.3f}, and {other.name} by {self.beside[other].difference:+.3f}."
            )
        return ""

    @property
    def measure(self) -> str:
        return self.run.measure if self.run.measure == self.baseline.measure else "score"

    @property
    def is_fragment(self) -> bool:
        """The run has grades for under half of the baseline's questions, as one that crashed would."""
        return 2 * len(self.pairs) < self.baseline.summary.graded

    @property
    def grader_name(self) -> str:
        grader = self.run.grader
        return grader.name if isinstance(grader, JudgeGrader) else grader.label

    @cached_property
    def verdict(self) -> list[str]:
        """The outcome in words, and the question types that differ even allowing for how many are tested."""
        if self.doubt:
            return [self.doubt]
        marks = [
            mark_warning(side.run.name, side.mark) for side in (self.baseline, self.run) if side.mark in INCOMPARABLE
        ]
        if marks and self.run.mark != self.baseline.mark:
            return marks
        if self.run.measure != self.baseline.measure:
            return [
                f"One run is scored in {self.baseline.measure} and the other in {self.run.measure}, "
                "so the gap can't say which is better."
            ]
        types = self.breakdowns["type"]
        clear = {
            name: group for name, group in types.items() if len(types) > 1 and group.p_value * len(types) < SIGNIFICANCE
        }
        ways = {
            word: [
                f"{FACETS['type'].name(name)} ({group.difference:+.3f})"
                for name, group in clear.items()
                if group.difference * sign > 0
            ]
            for word, sign in (("better", 1), ("worse", -1))
        }
        marked = [f"{word} on {listed(names)}" for word, names in ways.items() if names]
        caveat = (
            f"But that is on only {len(self.pairs):,} of the baseline's {self.baseline.summary.graded:,} questions."
        )
        return [
            self.score.in_words(self.measure) + f" {caveat}" * self.is_fragment,
            *([f"By question type, the run is clearly {listed(marked)}."] if marked else []),
        ]

    @cached_property
    def breakdowns(self) -> dict[str, dict[str, PairedTest]]:
        return {facet: self._by(facet) for facet in ("type", "scale")}

    def _by(self, facet: str) -> dict[str, PairedTest]:
        groups: dict[str, list[QuestionPair]] = defaultdict(list)
        for pair in self.pairs:
            groups[FACETS[facet].of(pair.run)[0]].append(pair)
        return {value: found for value in in_order(groups) if (found := _tested(groups[value], lambda each: each.f1))}

    @cached_property
    def shifts(self) -> dict[str, list[Shift]]:
        return {facet: self._shifts(facet) for facet in ("stage", "cause")}

    def _shifts(self, facet: str) -> list[Shift]:
        before = {loss.value: loss.lost for loss in losses([pair.baseline for pair in self.pairs], facet)}
        after = {loss.value: loss.lost for loss in losses([pair.run for pair in self.pairs], facet)}
        if no_stage_is_known(before) or no_stage_is_known(after):
            return []
        shifts = [Shift(value, before.get(value, 0.0), after.get(value, 0.0)) for value in before | after]
        return sorted(shifts, key=lambda shift: -abs(shift.run - shift.baseline))

    @cached_property
    def method(self) -> str:
        sizes = len(self.pairs), len({pair.run.trajectory for pair in self.pairs})
        return f"Questions are paired. {method_note(*sizes)}"

    @cached_property
    def warnings(self) -> list[str]:
        found = []
        graded = self.baseline.summary.graded, self.run.summary.graded
        if self.pairs and set(graded) != {len(self.pairs)}:
            verb = "is" if len(self.pairs) == 1 else "are"
            found.append(
                f"Coverage differs: the baseline has {counted(graded[0], 'graded question')} and the run "
                f"{graded[1]:,}. Only the {len(self.pairs):,} graded in both {verb} compared."
            )
        for side in (self.baseline, self.run):
            if side.grader.unjudged:
                found.append(
                    f"The judge has yet to grade {counted(side.grader.unjudged, 'answer')} of {side.run.name}."
                )
            if side.summary.errors:
                found.append(
                    f"{'Retrieval' if side.retrieval else 'Generation'} failed on "
                    f"{counted(side.summary.errors, 'question')} of {side.run.name}; they score 0."
                )
            if side.mark and (warning := mark_warning(side.run.name, side.mark)) not in self.verdict:
                found.append(warning)
        if self.is_estimate:
            found.append("Recall is an estimate here: notes without turn ids are tied to turns by their words.")
        before, after = (
            mean(getattr(pair, side).cost.context_tokens for pair in self.shared) for side in ("baseline", "run")
        )
        # Where one run was given the evidence, the added turns are the point.
        if before and after and max(before, after) > 1.1 * min(before, after) and self.run.mark == self.baseline.mark:
            found.append(
                f"Context size differs: {before:,.0f} tokens a question in the baseline, {after:,.0f} in the run. "
                "More tokens raise recall by themselves."
            )
        return found + grader_warnings(self.run.grader.kind, self.measure)


def grader_warnings(kind: str, measure: str) -> list[str]:
    """Why a gap between runs may be the grader's doing."""
    found = []
    if kind == "recorded":
        found.append(
            "Each run's scores come from its own judge, and the judges may differ. "
            "Grade the runs with one LLM judge to rule that out."
        )
    if measure == "token F1":
        found.append(
            "Token F1 punishes long answers, right or not, so it mostly compares wordiness. "
            "An LLM judge compares correctness."
        )
    return found


def compare(baseline: Evaluation, run: Evaluation) -> Comparison:
    _, (theirs, own) = align([baseline.digests, run.digests])
    before = dict(zip(theirs, baseline.results, strict=True))
    shared = [
        QuestionPair(before[position], result)
        for position, result in zip(own, run.results, strict=True)
        if position in before and "missing" not in (before[position].status, result.status)
    ]
    comparison = Comparison(baseline, run, shared)
    if not comparison.pairs:
        covers = [f"{side.run.name} covers {some_of(list(side.run.trajectories))}" for side in (baseline, run)]
        raise InputError(f"The two runs have no graded question in common: {covers[0]}; {covers[1]}.")
    return comparison
