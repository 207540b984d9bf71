"""A reader's answers to a listed run, kept as a run of their own."""

from dataclasses import replace

from camebench_core.llm.endpoint import Endpoint
from camebench_core.systems.answering import Answering
from camebench_core.systems.reader import ReaderJob, ReplyStore
from camebench_core.systems.rows import as_jsonl
from camebench_core.workspace.runs import RunInfo, run_id
from camebench_core.workspace.store import Workspace


class AnswerJob(ReaderJob):
    def __init__(self, answering: Answering, source: RunInfo, reader: Endpoint, store: ReplyStore) -> None:
        """The new run is kept for the same benchmark as `source`."""
        super().__init__(answering.rows(), answering.run.trajectories, reader, store)
        self.source, self._name = source, answering.name

    def keep(self, workspace: Workspace) -> str | None:
        """The new run's id. A job that was cut short, or that got no answer, makes no run."""
        rows = self.rows()
        if len(self.finished) < self.requests or not any(row.prediction for row in rows):
            return None
        uploads = [("answers.jsonl", as_jsonl(rows))]
        info = RunInfo(run_id(uploads, {}), self._name, kept=True)
        workspace.runs.keep(
            replace(info, benchmark_id=self.source.benchmark_id, benchmark_name=self.source.benchmark_name), uploads
        )
        return info.id
