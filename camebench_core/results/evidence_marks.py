"""What to point out among a question's turns and notes. It follows the stage, so that no mark can contradict that."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from camebench_core.diagnosis.free_text.causes import NO_RULE_APPLIES
from camebench_core.diagnosis.outcome import Cause, Proof
from camebench_core.results.evaluation import Result
from camebench_core.runs.notes import Note

TurnMark = Literal["retrieved", "cited", "found", "missed", "lacking", "spare"]
"""`lacking` was retrieved, but without what was needed. `spare` was missed, and the reader had enough without it."""
NoteMark = Literal["needed", "faulty", "lacking"]
_MOST_RETRIEVED = 200
_MOST_CAUSES = 12


@dataclass(frozen=True)
class EvidenceMarks:
    result: Result

    @cached_property
    def _proofs(self) -> tuple[Proof, ...]:
        return self.result.stage.proofs if self.result.stage else ()

    @cached_property
    def _short(self) -> set[int]:
        return {proof.turn for proof in self._proofs if proof.falls_short}

    @cached_property
    def _stage(self) -> str:
        return self.result.stage.name if self.result.stage else ""

    @cached_property
    def faults(self) -> list[Proof]:
        """What shows that the memory is at fault."""
        return [proof for proof in self._proofs if proof.falls_short] if self._stage == "memory" else []

    @cached_property
    def sources(self) -> list[int]:
        """The turns that the wrong items came from. A turn or note that the reader never got is not one of them."""
        result = self.result
        if result.stage and result.stage.sources:
            return list(result.stage.sources)
        confusions = (cause for cause in result.causes[:_MOST_CAUSES] if cause.item and cause.kind != "omitted")
        cited = [index for cause in confusions for index in result.trajectory.positions(cause.turn_ids[:1])]
        return cited if result.basis is None else [index for index in cited if index in result.reached]

    @cached_property
    def turns(self) -> Mapping[int, TurnMark]:
        """The answer turns last."""
        result = self.result
        given = [proof.turn for proof in self._proofs if proof.given]
        reached = dict.fromkeys([*result.reached, *result.retrieved, *given])
        marks: dict[int, TurnMark] = dict.fromkeys(list(reached)[:_MOST_RETRIEVED], "retrieved")
        for turn in (*result.evidence.cited, *result.needed, *self._short):
            marks.pop(turn, None)
            if result.basis is None:
                marks[turn] = "cited"
            elif turn in self._short:
                marks[turn] = "lacking" if turn in given or self._surely_reached(turn) else "missed"
            else:
                marks[turn] = "found" if turn in reached else "spare" if self._stage == "reader" else "missed"
        return marks

    def _surely_reached(self, turn: int) -> bool:
        """A tie by shared words is a guess, which the stage has overruled."""
        result = self.result
        return turn in result.retrieved or any(
            note.tie == "quoted" and turn in note.turns for note in result.seen or ()
        )

    @cached_property
    def notes(self) -> Mapping[Note, NoteMark]:
        """Of those that the reader saw."""
        lacking = {turn for turn in self._short if self.turns[turn] == "lacking"}
        needed = set(self.result.needed) - self._short
        marks: dict[Note, NoteMark] = {}
        for note in self.result.seen or ():
            if not needed.isdisjoint(note.turns):
                marks[note] = "needed"
            elif not lacking.isdisjoint(note.turns):
                marks[note] = "lacking"
        for proof in self._proofs:
            if proof.note and proof.given and proof.turn not in self._short:
                marks[proof.note] = "needed"
        return marks | {proof.note: "faulty" for proof in self.faults if proof.note and proof.given}

    @property
    def gold_seen(self) -> bool | None:
        """Where the evidence fell short, the gold's words in the context are on another matter."""
        return None if self._short and self.result.gold_seen else self.result.gold_seen

    @property
    def causes(self) -> list[Cause]:
        """Those that say more than the status and the stage do."""
        return [cause for cause in self.result.causes if not self._repeats(cause)]

    def _repeats(self, cause: Cause) -> bool:
        result = self.result
        if cause.kind == "abstained":
            return result.status == "abstained"
        if cause.kind != "unexplained" or result.status == "error" or result.question.expects_abstention:
            return False
        if cause.item is None:
            return cause == NO_RULE_APPLIES or result.basis is not None
        # Without the turns, such a cause only tells which notes hold the item, as a faulty note's stage does.
        told = result.stage is not None and result.stage.reason == "detail_changed"
        return told and not result.trajectory.turns and len(result.grade.match.extra) == 1
