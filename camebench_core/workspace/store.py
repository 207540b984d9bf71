"""Reads and writes what the workspace keeps."""

from pathlib import Path

from camebench_core.workspace.database import Database, default_home
from camebench_core.workspace.kept_benchmarks import KeptBenchmarks
from camebench_core.workspace.kept_replies import KeptReplies
from camebench_core.workspace.kept_reviews import KeptReviews
from camebench_core.workspace.kept_runs import KeptRuns
from camebench_core.workspace.kept_verdicts import KeptVerdicts


class Workspace:
    def __init__(self, home: Path | None = None) -> None:
        self.home = home or default_home()
        self._database = Database(self.home)
        self.benchmarks = KeptBenchmarks(self._database)
        self.runs = KeptRuns(self._database)
        self.reviews = KeptReviews(self._database)
        self.replies = KeptReplies(self._database)
        self.verdicts = KeptVerdicts(self._database)

    def check_writable(self) -> None:
        """Raises now what a later save would, before a verdict has been paid for."""
        with self._database.write():
            pass
