"""Holds the total that a file states against the one that its rows give."""

from collections.abc import Iterator, Sequence
from statistics import fmean

from camebench_core.formats.entries import Prediction, RunFile, Total
from camebench_core.model import Question
from camebench_core.problems import Need, Problem, Remedy

Graded = Sequence[tuple[Question, Prediction]]


def check_totals(file: RunFile, rows: Graded, *, is_scored: bool) -> Iterator[Problem]:
    """A file may state several figures. It is enough that one of them is ours. `is_scored` is of the whole run."""
    scores = _scores(rows)
    if not is_scored:
        message = f"states {file.totals[0]}, but we found no score in its rows, so any figure here is our own grader's"
        yield Problem("warning", file.name, None, message, Remedy(Need.NAME_A_FIELD, "verdict"))
    if not scores:
        return
    is_f1 = "verdict" not in file.reading.roles or not any(
        each.recorded and each.recorded.is_verdict for _, each in rows
    )
    rates = [total for total in file.totals if not total.is_count and total.is_f1 == is_f1]
    rates = rates or [total for total in file.totals if not total.is_count and not total.is_f1]
    counts = [total for total in file.totals if total.is_count and not is_f1]
    votes = [float(vote) for _, prediction in rows for vote in prediction.votes]
    ours = f"{fmean(scores):.4f} over {len(scores):,} questions"
    if rates and not rates[0].agrees(scores) and rates[0].agrees(votes):
        message = f"states {rates[0]}, the mean of the single votes. By majority it is {ours}"
        yield Problem("info", file.name, None, message)
    elif rates and not any(total.agrees(scores) for total in rates):
        message = f"states {rates[0]}, but its rows give {ours}{_explanation(rates[0], rows)}"
        yield Problem("warning", file.name, None, message)
    elif counts and not any(total.agrees(scores) for total in counts):
        message = f"states {counts[0]}, but {scores.count(1):,} of its {len(scores):,} graded rows are correct"
        yield Problem("warning", file.name, None, message + _explanation(counts[0], rows))


def _scores(rows: Graded) -> list[float]:
    """As the recorded grader has them: a failed generation scores 0."""
    return [
        0.0 if prediction.error or not prediction.recorded else prediction.recorded.f1
        for _, prediction in rows
        if prediction.recorded or (prediction.error and not prediction.judge_error)
    ]


def _explanation(total: Total, rows: Graded) -> str:
    types = list(dict.fromkeys(question.type for question, _ in rows))[:12]
    by_type = {name: _scores([row for row in rows if row[0].type == name]) for name in types}
    scores = _scores(rows)
    if not total.is_count and total.agrees([*scores, *[0.0] * (len(rows) - len(scores))]):
        return f". Its figure counts the {len(rows) - len(scores):,} without a verdict as wrong"
    if total.agrees(_scores([row for row in rows if not row[1].error])):
        return ". Its figure leaves out the failed generations, which score 0 here"
    for name in types:
        if total.agrees([score for other in types if other != name for score in by_type[other]]):
            return f". Its figure leaves out the {name} questions"
    if not total.is_count and total.agrees([fmean(each) for each in by_type.values() if each]):
        return ". Its figure is the mean of the types' figures"
    return ""
