"""What must be known about a run's figure before it is quoted."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

from camebench_core.formats.question_types import type_name
from camebench_core.grading.benchmark_metrics import harness_f1, own_figures
from camebench_core.problems import counted
from camebench_core.results.cost import cost_of
from camebench_core.results.evaluation import Evaluation
from camebench_core.retrieval.rankings import EVERYTHING
from camebench_core.runs.run import OTHER_DATA
from camebench_core.text.words import listed

INCOMPARABLE = (EVERYTHING, OTHER_DATA)
"""The marks of runs whose figure says nothing about their system."""


@dataclass(frozen=True)
class Sentence:
    text: str
    filters: Mapping[str, str] = field(default_factory=dict)
    """The facet values that select the questions behind it."""
    is_warning: bool = False


def caveats_on(evaluation: Evaluation) -> list[Sentence]:
    return [*_about_the_run(evaluation), *_about_coverage(evaluation), *_about_the_grader(evaluation)]


def mark_warning(name: str, mark: str) -> str:
    if mark == EVERYTHING:
        return f"{name} returned everything, so its recall says nothing. Measure it at a k."
    if mark == OTHER_DATA:
        return f"{name} was made on another edition of this data, such as the oracle file, so it is not comparable."
    return f"{name} {mark}, so its score is a ceiling and no system's."


def _about_the_run(evaluation: Evaluation) -> Iterator[Sentence]:
    run, summary = evaluation.run, evaluation.summary
    if evaluation.mark:
        yield Sentence(mark_warning("This run", evaluation.mark), is_warning=True)
    if evaluation.is_estimate:
        yield Sentence("This is an estimate: the run's notes have no turn ids, and are tied to turns by their words.")
    if (
        summary.graded
        and not evaluation.retrieval
        and all(prediction.answer is None for prediction in run.predictions.values())
    ):
        yield Sentence("This run records verdicts and no answers, so its failures can be counted and not explained.")
    if warning := cost_of(run).budget_warning:
        yield Sentence(warning, is_warning=True)


def _about_the_grader(evaluation: Evaluation) -> Iterator[Sentence]:
    grader, grades = evaluation.grader, [result.grade for result in evaluation.results]
    if bounds := evaluation.summary.f1_range:
        count = evaluation.summary.unclear
        text = (
            f"{count:,} {'reply is' if count == 1 else 'replies are'} unclear and scored by a best guess, so "
            f"{evaluation.measure} lies between {bounds[0]:.3f} and {bounds[1]:.3f}. An LLM judge or a review can tell."
        )
        yield Sentence(text, {"reply": "unclear"}, is_warning=True)
    if others := evaluation.without_adversarial:
        text = f"{evaluation.measure} is {others.f1:.3f} over {counted(others.graded, 'question')}"
        yield Sentence(f"Without the adversarial questions, as most papers report it, {text}.")
    if evaluation.retrieval:
        return
    if len(figures := own_figures(grades)) > 1:
        each = [f"{figure.label} {figure.value:.3f} (n = {figure.questions:,})" for figure in figures]
        yield Sentence(f"As the benchmark reports it: {'; '.join(each)}.")
    if (overlap := evaluation.recorded_overlap) is not None:
        yield Sentence(f"The run also records a token F1 of {overlap:.3f}.")
    if (lower := harness_f1(grader, grades)) is not None:
        yield Sentence(
            f"The authors' harness splits a reply at each comma, and would give about {lower:.3f}. "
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
            text += f" Counting them as 0, {evaluation.measure} would be {summary.f1_with_missing_as_zero:.3f}."
        sentences.append(Sentence(text, {"status": "missing"}))
    if summary.errors:
        step = "Retrieval" if evaluation.retrieval else "Generation"
        score = "scores" if summary.errors == 1 else "score"
        text = f"{step} failed on {summary.errors:,} of {counted(summary.graded, 'question')}, which {score} 0."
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
