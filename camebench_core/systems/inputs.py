"""All that a memory system is handed. These are copies, from which nothing leads to a label or to the gold."""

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


@dataclass(frozen=True, slots=True)
class Question:
    id: str
    content: str
    time: datetime | None


def history_of(trajectory: model.Trajectory) -> list[Turn]:
    return [Turn(turn.id, turn.role, turn.text, turn.time) for turn in trajectory.turns]


def question_of(question: model.Question) -> Question:
    return Question(_harmless_id(question), question.text, _time(question.date))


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
