"""Reads and writes what the workspace keeps."""

from pathlib import Path

from camebench_core.workspace.benchmarks import BenchmarkStore
from camebench_core.workspace.database import Database, default_home
from camebench_core.workspace.replies import KeptReplies
from camebench_core.workspace.reviewers import ReviewerStore
from camebench_core.workspace.reviews import ReviewStore
from camebench_core.workspace.runs import RunStore
from camebench_core.workspace.verdicts import KeptVerdicts


class Workspace:
    def __init__(self, home: Path | None = None) -> None:
        self.home = home or default_home()
        self.database = Database(self.home)
        self.benchmarks = BenchmarkStore(self.database)
        self.runs = RunStore(self.database)
        self.reviews = ReviewStore(self.database)
        self.reviewers = ReviewerStore(self.database)
        self.replies = KeptReplies(self.database)
        self.verdicts = KeptVerdicts(self.database)

    def check_writable(self) -> None:
        """Raises now what a later save would, before a verdict has been paid for."""
        with self.database.write():
            pass
