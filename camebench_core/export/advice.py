"""Advice on retrieval as JSON, as tables, and as plain runs."""

import json
from collections.abc import Mapping
from typing import Any

from camebench_core.export.records import evaluation_record, problem_records
from camebench_core.export.tables import Table, figure, filled, p_figure, signed
from camebench_core.results.advice import Advice, TrialResult
from camebench_core.results.evaluation import Evaluation
from camebench_core.results.retrieval import count_turns, retrieval_summary
from camebench_core.retrieval.misses import MISSED, RETRIEVED
from camebench_core.runs.run import USES_LABELS
from camebench_core.text.words import sentence_case


def trial_run(advice: Advice, result: TrialResult) -> bytes:
    """A plain run. It records tokens only where its source does, so that the two are counted alike."""
    run = advice.evaluation.run
    settings = {"system": run.name, "change": result.trial.name} | (
        {USES_LABELS: True} if result.trial.uses_labels else {}
    )
    lines = []
    for each in advice.evaluation.results:
        row: dict[str, Any] = {"trajectory": each.key.trajectory, "question_id": each.key.id}
        if outcome := result.retrieved.get(each):
            row["sessions" if each.ranking and each.ranking.by_session else "turn_ids"] = outcome.ids
            if outcome.tokens is not None and (each.prediction.context_tokens is not None or not outcome.ids):
                row["context_tokens"] = int(outcome.tokens)
        elif each.ranking and each.ranking.unit != "note":  # nothing to measure, but a reader is still asked it
            row["sessions" if each.ranking.by_session else "turn_ids"] = (
                each.prediction.turn_ids or each.prediction.sessions or ()
            )
        elif each.status == "error":
            row["error"] = each.prediction.retrieval_error or each.prediction.error
        else:
            continue
        lines.append(json.dumps(row | {"settings": settings}) + "\n")
    return "".join(lines).encode()


def is_trial_run(content: bytes) -> bool:
    """Whether `trial_run` wrote all of this, and no reader's answers have been added."""
    return all(b'"change": "' in line and b'"prediction"' not in line for line in content.splitlines())


def advice_record(advice: Advice, files: Mapping[TrialResult, str] | None = None) -> dict[str, Any]:
    evaluation = advice.evaluation
    summary = retrieval_summary(evaluation)
    return {
        "run": evaluation.run.name,
        "measure": evaluation.measure,
        "questions": evaluation.summary.graded,
        "value": evaluation.summary.f1,
        "interval": list(evaluation.summary.interval or ()) or None,
        "estimated": evaluation.is_estimate,
        "beside": {measure.id: value for measure, value in summary.others.items()},
        "context_tokens": summary.tokens,
        "verdict": advice.verdict,
        "missed": count_turns(summary.missed),
        "retrieved": count_turns(summary.retrieved),
        "problems": problem_records(evaluation.run.problems),
        "trials": [
            {
                "name": each.trial.name,
                "title": each.trial.title,
                "value": each.test.run,
                "difference": each.test.difference,
                "interval": list(each.test.interval),
                "p_value": each.test.p_value,
                "context_tokens": each.tokens,
                "changes": {measure.id: change for measure, change in each.changes.items()},
                "ceiling": each.is_ceiling,
                "recommended": each.recommended,
                "how": each.trial.how,
                "file": (files or {}).get(each),
            }
            for each in advice.trials
        ],
    }


def score_record(evaluation: Evaluation, advice: Advice | None) -> dict[str, Any]:
    return evaluation_record(evaluation) | {"advice": advice_record(advice) if advice else None}


def standing(result: TrialResult) -> str:
    if result.is_ceiling:
        return "ceiling: " + ("uses labels" if result.trial.uses_labels else "more tokens")
    if result.recommended:
        return "recommended"
    return f"lowers {result.harms[0].name}" if result.harms and result.test.difference > 0 else ""


def trial_table(advice: Advice) -> Table:
    trials = advice.trials
    return filled(
        [
            ("Change", [each.trial.title for each in trials]),
            (sentence_case(advice.evaluation.measure), [figure(each.test.run, 3) for each in trials]),
            ("Gain", [signed(each.test.difference, 3) for each in trials]),
            ("95% interval", [" to ".join(signed(end, 3) for end in each.test.interval) for each in trials]),
            ("p", [p_figure(each.test.p_value) for each in trials]),
            ("Tokens", ["" if each.tokens is None else f"{each.tokens:,.0f}" for each in trials]),
            ("Verdict", [standing(each) for each in trials]),
        ]
    )


def kind_tables(advice: Advice) -> list[Table]:
    summary = retrieval_summary(advice.evaluation)
    return [
        [
            [title, "Turns", "Questions"],
            *([names[kind], f"{count:,}", f"{len(turns[kind]):,}"] for kind, count in count_turns(turns).items()),
        ]
        for title, names, turns in (("Missed", MISSED, summary.missed), ("Retrieved", RETRIEVED, summary.retrieved))
        if turns
    ]
