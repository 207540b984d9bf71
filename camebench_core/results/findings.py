"""Where a run loses its score, in figures and in a few plain sentences."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from camebench_core.caching import derived
from camebench_core.results.caveats import Sentence, caveats_on
from camebench_core.results.evaluation import Evaluation, Result, Summary
from camebench_core.results.facets import FACETS, Loss, grouped, losses, summaries
from camebench_core.results.patterns import PATTERNS
from camebench_core.runs.run import QuestionKey
from camebench_core.text.words import sentence_case

_MOST_FIXES = 3
_FEWEST_FAILURES = 3
_LEAST_SHARE = 0.04
"""Fewer failures than these, or a smaller share of the lost score, show no pattern."""
_SHARPNESS = 4
_MOST_OVERLAP = 0.7


@dataclass(frozen=True)
class Fix:
    """A pattern in the failures."""

    text: str
    cost: float
    """By how much the run's mean would rise if these failures were fixed."""
    filters: Mapping[str, str]
    """The facet values that select them."""


@dataclass(frozen=True)
class Findings:
    fixes: list[Fix]
    caveats: list[Sentence]
    scores: Mapping[str, Mapping[str, Summary]]
    losses: Mapping[str, list[Loss]]

    @property
    def sentences(self) -> list[Sentence]:
        fixes = (Sentence(f"{fix.text} That costs {fix.cost:.3f}.", fix.filters) for fix in self.fixes)
        return [*fixes, *self.caveats]


class _Candidate(NamedTuple):
    text: str
    facet: str
    value: str
    is_sharp: bool = False
    is_symptom: bool = False
    """It tells where the score is lost, and not what to change."""


@derived
def findings_of(evaluation: Evaluation) -> Findings:
    ranked = {
        facet: losses(evaluation.results, facet)
        for facet in ("stage", "cause", "type", "slot", "entity", "partition", "wrong")
    }
    scores = {facet: summaries(evaluation, facet) for facet in ("type", "domain", "scale", "within", "distance")}
    candidates = [*_patterns(evaluation), *_weak_groups(evaluation, ranked), *_favourite_mistake(ranked["wrong"])]
    return Findings(
        _worth_fixing(evaluation, candidates),
        caveats_on(evaluation),
        scores,
        ranked,
    )


def _failures(evaluation: Evaluation, facet: str, value: str) -> set[Result]:
    return {result for result in grouped(evaluation, facet)[value] if result.failed}


def _worth_fixing(evaluation: Evaluation, candidates: list[_Candidate]) -> list[Fix]:
    """Faults before symptoms, then the costliest, with sharp ones favoured. None is mostly another's failures."""
    total = sum(result.lost for result in evaluation.results)
    weighed = []
    for each in candidates:
        failures = _failures(evaluation, each.facet, each.value)
        lost = sum(result.lost for result in failures)
        if len(failures) >= _FEWEST_FAILURES and lost >= _LEAST_SHARE * total:
            fix = Fix(each.text, lost / evaluation.summary.graded, {each.facet: each.value})
            weighed.append((each.is_symptom, -round(lost * (_SHARPNESS if each.is_sharp else 1), 6), fix, failures))
    chosen: list[tuple[bool, Fix, set[Result]]] = []
    for is_symptom, _, fix, failures in sorted(weighed, key=lambda each: each[:2]):
        if all(len(failures & other) <= _MOST_OVERLAP * len(failures | other) for *_, other in chosen):
            chosen.append((is_symptom, fix, failures))
    return [fix for _, fix, _ in sorted(chosen[:_MOST_FIXES], key=lambda each: (each[0], -round(each[1].cost, 6)))]


def _patterns(evaluation: Evaluation) -> Iterator[_Candidate]:
    groups = grouped(evaluation, "pattern")
    # A part stands for its whole only where it is all of it.
    parts = {key: whole for key in groups if (whole := PATTERNS[key].part_of)}
    repeated = {whole if len(groups[key]) == len(groups[whole]) else key for key, whole in parts.items()}
    for key, failures in groups.items():
        if key in repeated:
            continue
        pattern = PATTERNS[key]
        finding = pattern.sentence.format(f"{len(failures):,}")
        lacked = sum(result.stage is not None and result.stage.name in ("memory", "retrieval") for result in failures)
        if pattern.blames_reader and 2 * lacked > len(failures):
            text = f"{finding} {'All' if lacked == len(failures) else 'Most'} of them lacked the evidence."
            yield _Candidate(text, "pattern", key, is_symptom=True)
        else:
            yield _Candidate(finding, "pattern", key, is_sharp=pattern.is_sharp)


def _weak_groups(evaluation: Evaluation, ranked: Mapping[str, list[Loss]]) -> Iterator[_Candidate]:
    """A slot, or else a type, that loses far more than its share of the questions."""
    for facet in ("slot", "type"):
        for top in ranked[facet][:1]:
            graded = sum(result.f1 is not None for result in grouped(evaluation, facet)[top.value])
            if top.share >= max(0.25, 1.5 * (part := graded / evaluation.summary.graded)):
                name = FACETS[facet].name(top.value)
                text = (
                    f"{sentence_case(name)} questions are the main loss: {top.share:.0%} of the lost "
                    f"{evaluation.measure}, from {part:.0%} of the questions."
                )
                yield _Candidate(text, facet, top.value, is_symptom=True)
                return


def _favourite_mistake(wrong: list[Loss]) -> Iterator[_Candidate]:
    total = sum(loss.failures for loss in wrong)
    names = [loss for loss in wrong if len(loss.value.split()) <= 6]
    if (top := max(names, key=lambda loss: loss.failures, default=None)) and top.failures * 5 >= total:
        text = f"“{top.value}” is {top.failures} of the {total} wrong items."
        yield _Candidate(text, "wrong", top.value, is_symptom=True)


def differ(one: Evaluation, other: Evaluation, key: QuestionKey) -> bool | None:
    """Whether two graders of one run disagree on a question; None unless both graded it."""
    first, second = one.by_key[key].f1, other.by_key[key].f1
    if first is None or second is None:
        return None
    # Token F1 is a degree and a verdict is not, so those two only disagree when they lean opposite ways.
    return abs(first - second) > (0.5 if "token F1" in (one.measure, other.measure) else 1e-3)


def disagreements(one: Evaluation, other: Evaluation) -> tuple[int, int]:
    """On how many questions two graders disagree, and how many both graded."""
    outcomes = [outcome for key in one.by_key if (outcome := differ(one, other, key)) is not None]
    return sum(outcomes), len(outcomes)
