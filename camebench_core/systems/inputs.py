"""All that a memory system is given. These are copies, from which nothing leads to a label or to the gold."""

import re
from dataclasses import dataclass
from datetime import datetime

from camebench_core import model
from camebench_core.files.sources import fingerprint


@dataclass(frozen=True, slots=True)
class Turn:
    id: str
    role: str
    content: str
    time: datetime | None
    session: int | None = None
    history_id: str = ""


@dataclass(frozen=True, slots=True)
class Question:
    id: str
    content: str
    time: datetime | None
    history_id: str = ""


def history_of(trajectory: model.Trajectory, history_id: str = "") -> list[Turn]:
    """Sessions are numbered as they come. Any other partition is a label, and is withheld."""
    names = dict.fromkeys(turn.partitions for turn in trajectory.turns)
    sessions = [name for name in names if len(name) == 1 and re.fullmatch(r"session-\d+", name[0])]
    numbers: dict[tuple[str, ...], int] = {name: number for number, name in enumerate(sessions, 1)}
    return [
        Turn(turn.id, turn.role, turn.text, turn.time, numbers.get(turn.partitions), history_id)
        for turn in trajectory.turns
    ]


def question_of(question: model.Question, history_id: str = "") -> Question:
    return Question(_harmless_id(question), question.text, _time(question.date), history_id)


def _harmless_id(question: model.Question) -> str:
    """Some ids give the answer away: they start with an answer turn's id, or end in a mark for "abstain"."""
    if any(question.id.startswith(f"{turn_id}-") for turn_id in question.answer_turn_ids):
        return f"q-{fingerprint((question.id,))[:8]}"
    return question.id.removesuffix("_abs")


def _time(date: str) -> datetime | None:
    """ISO 8601, or as in "2023/05/30 (Tue) 23:40"."""
    try:
        return datetime.fromisoformat(re.sub(r" \(\w+\)", "", date.strip()).replace("/", "-"))
    except ValueError:
        return None
