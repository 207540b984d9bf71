"""The rows of the plain runs that we write."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import msgspec

from camebench_core.model import Question, Trajectory
from camebench_core.runs.run import QuestionKey
from camebench_core.systems.context import Context


class Origin(msgspec.Struct, frozen=True, omit_defaults=True):
    """Digests of what a row was made from, so that only the same run goes on in its file."""

    data: str
    code: str = ""
    run: str = ""


class PlainRow(msgspec.Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True, kw_only=True):
    trajectory: str
    question_id: str
    prediction: str | None = None
    error: str = ""
    turn_ids: tuple[str, ...] | None = None
    memory_snippets: tuple[str, ...] | None = None
    context_tokens: int | None = None
    latency: float | None = None
    question: str = ""
    type: str = ""
    gold: str | None = None
    answer_turn_ids: tuple[str, ...] = ()
    """These four only where no benchmark holds the question, so that the row can be graded alone."""
    saw_evidence: bool = False
    settings: Mapping[str, Any]
    origin: Origin

    @property
    def key(self) -> QuestionKey:
        return QuestionKey(self.trajectory, self.question_id)

    @property
    def has_context(self) -> bool:
        """False where the system failed."""
        return self.context_tokens is not None

    def context(self, trajectory: Trajectory) -> Context:
        """The reader is asked from the row alone, so the row can't differ from what it saw."""
        if self.memory_snippets:
            return Context.of_texts(trajectory, self.memory_snippets)
        return Context.of_turns(trajectory, self.turn_ids or ())


@dataclass(frozen=True)
class Recipe:
    """What all rows of one run share."""

    settings: Mapping[str, Any]
    origin_of: Callable[[QuestionKey], Origin | None]
    """None for a question that this run can't hold."""
    saw_evidence: bool

    def row(self, question: Question, context: Context, latency: float | None) -> PlainRow:
        return self._row(
            context.trajectory,
            question,
            turn_ids=context.turn_ids,
            memory_snippets=None if context.is_raw_turns else tuple(passage.text for passage in context.passages),
            context_tokens=context.tokens,
            latency=latency,
        )

    def failed_row(self, trajectory: Trajectory, question: Question, error: str) -> PlainRow:
        return self._row(trajectory, question, error=error.encode(errors="replace").decode())

    def _row(self, trajectory: Trajectory, question: Question, **cells: Any) -> PlainRow:
        if not trajectory.turns:
            cells.update(
                question=question.text, type=question.type, gold=question.gold, answer_turn_ids=question.answer_turn_ids
            )
        origin = self.origin_of(QuestionKey(trajectory.id, question.id))
        cells.update(settings=self.settings, origin=origin, saw_evidence=self.saw_evidence)
        return PlainRow(trajectory=trajectory.id, question_id=question.id, **cells)


def as_jsonl(rows: Iterable[PlainRow]) -> bytes:
    return msgspec.json.Encoder().encode_lines(rows)
