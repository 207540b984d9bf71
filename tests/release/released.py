"""What release 1.0 promised. A later release may add to these names, and may take nothing away."""

from pathlib import Path

FILES = Path(__file__).parent / "files"
"""Invented data and runs. Old links hold hashes of these files' names and bytes, so they are never edited."""
DATA, OLDER, NEWER, HARNESS = (FILES / name for name in ("benchmark", "older.jsonl", "newer.jsonl", "harness"))

_QUESTION = [
    *("trajectory", "id", "type", "status", "precision", "recall", "f1", "question", "gold", "prediction"),
    *("gold_items", "answer_items", "matches", "explanation", "answer_turn_recall", "supporting_turn_recall"),
    *("evidence", "gold_seen", "stage", "stage_message", "stage_turn_ids", "causes"),
]
GRADE_COLUMNS = [*_QUESTION, "cause", "grader", "measure"]
CSV_COLUMNS = [name for name in GRADE_COLUMNS if name != "matches"]


def _keys(*plain, **nested):
    return dict.fromkeys(plain) | nested


_PROBLEMS = [_keys("level", "file", "line", "message")]
_SUMMARY = _keys(
    *("questions", "graded", "missing", "correct", "precision", "recall", "f1", "interval"),
    *("f1_with_missing_as_zero", "answer_turn_recall", "with_turn_ids"),
)
_TEST = ("questions", "difference", "interval", "p_value", "wins", "ties", "losses")
_PAIRED = _keys("baseline", "run", *_TEST)

INSPECT_JSON = _keys(
    "synthetic",
    problems=_PROBLEMS,
    trajectories=[
        _keys(
            *("id", "domain", "scale", "tokens", "turns", "questions", "entities", "first_timestamp", "last_timestamp"),
            partitions=_keys("day-1"),
            actions=_keys("PROPOSE"),
            question_types=_keys("type_1"),
            meta={},
        )
    ],
)
SCORE_JSON = _keys(
    *("run", "grader", "grader_label", "measure"),
    summary=_SUMMARY,
    by_type=_keys(type_1=_SUMMARY, type_2=_SUMMARY),
    types_left_out={},
    questions=[
        _keys(
            *_QUESTION,
            matches=[_keys("gold", "answer")],
            causes=[_keys("kind", "item", "turn_ids", "quote", "message")],
        )
    ],
    problems=_PROBLEMS,
)
COMPARE_JSON = _keys(
    *("baseline", "run", "grader", "measure", "baseline_f1", "run_f1", "warnings", *_TEST),
    answer_turn_recall=_PAIRED,
    by_type=_keys(type_1=_PAIRED, type_2=_PAIRED),
    by_scale=_keys(small=_PAIRED),
    problems=_PROBLEMS,
)


def lost_keys(shape, *values, path=""):
    """The keys of the shape that one of the values lacks. A list with no element anywhere shows none of its keys."""
    if shape is None:
        return []
    if not values or not all(isinstance(value, type(shape)) for value in values):
        return [path]
    if isinstance(shape, list):
        return lost_keys(shape[0], *(element for value in values for element in value), path=f"{path}[]")
    lost = []
    for key, inner in shape.items():
        if all(key in value for value in values):
            lost += lost_keys(inner, *(value[key] for value in values), path=f"{path}.{key}")
        else:
            lost.append(f"{path}.{key}")
    return lost


def among(columns, released):
    """The released columns, in the order that they now have."""
    return [name for name in columns if name in released]
