"""One question put to a reader again, with another context. A diagnosis is a claim until that fixes the answer."""

from dataclasses import dataclass
from functools import cached_property

from camebench_core.diagnosis.case import Case
from camebench_core.formats.entries import Prediction
from camebench_core.runs.run import Run
from camebench_core.systems.answers import lacks_turns, records_retrieval
from camebench_core.systems.context import Context, evidence_ids
from camebench_core.text.words import shorten


@dataclass(frozen=True)
class ContextChoice:
    given: str
    context: Context


@dataclass(frozen=True, eq=False)
class ContextChoices:
    """Those that one question allows. No budget applies: each differs from the run in one thing only."""

    case: Case

    @cached_property
    def _retrieved(self) -> Context | None:
        trajectory, prediction = self.case.trajectory, self.case.prediction
        if not records_retrieval(prediction) or lacks_turns(trajectory, prediction, add_evidence=False):
            return None
        return Context.retrieved(trajectory, prediction)

    @property
    def as_retrieved(self) -> ContextChoice | None:
        return ContextChoice("what the run retrieved", self._retrieved) if self._retrieved else None

    @property
    def with_evidence(self) -> ContextChoice | None:
        trajectory, question = self.case.trajectory, self.case.question
        if not trajectory.turns or not evidence_ids(trajectory, question):
            return None
        if self._retrieved is None:
            return ContextChoice("the evidence alone", Context.of_turns(trajectory, ()).with_evidence(question))
        return ContextChoice("the evidence added", self._retrieved.with_evidence(question))

    @cached_property
    def notes(self) -> list[str]:
        """A name for each note or turn that can be left out, best first."""
        names = []
        for rank, note in enumerate(self._retrieved.notes if self._retrieved else (), 1):
            turn = f"turn {self.case.trajectory.label(note.turn_ids[0])}" if note.turn_ids else ""
            name = turn if note.is_turn else f"note {rank}{f' on {turn}' if turn else ''}"
            whole = self.case.trajectory.turn(note.turn_ids[0]) if note.is_turn else None
            words = whole.text if whole else note.words or note.text
            names.append(f"{name}: “{shorten(' '.join(words.split()), 90)}”")
        return names

    def without(self, place: int) -> ContextChoice:
        context = Context.retrieved(self.case.trajectory, self.case.prediction)
        return ContextChoice(f"all but {self.notes[place]}", context.without(context.notes[place]))


def as_run(case: Case, answer: str) -> Run:
    """A run of this one answer, for a grader. The case's own run is never touched."""
    trajectory = case.trajectory
    return Run(case.run.name, {trajectory.id: trajectory}, {case.grade.answer.key: Prediction(answer)})
