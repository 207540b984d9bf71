"""Prepares another run's retrieval for the standard reader."""

import json
import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

from camebench_core.diagnosis.notes.memory import memories
from camebench_core.files.sources import fingerprint
from camebench_core.formats.entries import Prediction
from camebench_core.model import Question, Trajectory
from camebench_core.problems import InputError, Need, Remedy, some_of
from camebench_core.runs.named_settings import stated_in
from camebench_core.runs.run import QuestionKey, Run
from camebench_core.systems.budget import Budget, default_budget
from camebench_core.systems.context import Context
from camebench_core.systems.reader import Reader, seed_of
from camebench_core.systems.rows import Origin, PlainRow, RunSpec

FULL_CONTEXT = "full-context"
_ABOUT_THE_OLD_ANSWERS = re.compile(r"answer|reader|judge|budget(?:_unit)?$", re.I)


def records_retrieval(prediction: Prediction) -> bool:
    has_ids = prediction.turn_ids is not None or prediction.sessions is not None
    return has_ids or bool(prediction.snippets) or prediction.saw_nothing


def can_be_answered(run: Run) -> bool:
    return any(map(records_retrieval, run.predictions.values()))


def usual_budget(run: Run) -> Budget | None:
    """The one that the run was made with, if we made it, and else its benchmark's."""
    if "system" in run.settings and (budget := Budget.recorded_in(run.settings)):
        return budget
    return None if run.settings.get("system") == FULL_CONTEXT else default_budget(run.trajectories.values())


def lacks_turns(trajectory: Trajectory, prediction: Prediction, *, add_evidence: bool) -> bool:
    return not trajectory.turns and (add_evidence or bool(prediction.turn_ids and not prediction.snippets))


class AnswerPlan:
    """The run that a reader's answers to another run will make."""

    def __init__(self, run: Run, reader: Reader, budget: Budget | None, *, add_evidence: bool) -> None:
        self.run, self.reader, self._budget, self._add_evidence = run, reader, budget, add_evidence
        if not can_be_answered(run):
            raise InputError(f"{run.name} records no turn ids, sessions or snippets, so a reader has nothing to read.")
        lacking = {
            trajectory.id: None
            for trajectory, question, prediction in self._held()
            if not question.text or lacks_turns(trajectory, prediction, add_evidence=add_evidence)
        }
        if lacking:
            fault = f"The reader needs the turns and questions of {some_of(list(lacking))}, which {run.name} lacks"
            raise InputError(fault, remedy=Remedy(Need.OPEN_ITS_DATA))
        inherited = {name: value for name, value in run.settings.items() if not _ABOUT_THE_OLD_ANSWERS.match(name)}
        if "reader" in run.settings and re.search(r"-[0-9a-f]{6}$", str(inherited.get("prompt"))):
            del inherited["prompt"]  # the earlier reader's template
        if seed_of(inherited) is None and "seed" in (named := stated_in([run.name])[0]):
            inherited["seed"] = named["seed"]
        # Without a system's name, the answers to two different runs would pass for repeats of one.
        settings = {"system": run.name, **inherited, **reader.settings, **(budget.settings if budget else {})}
        settings |= {"evidence": "added"} if add_evidence else {}
        # One for each question, so that the answers can resume after the run has grown.
        origins = {
            QuestionKey(trajectory.id, question.id): Origin(
                question.fingerprint, run=fingerprint([ascii((each.turn_ids, each.snippets, each.sessions))])
            )
            for trajectory, question, each in self._held()
        }
        self.spec = RunSpec(settings, origins.get, add_evidence or run.saw_evidence)
        # The new reader takes the place of an earlier one, in the name too.
        source = run.name.partition(f" · {run.settings['reader']}")[0] if "reader" in run.settings else run.name
        self.name = f"{source}{' + evidence' * (add_evidence and not run.saw_evidence)} · {reader.endpoint.name}"

    @property
    def stores(self) -> dict[str, tuple[Mapping[str, Any], ...]]:
        """The source's memory store, by trajectory: it is the answers' too."""
        if not self.run.store:
            return {}
        return {name: tuple(map(json.loads, memory.store)) for name, memory in memories(self.run).items()}

    def rows(self) -> list[PlainRow]:
        """Not yet answered. Where retrieval failed, that stays the run's failure unless evidence is added."""
        rows = []
        for trajectory, question, prediction in self._held():
            if self._add_evidence or records_retrieval(prediction):
                context = self._context(trajectory, question, prediction)
                times = {"latency": prediction.latency, "ingestion_seconds": prediction.ingestion_seconds}
                rows.append(self.spec.row(trajectory, question, context, **times))
            else:
                reason = prediction.error or prediction.retrieval_error or "retrieval failed"
                rows.append(self.spec.row(trajectory, question, None, error=reason))
        return rows

    def _context(self, trajectory: Trajectory, question: Question, prediction: Prediction) -> Context:
        context, with_evidence = Context.retrieved(trajectory, prediction), self._add_evidence
        if self._budget and self.run.settings.get("system") == FULL_CONTEXT and context.is_raw_turns:
            # Its turns have no rank, and what a budget should keep is the latest.
            latest = sorted(context.turn_ids or (), key=trajectory.position.__getitem__, reverse=True)
            context, with_evidence = Context.of_turns(trajectory, latest), self.spec.saw_evidence
        context = (context.with_evidence(question) if with_evidence else context).within(self._budget)
        cut_before = (each for each in prediction.cut_turn_ids if each not in (context.turn_ids or ()))
        return replace(context, cut_turn_ids=(*context.cut_turn_ids, *cut_before))

    def _held(self) -> Iterator[tuple[Trajectory, Question, Prediction]]:
        """Without those that were answered from a context that the run doesn't record: unknown is not empty."""
        for trajectory, question, prediction in self.run.questions():
            if prediction and (records_retrieval(prediction) or prediction.error or prediction.is_empty):
                yield trajectory, question, prediction
