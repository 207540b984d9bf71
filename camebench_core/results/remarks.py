"""What must be known about a run's figure before it is quoted."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

from camebench_core.formats.question_types import type_name
from camebench_core.grading.figures import harness_f1, own_figures
from camebench_core.problems import counted
from camebench_core.results.cost import cost_of
from camebench_core.results.evaluation import Evaluation
from camebench_core.results.facets import grouped
from camebench_core.results.retrieval import session_retrieval_of
from camebench_core.text.words import listed


@dataclass(frozen=True)
class Sentence:
    text: str
    filters: Mapping[str, str] = field(default_factory=dict)
    """The facet values that select the questions behind it."""
    is_warning: bool = False


def remarks_on(evaluation: Evaluation) -> list[Sentence]:
    return [*_about_the_run(evaluation), *_about_coverage(evaluation), *_about_the_grader(evaluation)]


def _about_the_run(evaluation: Evaluation) -> Iterator[Sentence]:
    run, summary = evaluation.run, evaluation.summary
    if run.saw_evidence:
        yield Sentence("This run saw the evidence, so its score is a ceiling and no system's.", is_warning=True)
    if not summary.graded and summary.answer_turn_recall is not None:
        missed = len(grouped(evaluation, "evidence").get("none", ()))
        text = (
            f"This run has no graded answers. It retrieves {summary.answer_turn_recall:.0%} of the answer turns, "
            f"and none of them for {missed:,} of {counted(summary.with_turn_ids, 'question')}."
        )
        yield Sentence(text, {"evidence": "none", "status": "all"})
    elif not summary.graded and (sessions := session_retrieval_of(evaluation)) and sessions.recall is not None:
        text = (
            f"This run has no graded answers. It retrieves {sessions.recall:.0%} of the answer sessions, "
            f"and none of them for {sessions.evidence['none']:,} of {counted(sessions.questions, 'question')}."
        )
        yield Sentence(text, {"status": "all"})
    if summary.graded and all(prediction.answer is None for prediction in run.predictions.values()):
        yield Sentence("This run records verdicts and no answers, so its failures can be counted and not explained.")
    if warning := cost_of(run).budget_warning:
        yield Sentence(warning, is_warning=True)


def _about_the_grader(evaluation: Evaluation) -> Iterator[Sentence]:
    grader, grades = evaluation.grader, [result.grade for result in evaluation.results]
    if others := evaluation.without_adversarial:
        text = f"{evaluation.measure} is {others.f1:.4f} over {counted(others.graded, 'question')}"
        yield Sentence(f"Without the adversarial questions, as most papers report it, {text}.")
    if len(figures := own_figures(grades)) > 1:
        each = [f"{figure.label} {figure.value:.4f} (n = {figure.questions:,})" for figure in figures]
        yield Sentence(f"As the benchmark reports it: {'; '.join(each)}.")
    if (overlap := evaluation.recorded_overlap) is not None:
        yield Sentence(f"The run also records a token F1 of {overlap:.4f}.")
    if (lower := harness_f1(grader, grades)) is not None:
        yield Sentence(
            f"The authors' harness splits a reply at each comma, and would give about {lower:.4f}. "
            "Terse answers would close the gap."
        )
    if evaluation.measure == "token F1" and evaluation.summary.graded:
        yield Sentence("Token F1 is word overlap, and punishes long answers. An LLM judge gives accuracy.")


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
    if summary.errors:
        text = f"Generation failed on {summary.errors:,} of {counted(summary.graded, 'question')}, which score 0."
        sentences.append(Sentence(text, {"status": "error"}, is_warning=True))
    if evaluation.run.unknown:
        sentences.append(
            Sentence(
                f"Left out, as not in this data: {counted(evaluation.run.unknown, 'question')} of the run's files."
            )
        )
    ungraded = Counter(result.grade.explanation for result in evaluation.results if result.status == "ungraded")
    if ungraded and (summary.graded or any(each.answer is not None for each in evaluation.run.predictions.values())):
        text = (
            f"Ungraded, and so outside the means: {counted(ungraded.total(), 'question')}. "
            f"{ungraded.most_common(1)[0][0]}"
        )
        sentences.append(Sentence(text, {"status": "ungraded"}))
    return sentences
