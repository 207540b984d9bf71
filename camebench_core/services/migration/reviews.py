"""Reviews from release 1.0 hold only a hash of their question and answer. Opening their run tells which those are."""

from contextlib import suppress

from camebench_core.model import Benchmark
from camebench_core.problems import InputError
from camebench_core.services.run_catalog import RunCatalog
from camebench_core.workspace.store import Workspace

_NO_DATA = Benchmark("no data", "", {})


class Settler:
    def __init__(self, workspace: Workspace, catalog: RunCatalog) -> None:
        self._reviews, self._catalog = workspace.reviews, catalog
        self._tried: set[tuple[str, int]] = set()

    def settle(self, benchmark_id: str, benchmark: Benchmark, run_id: str = "") -> None:
        """Opens the given run and those with doubts about the gold, which every run shows, if they need it."""
        waiting = [
            saved
            for saved in self._reviews.current()
            if saved.run_id == run_id or saved.review.gold_looks_wrong
            if not (saved.subject and saved.subject.joined) and (benchmark_id, saved.number) not in self._tried
        ]
        listed = self._catalog.listed(benchmark_id) if waiting else {}
        for info in (listed[each] for each in {saved.run_id for saved in waiting} if each in listed):
            with suppress(InputError):  # the run doesn't fit this data, or the workspace can't be written
                run = self._catalog.get(info, benchmark_id, benchmark)
                self._reviews.settle(run, info.id)
                if any(saved.run_id == info.id and not saved.subject for saved in self._reviews.current()):
                    # They may have been made before the run's benchmark was opened.
                    self._reviews.settle(self._catalog.get(info, info.benchmark_id or "", _NO_DATA), info.id)
                    self._reviews.settle(run, info.id)
        self._tried.update((benchmark_id, saved.number) for saved in waiting if saved.subject or saved.run_id in listed)
