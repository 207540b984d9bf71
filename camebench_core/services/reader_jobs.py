"""The reader's jobs in the app. Each keeps its result when it ends, whichever page is open."""

from collections.abc import Sequence
from dataclasses import replace

import msgspec

from camebench_core.diagnosis.case import Case
from camebench_core.experiments.settings import describe, varying
from camebench_core.grading.judge.endpoint import Judge
from camebench_core.grading.judge.job import JudgeJob, prompts_of
from camebench_core.llm.job import JobQueue
from camebench_core.llm.store import SecondAnswer
from camebench_core.problems import InputError
from camebench_core.services.workspace import Workspace
from camebench_core.systems.answers import AnswerPlan
from camebench_core.systems.ask_again import ContextChoice, as_run
from camebench_core.systems.reader import Reader, ReaderJob
from camebench_core.systems.rows import PlainRow, RunSpec, as_jsonl
from camebench_core.workspace.runs import RunInfo, run_id

_FILE = "answers.jsonl"


class AnswerJob(ReaderJob):
    """A reader's answers to a listed run, kept as a run of their own for the same benchmark."""

    def __init__(self, plan: AnswerPlan, source: RunInfo, workspace: Workspace) -> None:
        super().__init__(f"Answering {source.name}", plan.rows(), plan.run.trajectories, plan.reader, workspace.replies)
        self.source, self._name, self._runs = source, plan.name, workspace.runs
        self.run_id = ""
        """Of the run that it made. A job that was cut short, or that got no answer, makes none."""

    def _finish(self) -> None:
        """A retry takes the place of the run that it completes, with that run's name and settings."""
        rows = self.rows()
        if not any(row.prediction for row in rows):
            return
        kept = [info for info in self._runs.listed() if info.benchmark_id == self.source.benchmark_id]
        earlier = {info.id: old for info in kept if _is_completed_by(old := self._rows_of(info), rows)}
        answers = [row.prediction for row in rows]
        self.run_id = next((key for key, old in earlier.items() if [row.prediction for row in old] == answers), "")
        if not self.run_id:
            uploads = [(_FILE, as_jsonl(rows))]
            before = next((info for info in kept if info.id in earlier), None)
            info = RunInfo(run_id(uploads, {}), before.name if before else self._name_among(kept, rows[0]), kept=True)
            info = replace(info, benchmark_id=self.source.benchmark_id, benchmark_name=self.source.benchmark_name)
            self._runs.keep(info, uploads, self._runs.settings().get(before.id) if before else None)
            self.run_id = info.id
        for key in earlier.keys() - {self.run_id}:
            self._runs.delete(key)

    def _name_among(self, kept: Sequence[RunInfo], row: PlainRow) -> str:
        """Where the name is taken, it also gives the settings that set this run apart."""
        namesakes = [each.settings for info in kept if info.name == self._name for each in self._rows_of(info)[:1]]
        apart = {name: row.settings.get(name, "none") for name in varying([*namesakes, row.settings])}
        return f"{self._name} · {describe(apart)}" if apart else self._name

    def _rows_of(self, info: RunInfo) -> list[PlainRow]:
        """Nothing, unless such a job made that run."""
        files = self._runs.files(info.id)
        try:
            is_ours = [name for name, _ in files] == [_FILE]
            return msgspec.json.Decoder(PlainRow).decode_lines(files[0][1]) if is_ours else []
        except (msgspec.DecodeError, UnicodeError):
            return []


def _is_completed_by(old: Sequence[PlainRow], new: Sequence[PlainRow]) -> bool:
    return len(old) == len(new) and all(
        (then.key, then.settings, then.origin) == (now.key, now.settings, now.origin)
        and then.prediction in (None, now.prediction)
        for then, now in zip(old, new, strict=True)
    )


class AskAgainJob(ReaderJob):
    """One question put to a reader with another context. The answer then goes to the judge, if there is one."""

    def __init__(
        self,
        run_id: str,
        case: Case,
        choice: ContextChoice,
        reader: Reader,
        judge: Judge | None,
        workspace: Workspace,
        queue: JobQueue,
    ) -> None:
        row = RunSpec({}).row(case.trajectory, case.question, choice.context)
        super().__init__("Asking again", [row], case.run.trajectories, reader, workspace.replies)
        self._run_id, self._case, self._given, self._judge = run_id, case, choice.given, judge
        self._workspace, self._queue = workspace, queue
        self.follow_up: JudgeJob | None = None

    def _finish(self) -> None:
        judge = self._judge
        if (answer := self.rows()[0].prediction) is None:
            raise InputError(f"{self.endpoint.model} gave no usable reply: {self.finished[0]}")
        second = SecondAnswer(self.endpoint.name, self._given, answer)
        self._store.keep_second_answer(self._run_id, self._case.question, second)
        if judge and not self._stop.is_set():
            prompts = [prompts_of(as_run(self._case, answer))]
            self.follow_up = JudgeJob("Judging the new answer", prompts, judge, self._workspace.verdicts)
            self._queue.add(self.follow_up, self._key if judge.url == self.endpoint.url else "", self._run_id)
