"""Keeps reviews with their answers as runs are opened, joined with their benchmark and deleted."""

from collections.abc import Callable
from contextlib import suppress

from camebench_core.model import Benchmark
from camebench_core.problems import InputError
from camebench_core.reviews.matching import holds_answer, questions_of
from camebench_core.reviews.review import NO_REVIEWS, Reviews
from camebench_core.reviews.subjects import subjects_of
from camebench_core.runs.run import Run
from camebench_core.services.migration.reviews import convert_reviews
from camebench_core.services.run_catalog import RunCatalog
from camebench_core.workspace.database import WorkspaceError
from camebench_core.workspace.store import Workspace

_NO_DATA = Benchmark("no data", "", {})


def run_reviews(workspace: Workspace, run: Run, run_id: str = "") -> Reviews:
    convert_reviews(run, run_id, workspace)
    return workspace.reviews.of(run, run_id)


def readable_reviews(workspace: Workspace, run: Run, run_id: str, warn: Callable[[str], None]) -> Reviews:
    """For an export, which is still worth having without them."""
    try:
        return run_reviews(workspace, run, run_id)
    except WorkspaceError as error:
        warn(f"warning: the reviews of {run.name} are left out. {error}")
        return NO_REVIEWS


class ReviewCatalog:
    def __init__(self, workspace: Workspace, runs: RunCatalog) -> None:
        self._workspace, self._reviews, self._runs = workspace, workspace.reviews, runs
        self._tried: set[tuple[str, int]] = set()

    def update_subjects(self, benchmark_id: str, benchmark: Benchmark, run_id: str = "") -> None:
        """Ties reviews to this benchmark's questions: the given run's, and all doubts about the gold."""
        waiting = [
            saved
            for saved in self._reviews.current()
            if saved.run_id == run_id or saved.review.gold_looks_wrong
            if not (saved.subject and saved.subject.joined) and (benchmark_id, saved.number) not in self._tried
        ]
        listed = self._runs.listed(benchmark_id) if waiting else {}
        for info in (listed[each] for each in {saved.run_id for saved in waiting} if each in listed):
            with suppress(InputError):  # the run doesn't fit this data, or the workspace can't be written
                run = self._runs.get(info, benchmark_id, benchmark)
                convert_reviews(run, info.id, self._workspace)
                self._join(run, info.id)
                if any(saved.run_id == info.id and not saved.subject for saved in self._reviews.current()):
                    # They may have been made before the run's benchmark was opened.
                    convert_reviews(self._runs.get(info, info.benchmark_id or "", _NO_DATA), info.id, self._workspace)
                    self._join(run, info.id)
        self._tried.update((benchmark_id, saved.number) for saved in waiting if saved.subject or saved.run_id in listed)

    def delete_run(self, run_id: str, benchmark_id: str, benchmark: Benchmark) -> None:
        """With the reviews of the answers that no other run holds. Where that can't be told, they stay."""
        listed, run = self._runs.listed(benchmark_id), None
        with suppress(InputError, KeyError):
            run = self._runs.peek(listed.pop(run_id), benchmark_id, benchmark)
            convert_reviews(run, run_id, self._workspace)
        self._runs.delete(run_id)
        if run is None:
            return
        deleted = self._reviews.deleted_runs()
        orphans = [
            saved
            for saved in self._reviews.current()
            if saved.run_id == run_id or (saved.run_id in deleted and holds_answer(run, run_id, saved))
        ]
        for info in listed.values():
            try:
                other = self._runs.peek(info, benchmark_id, benchmark) if orphans else run
            except InputError:  # it is about other data, which a review made without a benchmark may be too
                orphans = [saved for saved in orphans if saved.subject and saved.subject.joined]
            else:
                orphans = [saved for saved in orphans if not holds_answer(other, info.id, saved)]
        self._reviews.delete(orphans)

    def _join(self, run: Run, run_id: str) -> None:
        """For the run's reviews that were made without its benchmark."""
        found = [
            (saved, key)
            for saved in self._reviews.current()
            if saved.run_id == run_id and saved.subject and not saved.subject.joined
            for key in questions_of(saved, run, run_id)[:1]
            if (subject := subjects_of(run).of[key]).joined and subject.answer == saved.subject.answer
        ]
        self._reviews.set_subjects(run, run_id, found)
