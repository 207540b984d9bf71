"""A workspace's folder, with every store on its one database."""

from pathlib import Path

from camebench_core.grading.judge.store import VerdictStore
from camebench_core.llm.store import ReplyStore
from camebench_core.reviews.import_export import Reviewers
from camebench_core.reviews.store import ReviewStore
from camebench_core.workspace.benchmarks import BenchmarkStore
from camebench_core.workspace.database import Database, default_home
from camebench_core.workspace.runs import RunStore


class Workspace:
    def __init__(self, home: Path | None = None) -> None:
        self.home = home or default_home()
        self.database = Database(self.home)
        self.benchmarks = BenchmarkStore(self.database)
        self.runs = RunStore(self.database)
        self.reviews = ReviewStore(self.database)
        self.reviewers = Reviewers(self.reviews)
        self.replies = ReplyStore(self.database)
        self.verdicts = VerdictStore(self.database)
