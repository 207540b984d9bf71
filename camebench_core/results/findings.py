"""Where a run loses its score, in figures and in a few plain sentences."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field

from camebench_core.caching import derived
from camebench_core.diagnosis.outcome import KINDS
from camebench_core.formats.question_types import type_name
from camebench_core.problems import counted
from camebench_core.results.evaluation import Evaluation, Summary
from camebench_core.results.facets import FACETS, Loss, grouped, losses, summaries
from camebench_core.results.retrieval import Retrieval, retrieval_of
from camebench_core.runs.run import QuestionKey
from camebench_core.text.words import listed

_FEWEST = 5
"""Fewer questions than this show no pattern."""
_STAGE_SENTENCES = {
    "memory": "Memory is the costliest known stage: the run's own notes are wrong",
    "retrieval": "Retrieval is the costliest known stage: the evidence never reached the reader",
    "reader": "The reader is the costliest known stage: it had the evidence and still erred",
}


@dataclass(frozen=True)
class Sentence:
    text: str
    filters: Mapping[str, str] = field(default_factory=dict)
    """The facet values that select the questions behind it."""


@dataclass(frozen=True)
class Findings:
    sentences: list[Sentence]
    scores: Mapping[str, Mapping[str, Summary]]
    losses: Mapping[str, list[Loss]]
    retrieval: Retrieval | None


@derived
def findings_of(evaluation: Evaluation) -> Findings:
    ranked = {
        facet: losses(evaluation.results, facet)
        for facet in ("stage", "cause", "type", "slot", "entity", "partition", "wrong")
    }
    scores = {facet: summaries(evaluation, facet) for facet in ("type", "domain", "scale", "within", "distance")}
    retrieval = retrieval_of(evaluation)
    sentences = [
        *_about_losses(evaluation, ranked),
        *_about_retrieval(evaluation, retrieval),
        *_about_coverage(evaluation),
    ]
    return Findings(sentences, scores, ranked, retrieval)


def _about_losses(evaluation: Evaluation, ranked: Mapping[str, list[Loss]]) -> list[Sentence]:
    summary, lost = evaluation.summary, f"of the lost {evaluation.measure}"
    if not summary.graded:
        return []
    if not ranked["type"]:
        return [Sentence("Every graded question is answered correctly.")]
    sentences = []
    if group := _main_loss(evaluation, ranked):
        facet, top, part = group
        name = FACETS[facet].name(top.value)
        text = (
            f"{name[:1].upper()}{name[1:]} questions are the main loss: {top.share:.0%} {lost}, "
            f"from {part:.0%} of the questions."
        )
        sentences.append(Sentence(text, {facet: top.value}))
    elif (
        len(sizeable := {name: each for name, each in summaries(evaluation, "type").items() if each.graded >= _FEWEST})
        > 1
    ):
        weakest = min(sizeable, key=lambda name: sizeable[name].f1 or 0)
        text = (
            f"The loss is spread over the question types. The weakest is {type_name(weakest)}, "
            f"at {sizeable[weakest].f1:.2f} against {summary.f1:.2f} overall."
        )
        sentences.append(Sentence(text, {"type": weakest}))
    stages = {loss.value: loss for loss in ranked["stage"]}
    if known := next((loss for loss in stages.values() if loss.value != "unknown"), None):
        open_share = stages["unknown"].share if "unknown" in stages else 0
        caveat = f" For another {open_share:.0%} the stage can't be told." if open_share > known.share else ""
        text = (
            f"{_STAGE_SENTENCES[known.value]} in {counted(known.failures, 'failure')}, "
            f"{known.share:.0%} {lost}.{caveat}"
        )
        sentences.append(Sentence(text, {"stage": known.value}))
    if (cause := next((loss for loss in ranked["cause"] if loss.value != "unexplained"), None)) and cause.share >= 0.2:
        text = (
            f"The costliest known cause is “{KINDS[cause.value].lower()}”: {counted(cause.failures, 'failure')}, "
            f"{cause.share:.0%} {lost}."
        )
        sentences.append(Sentence(text, {"cause": cause.value}))
    names = [loss for loss in ranked["wrong"] if len(loss.value.split()) <= 6]
    if (wrong := max(names, key=lambda loss: loss.failures, default=None)) and wrong.failures >= 3:
        total = sum(loss.failures for loss in ranked["wrong"])
        sentences.append(
            Sentence(f"“{wrong.value}” is {wrong.failures} of the {total} wrong items.", {"wrong": wrong.value})
        )
    return sentences


def _main_loss(evaluation: Evaluation, ranked: Mapping[str, list[Loss]]) -> tuple[str, Loss, float] | None:
    """The costliest slot or type, whichever loses more beyond its share of the questions; None if neither does."""
    options = []
    for facet in ("slot", "type"):
        for top in ranked[facet][:1]:
            part = (
                sum(result.f1 is not None for result in grouped(evaluation, facet)[top.value])
                / evaluation.summary.graded
            )
            if evaluation.summary.graded >= _FEWEST and top.share >= max(0.25, part + 0.08):
                options.append((facet, top, part))
    return max(options, key=lambda option: option[1].share - option[2], default=None)


def _about_retrieval(evaluation: Evaluation, retrieval: Retrieval | None) -> list[Sentence]:
    if retrieval is None or retrieval.recall is None or evaluation.summary.graded:
        return []
    text = (
        f"This run has no graded answers. It retrieves {retrieval.recall:.0%} of the answer turns, "
        f"and none of them for {retrieval.evidence['none']} of {counted(retrieval.questions, 'question')}."
    )
    return [Sentence(text, {"evidence": "none", "status": "all"})]


def _about_coverage(evaluation: Evaluation) -> list[Sentence]:
    summary, sentences = evaluation.summary, []
    if summary.missing:
        absent = listed([f"{type_name(name)} ({size:,})" for name, size in evaluation.types_left_out.items()])
        text = f"The run leaves out {summary.missing:,} of {summary.questions:,} questions" + (
            f", including all of {absent}." if absent else "."
        )
        if summary.f1_with_missing_as_zero is not None:
            text += f" Counting them as 0, {evaluation.measure} would be {summary.f1_with_missing_as_zero:.4f}."
        sentences.append(Sentence(text, {"status": "missing"}))
    if evaluation.run.unknown:
        sentences.append(
            Sentence(
                f"Left out, as not in this data: {counted(evaluation.run.unknown, 'question')} of the run's files."
            )
        )
    ungraded = Counter(result.grade.explanation for result in evaluation.results if result.status == "ungraded")
    if ungraded and (summary.graded or not summary.with_turn_ids):
        text = (
            f"Ungraded, and so outside the means: {counted(ungraded.total(), 'question')}. "
            f"{ungraded.most_common(1)[0][0]}"
        )
        sentences.append(Sentence(text, {"status": "ungraded"}))
    if evaluation.measure == "token F1":
        sentences.append(Sentence("Token F1 is word overlap, and punishes long answers. An LLM judge gives accuracy."))
    return sentences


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
