"""Prepares another run's retrieval for the standard reader."""

import re
from collections.abc import Iterator

from camebench_core.files.sources import fingerprint
from camebench_core.formats.entries import Prediction
from camebench_core.model import Question, Trajectory
from camebench_core.problems import InputError, Need, Remedy, some_of
from camebench_core.runs.run import QuestionKey, Run
from camebench_core.systems.context import Context, default_budget
from camebench_core.systems.loading import FULL_CONTEXT
from camebench_core.systems.rows import Origin, PlainRow, Recipe

_ABOUT_THE_OLD_ANSWERS = re.compile(r"answer|reader|judge|budget$", re.I)


def records_retrieval(prediction: Prediction) -> bool:
    has_ids = prediction.turn_ids is not None or prediction.sessions is not None
    return has_ids or bool(prediction.snippets) or prediction.saw_nothing


def can_be_answered(run: Run) -> bool:
    return any(map(records_retrieval, run.predictions.values()))


def usual_budget(run: Run) -> int | None:
    """The one that the run was made with, if we made it, and else its benchmark's."""
    budget = run.settings.get("budget")
    if "system" in run.settings and type(budget) is int and budget > 0:
        return budget
    return None if run.settings.get("system") == FULL_CONTEXT else default_budget(run.trajectories.values())


def lacks_turns(trajectory: Trajectory, prediction: Prediction, *, add_evidence: bool) -> bool:
    return not trajectory.turns and (add_evidence or bool(prediction.turn_ids and not prediction.snippets))


class Answering:
    def __init__(self, run: Run, reader: str, budget: int | None, *, add_evidence: bool) -> None:
        self.run, self._budget, self._add_evidence = run, budget, add_evidence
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
        ours = {"reader": reader, "budget": budget, "evidence": "added" if add_evidence else None}
        inherited = {name: value for name, value in run.settings.items() if not _ABOUT_THE_OLD_ANSWERS.match(name)}
        # Without a system's name, the answers to two different runs would pass for repeats of one.
        settings = {"system": run.name, **inherited, **{name: value for name, value in ours.items() if value}}
        # One for each question, so that the answers can go on after the run has grown.
        origins = {
            QuestionKey(trajectory.id, question.id): Origin(
                question.fingerprint, run=fingerprint([ascii((each.turn_ids, each.snippets, each.sessions))])
            )
            for trajectory, question, each in self._held()
        }
        self.recipe = Recipe(settings, origins.get, add_evidence or run.saw_evidence)
        self.name = f"{run.name}{' + evidence' if add_evidence else ''} · {reader}"

    def rows(self) -> list[PlainRow]:
        """Not yet answered. Where retrieval failed, that stays the run's failure unless evidence is added."""
        rows = []
        for trajectory, question, prediction in self._held():
            if self._add_evidence or records_retrieval(prediction):
                rows.append(
                    self.recipe.row(question, self._context(trajectory, question, prediction), prediction.latency)
                )
            else:
                reason = prediction.error or prediction.retrieval_error or "retrieval failed"
                rows.append(self.recipe.failed_row(trajectory, question, reason))
        return rows

    def _context(self, trajectory: Trajectory, question: Question, prediction: Prediction) -> Context:
        context, with_evidence = Context.retrieved(trajectory, prediction), self._add_evidence
        if self._budget and self.run.settings.get("system") == FULL_CONTEXT and context.is_raw_turns:
            # Its turns have no rank, and what a budget should keep is the latest.
            latest = sorted(context.turn_ids or (), key=trajectory.position.__getitem__, reverse=True)
            context, with_evidence = Context.of_turns(trajectory, latest), self.recipe.saw_evidence
        return (context.with_evidence(question) if with_evidence else context).within(self._budget)

    def _held(self) -> Iterator[tuple[Trajectory, Question, Prediction]]:
        """Without those that were answered from a context that the run doesn't record: unknown is not empty."""
        for trajectory, question, prediction in self.run.questions():
            if prediction and (records_retrieval(prediction) or prediction.error or prediction.is_empty):
                yield trajectory, question, prediction
