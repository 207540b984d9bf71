"""CAME-Bench's turns and questions, in the data set card's spelling and in the real files'."""

import json
import re
from collections.abc import Container, Iterable, Mapping, Sequence
from datetime import UTC, datetime
from functools import lru_cache
from pathlib import PurePosixPath
from typing import Any, NamedTuple

from camebench_core.answers.item_lists import ItemLists
from camebench_core.domains.debate import EVIDENCE_ID, evidence_names
from camebench_core.files.fields import Fields, as_id, as_ids, as_text
from camebench_core.files.records import Record
from camebench_core.formats.format import BenchmarkFormat, Reference, TableTraits
from camebench_core.model import DEBATE, SCALES, TRAVEL, Question, Trajectory, Turn, estimate_tokens, scale_of
from camebench_core.problems import Problem, counted, some_of

QUESTION_TYPES = {
    "type_1": (
        "Incremental memory revision: asks for the state of something that changed, such as the final hotel for day 1."
    ),
    "type_2": "Context-aware factual recall: asks for one fact among look-alikes, such as this hotel's price.",
    "type_3": (
        "Context-aware multi-hop reasoning: asks for a reference to resolve first, "
        "such as the evidence one side attacked with."
    ),
    "type_4": "Information synthesis: asks for facts gathered from many turns, such as the whole plan for day 2.",
}
UNKNOWN_TYPE = "unknown"
RULES = ItemLists()
ANSWER_FIELDS = ("free_form_answer", "single_choice_id", "multiple_choice_ids")
TURNS, QUESTIONS, MANIFEST = "a benchmark's turns", "a benchmark's questions", "the encoded benchmark's manifest"
BENCHMARK_META = "benchmark_meta.json"
_TRAJECTORY_IN_PATH = re.compile(r"traj-[0-9]+(?![a-z0-9])")
_STAMP = "----TIMESTAMP:"


class TurnRow(NamedTuple):
    """A turn as its line gives it. Entities and partitions can only be resolved once all are read."""

    id: str
    line: int
    role: str
    text: str
    stamp: Any
    partitions: tuple[str, ...]
    action: str
    objects: str | tuple[str, ...]


class TurnFile(NamedTuple):
    name: str
    rows: list[TurnRow]


class QuestionFile(NamedTuple):
    name: str
    rows: list[tuple[int, Question]]


class Came(BenchmarkFormat):
    """A trajectory is spread over several files, which `loading.py` pairs."""

    rules = RULES
    question_types = QUESTION_TYPES
    history_fields = ("question_turn_ids",)

    def recognise(self, record: Fields) -> str | None:
        if any(Fields(entry).has("blob", "canary") for entry in record.items("files")[:1]):
            return MANIFEST
        if record.has("content") and record.has("answer", "answer_turn_ids", "question_turn_ids"):
            return QUESTIONS
        return TURNS if record.has("content") and record.has("role", "partition", "action") else None

    def recognises_table(self, traits: TableTraits) -> bool:
        return any(map(turn_prefix, traits.names)) or any(re.fullmatch(r"type.?[1-4]", each) for each in traits.types)

    def type_named(self, spelling: str) -> str:
        return question_type(spelling)

    def resolve(self, name: str, trajectory: Trajectory | None) -> Reference:
        return super().resolve(name, trajectory) if trajectory else Reference(name if turn_prefix(name) else None)


FORMAT = Came()


def part_named(record: Fields, file_role: str) -> str | None:
    """For records too bare to be recognised, the word in their file's name decides."""
    return {"turns": TURNS, "questions": QUESTIONS}.get(file_role) if record.has("content") else None


@lru_cache(maxsize=1024)
def named_by_path(file_name: str) -> str:
    """The trajectory that a path such as `results/traj-3/answers.json` names."""
    found = [hit[0] for part in PurePosixPath(file_name).parts[-4:] if (hit := _TRAJECTORY_IN_PATH.match(part))]
    return found[-1] if found else ""


def turn_prefix(turn_id: str) -> str:
    """What all the turn ids of a trajectory share; empty for an id of another shape."""
    return turn_id.rpartition("-turn-")[0]


def question_type(spelling: str) -> str:
    numbered = re.fullmatch(r"(?:type)?[\s_-]*([0-9]+)", spelling.strip(), re.I)
    return f"type_{numbered[1]}" if numbered else spelling.strip() or UNKNOWN_TYPE


def domain_named(name: str) -> str | None:
    lowered = name.lower()
    return TRAVEL if re.match(r"travel|trip", lowered) else DEBATE if re.match(r"debate|topic-", lowered) else None


def answer_text(answer: Any) -> str | None:
    """The text of the schema's answer object, or of a bare value in its place."""
    if not isinstance(answer, dict):
        return None if answer is None else as_text(answer)
    fields = Fields(answer)
    if choices := fields.child("multiple_choice_ids").items("choice_ids") or fields.items("multiple_choice_ids"):
        return json.dumps([as_id(choice) for choice in choices], ensure_ascii=False)
    return fields.text("free_form_answer") or fields.id("single_choice_id") or None


def answer_reasoning(answer: Any) -> str:
    return Fields(answer).text("answer_reasoning") if isinstance(answer, dict) else ""


def read_question(fields: Fields) -> Question:
    return Question(
        id=fields.id("id", "question_id"),
        type=question_type(fields.id("type", "question_type")),
        text=fields.text("content", "question"),
        gold=answer_text(fields.get("answer")),
        rules=RULES,
        answer_turn_ids=as_ids(fields.items("answer_turn_ids")),
        date=fields.text("date"),
    )


def read_questions(name: str, records: Iterable[Record], problems: list[Problem]) -> QuestionFile:
    rows: dict[str, tuple[int, Question]] = {}
    for record in records:
        question = read_question(Fields(record.value))
        if _admit(name, record.line, "question", question.id, rows, problems):
            rows[question.id] = (record.line, question)
            if question.gold is None or not question.text:
                lacking = "gold answer" if question.text else "content"
                problems.append(Problem("warning", name, record.line, f"question {question.id} has no {lacking}"))
    return QuestionFile(name, list(rows.values()))


def read_turns(name: str, records: Iterable[Record], problems: list[Problem]) -> TurnFile:
    rows: dict[str, TurnRow] = {}
    for record in records:
        line, value = record.line, record.value
        # Plain keys are looked up directly: this loop is most of the time it takes to open a benchmark.
        get = Fields(value).values.get
        turn_id = as_id(get("id", get("turnid")))
        if not _admit(name, line, "turn", turn_id, rows, problems):
            continue
        text, stamp = as_text(get("content")), get("timestampmapping") or get("timestamp")
        before, marker, after = text.rpartition(_STAMP)
        if marker and len(after) < 40:
            is_stamped = any(stamp.values()) if isinstance(stamp, dict) else stamp
            text, stamp = before.rstrip(), stamp if is_stamped else after.strip()
        if get("content") is None:
            problems.append(Problem("warning", name, line, f"turn {turn_id} has no content"))
        partition, objects = get("partition"), get("actionobject")
        partitions = tuple(filter(None, map(as_id, partition if isinstance(partition, list) else [partition])))
        objects = tuple(filter(None, map(as_id, objects))) if isinstance(objects, list) else as_id(objects)
        rows[turn_id] = TurnRow(
            turn_id, line, as_id(get("role")), text, stamp, partitions, as_id(get("action")), objects
        )
    return TurnFile(name, list(rows.values()))


def _admit(name: str, line: int, noun: str, row_id: str, rows: Container[str], problems: list[Problem]) -> bool:
    if not row_id:
        problems.append(Problem("warning", name, line, f"the {noun} has no id and was left out"))
    elif row_id in rows:
        problems.append(Problem("warning", name, line, f"{noun} {row_id} is repeated; the last one is used"))
    return bool(row_id)


def build_trajectory(
    trajectory_id: str,
    turn_file: TurnFile | None,
    question_file: QuestionFile | None,
    meta: Mapping[str, Any],
    problems: list[Problem],
) -> Trajectory:
    turns = _build_turns(turn_file, problems) if turn_file else ()
    questions = tuple(question for _, question in question_file.rows) if question_file else ()
    given = Fields(dict(meta))
    stated_tokens = given.id("tokens", "num_tokens", "token_count", "total_tokens")
    tokens = estimate_tokens(sum(len(row.text) for row in turn_file.rows)) if turn_file else None
    tokens = int(stated_tokens) if re.fullmatch(r"[0-9]{1,12}", stated_tokens) else tokens
    scale = given.text("scale", "size", "subset").lower()
    task = given.text("task", "domain")
    trajectory = Trajectory(
        id=trajectory_id,
        questions=questions,
        turns=turns,
        domain=domain_named(task) or task or domain_named(given.text("dataset_name")) or _domain_of(turns),
        tokens=tokens,
        scale=scale if scale in SCALES else None if tokens is None else scale_of(tokens),
        meta=meta,
    )
    if question_file and turns:
        for line, question in question_file.rows:
            if unknown := [turn_id for turn_id in question.answer_turn_ids if turn_id not in trajectory.position]:
                message = f"question {question.id} cites {counted(len(unknown), 'unknown turn')}: {some_of(unknown)}"
                problems.append(Problem("warning", question_file.name, line, message))
    return trajectory


def _domain_of(turns: Sequence[Turn]) -> str | None:
    for turn in turns[:50]:
        action = turn.action.lower()
        if "debater" in turn.role or action in ("attack", "defend"):
            return DEBATE
        if "travel" in turn.role or action == "set_day":
            return TRAVEL
    return domain_named(turns[0].id) if turns else None


def _build_turns(file: TurnFile, problems: list[Problem]) -> tuple[Turn, ...]:
    rows = file.rows
    whole = _whole_partition(rows)
    entities = _entities(rows)
    inner = {given: tuple(name for name in given if name != whole) for given in {row.partitions for row in rows}}
    shared: dict[str, str] = {}
    times: dict[str, datetime | None] = {"": None}
    unreadable = []
    turns = []
    for row in rows:
        stamp = row.stamp
        if isinstance(stamp, dict):
            stamp = stamp.get(whole) or next(filter(None, stamp.values()), None)
        stamp = as_text(stamp)
        if stamp not in times:
            times[stamp] = _parse_time(stamp)
            if times[stamp] is None:
                unreadable.append((row.line, stamp))
        role, action = shared.setdefault(row.role, row.role), shared.setdefault(row.action, row.action)
        turns.append(
            Turn(row.id, role, row.text.encode(), times[stamp], inner[row.partitions], action, entities[row.objects])
        )
    if unreadable:
        message = f"left out times that are not ISO 8601: {some_of([stamp for _, stamp in unreadable])}"
        problems.append(Problem("warning", file.name, unreadable[0][0], message))
    return tuple(turns)


def _parse_time(stamp: str) -> datetime | None:
    try:
        if re.fullmatch(r"[0-9]{10}(?:[0-9]{3}|\.[0-9]+)?", stamp):
            return datetime.fromtimestamp(float(stamp) / (1000 if stamp[10:].isdigit() else 1), UTC)
        return datetime.fromisoformat(stamp)
    except ValueError:
        return None


def _whole_partition(rows: Sequence[TurnRow]) -> str | None:
    given = dict.fromkeys(row.partitions for row in rows)
    named = [partitions for partitions in given if partitions]
    common = [name for name in named[0] if all(name in partitions for partitions in named)] if named else []
    in_ids = [name for name in common if rows[0].id.startswith(name)]
    # Where some turns have no partition, only the turn ids can show that one stands for the whole.
    return in_ids[0] if in_ids else common[0] if common and len(named) == len(given) else None


def _entities(rows: Sequence[TurnRow]) -> dict[str | tuple[str, ...], tuple[str, ...]]:
    """The entities of each distinct `action_object`."""
    objects = {row.objects for row in rows}
    # A name with a comma in it gives itself away by being proposed as it stands, and never in parts.
    with_commas = {
        row.objects
        for row in rows
        if isinstance(row.objects, str) and ", " in row.objects and row.action.lower() == "propose"
        and row.objects in row.text and objects.isdisjoint(row.objects.split(", "))
    }  # fmt: skip
    splitter = re.compile(
        "(" + "|".join([*map(re.escape, sorted(with_commas, key=len, reverse=True)), "(?:(?!, ).)+"]) + ")(?:, |$)",
        re.S,
    )
    split = {
        given: tuple(filter(None, map(str.strip, splitter.findall(given)))) if isinstance(given, str) else given
        for given in objects
    }
    is_evidence = {given for given, parts in split.items() if any(map(EVIDENCE_ID.fullmatch, parts))}
    names = evidence_names(
        (part, row.text if len(split[row.objects]) == 1 else "")
        for row in rows
        if row.objects in is_evidence
        for part in split[row.objects]
        if EVIDENCE_ID.fullmatch(part)
    )
    return {given: tuple(dict.fromkeys(names.get(part, part) for part in parts)) for given, parts in split.items()}
