"""The rows of the plain runs that we write."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import msgspec

from camebench_core.model import Question, Trajectory
from camebench_core.runs.run import QuestionKey
from camebench_core.systems.context import Context

_MOST_CUT = 200


class Origin(msgspec.Struct, frozen=True, omit_defaults=True):
    """Digests of what a row was made from, so that only the same run resumes its file."""

    data: str
    code: str = ""
    run: str = ""
    imports: dict[str, str] = {}
    """The user's other files, by path. Each stands in only one row of a file."""


class PlainRow(msgspec.Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True, kw_only=True):
    trajectory: str
    question_id: str
    prediction: str | None = None
    error: str = ""
    turn_ids: tuple[str, ...] | None = None
    cut_turn_ids: tuple[str, ...] = ()
    memory_snippets: tuple[str, ...] | None = None
    context_tokens: int | None = None
    prompt_tokens: int | None = None
    completion_tokens: int | None = None
    latency: float | None = None
    ingestion_seconds: float | None = None
    question: str = ""
    type: str = ""
    gold: str | None = None
    answer_turn_ids: tuple[str, ...] = ()
    """These four only where no benchmark holds the question, so that the row can be graded alone."""
    saw_evidence: bool = False
    settings: Mapping[str, Any]
    origin: Origin | None = None
    memory_store: tuple[Mapping[str, Any], ...] = ()
    """The system's whole memory of this trajectory, in only one of its rows."""

    @property
    def key(self) -> QuestionKey:
        return QuestionKey(self.trajectory, self.question_id)

    @property
    def system_failed(self) -> bool:
        return self.context_tokens is None and self.prediction is None

    @property
    def needs_reader(self) -> bool:
        return self.context_tokens is not None and self.prediction is None

    def context(self, trajectory: Trajectory) -> Context:
        """The reader is asked from the row alone, so the row can't differ from what it saw."""
        if self.memory_snippets:
            return Context.of_texts(trajectory, self.memory_snippets)
        return Context.of_turns(trajectory, self.turn_ids or ())


@dataclass(frozen=True)
class RunSpec:
    """What all rows of one run share."""

    settings: Mapping[str, Any]
    origin_of: Callable[[QuestionKey], Origin | None] = lambda key: None
    """None for a question that this run can't hold."""
    saw_evidence: bool = False
    reader_settings: tuple[str, ...] = ()
    """The settings that don't apply where the system answers by itself."""

    @property
    def own_answer_settings(self) -> dict[str, Any]:
        return {name: value for name, value in self.settings.items() if name not in self.reader_settings}

    def row(self, trajectory: Trajectory, question: Question, context: Context | None, **cells: Any) -> PlainRow:
        if context is not None:
            cells.update(
                turn_ids=context.turn_ids,
                cut_turn_ids=context.cut_turn_ids[:_MOST_CUT],
                memory_snippets=None if context.is_raw_turns else tuple(passage.text for passage in context.passages),
                context_tokens=context.tokens,
            )
        if not trajectory.turns:
            cells.update(
                question=question.text, type=question.type, gold=question.gold, answer_turn_ids=question.answer_turn_ids
            )
        return PlainRow(
            trajectory=trajectory.id,
            question_id=question.id,
            settings=self.settings if cells.get("prediction") is None else self.own_answer_settings,
            origin=self.origin_of(QuestionKey(trajectory.id, question.id)),
            saw_evidence=self.saw_evidence,
            **cells,
        )


def as_jsonl(rows: Iterable[PlainRow]) -> bytes:
    return msgspec.json.Encoder().encode_lines(rows)
