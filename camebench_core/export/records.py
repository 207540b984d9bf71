"""Results as plain data: the JSON of the commands, and the rows of every export."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import asdict
from typing import Any

from camebench_core.grading.benchmark_metrics import harness_f1, own_figures
from camebench_core.model import Benchmark, Trajectory
from camebench_core.problems import Problem
from camebench_core.results.comparison import Comparison, PairedTest
from camebench_core.results.evaluation import Evaluation, Result, Summary
from camebench_core.results.facets import in_order, losses, summaries
from camebench_core.results.statistics import mean
from camebench_core.retrieval.measures import SUPPORTING
from camebench_core.reviews.review import Reviews, review_of

Json = dict[str, Any]


def problem_records(problems: Iterable[Problem]) -> list[Json]:
    return [{key: getattr(problem, key) for key in ("level", "file", "line", "message")} for problem in problems]


def benchmark_record(benchmark: Benchmark) -> Json:
    return {
        "synthetic": benchmark.synthetic,
        "trajectories": [trajectory_record(trajectory) for trajectory in benchmark.trajectories.values()],
        "problems": problem_records(benchmark.problems),
    }


def trajectory_record(trajectory: Trajectory) -> Json:
    types = Counter(question.type for question in trajectory.questions)
    first, last = (time.isoformat() for time in trajectory.period) if trajectory.period else (None, None)
    return {
        "id": trajectory.id,
        "domain": trajectory.domain,
        "scale": trajectory.scale,
        "tokens": trajectory.tokens,
        "turns": len(trajectory.turns),
        "questions": len(trajectory.questions),
        "partitions": dict(trajectory.partitions),
        "actions": dict(trajectory.actions),
        "question_types": {name: types[name] for name in in_order(types)},
        "entities": list(trajectory.entities),
        "first_timestamp": first,
        "last_timestamp": last,
        "meta": dict(trajectory.meta),
    }


def summary_record(summary: Summary) -> Json:
    pairs = {"interval": summary.interval, "f1_range": summary.f1_range}
    return asdict(summary) | {name: list(pair) if pair else None for name, pair in pairs.items()}


def _missed(result: Result) -> list[str] | None:
    """The cited turns that the run didn't retrieve; None where it doesn't say what it retrieved."""
    if not (ranks := result.ranking and result.ranking.cited):
        return None
    cited = dict.fromkeys(result.question.answer_turn_ids)
    return [turn_id for turn_id, rank in zip(cited, ranks, strict=True) if not 0 < rank <= (result.k or rank)]


def result_record(result: Result) -> Json:
    score, match, stage = result.grade.score, result.grade.match, result.stage
    return {
        "trajectory": result.key.trajectory,
        "id": result.key.id,
        "type": result.question.type,
        "status": result.status,
        "precision": score.precision if score else None,
        "recall": score.recall if score else None,
        "f1": result.f1,
        "question": result.question.text,
        "gold": result.question.gold,
        "prediction": result.prediction.answer,
        "gold_items": [str(item) for item in match.gold],
        "answer_items": [str(item) for item in match.answer],
        "unclear": result.grade.unclear,
        "matches": [
            {"gold": str(match.gold[gold]), "answer": str(match.answer[answer])} for gold, answer in match.pairs
        ],
        "explanation": result.grade.explanation or None,
        "answer_turn_recall": result.answer_turn_recall,
        "supporting_turn_recall": result.supporting_turn_recall,
        "evidence": result.evidence_found,
        "gold_seen": result.gold_seen,
        "stage": stage.name if stage else None,
        "stage_message": stage.message if stage else None,
        "stage_turn_ids": list(stage.turn_ids) if stage else [],
        "causes": [{**vars(cause), "turn_ids": list(cause.turn_ids)} for cause in result.causes],
        "basis": result.basis,
        "session_recall": result.session_recall,
        "estimated_turn_recall": result.estimated_recall,
        "missed_turn_ids": _missed(result),
        "citation_doubted": bool(result.uncited or result.evidence.uncited),
    }


def result_rows(evaluation: Evaluation, results: Iterable[Result], reviews: Reviews | None = None) -> list[Json]:
    """One row per question that says who graded it and, if reviews are given, what the user made of it."""
    rows = []
    for result in results:
        row = {**result_record(result), "cause": result.causes[0].kind if result.causes else None}
        row |= {"grader": evaluation.grader.label, "measure": evaluation.measure}
        if reviews is not None:
            review = review_of(result, reviews)
            row |= {
                f"review_{name}": getattr(review, name, None) for name in ("score", "cause", "gold_looks_wrong", "note")
            }
            row["review_tags"] = list(review.tags) if review else None
        rows.append(row)
    return rows


def _other_figures(evaluation: Evaluation) -> Json:
    grades = [result.grade for result in evaluation.results]
    figures = {
        **{figure.key: figure.value for figure in own_figures([] if evaluation.retrieval else grades)},
        "without_adversarial": evaluation.without_adversarial and evaluation.without_adversarial.f1,
        "recorded_token_f1": evaluation.recorded_overlap,
        "session_recall": mean(result.session_recall for result in evaluation.results),
        "estimated_turn_recall": evaluation.estimated_recall and evaluation.estimated_recall[0],
        "harness_f1": None if evaluation.retrieval else harness_f1(evaluation.grader, grades),
    }
    return {key: value for key, value in figures.items() if value is not None}


def evaluation_record(evaluation: Evaluation) -> Json:
    return {
        "run": evaluation.run.name,
        "grader": evaluation.grader.kind,
        "grader_label": evaluation.grader.label,
        "measure": evaluation.measure,
        "summary": summary_record(evaluation.summary),
        "by_type": {name: summary_record(summary) for name, summary in summaries(evaluation, "type").items()},
        "other_figures": _other_figures(evaluation),
        "saw_evidence": evaluation.run.saw_evidence,
        "mark": evaluation.mark or None,
        "stages": {
            loss.value: {"failures": loss.failures, "lost": loss.lost} for loss in losses(evaluation.results, "stage")
        },
        "types_left_out": dict(evaluation.types_left_out),
        "questions": [result_record(result) for result in evaluation.results],
        "problems": problem_records(evaluation.run.problems),
    }


def _paired(paired: PairedTest) -> Json:
    return {**asdict(paired), "interval": list(paired.interval)}


def comparison_record(comparison: Comparison) -> Json:
    score = _paired(comparison.score)
    return {
        "baseline": comparison.baseline.run.name,
        "run": comparison.run.run.name,
        "grader": comparison.run.grader.kind,
        "measure": comparison.measure,
        **{f"{key}_f1" if key in ("baseline", "run") else key: value for key, value in score.items()},
        "answer_turn_recall": _paired(comparison.recall) if comparison.recall else None,
        "supporting_recall": _paired(test) if (test := comparison.beside.get(SUPPORTING)) else None,
        "verdict": " ".join(comparison.verdict),
        **{
            f"by_{facet}": {name: _paired(group) for name, group in groups.items()}
            for facet, groups in comparison.breakdowns.items()
        },
        "warnings": comparison.warnings,
        "problems": problem_records((*comparison.baseline.run.problems, *comparison.run.run.problems)),
    }
