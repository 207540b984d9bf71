"""The runs that the app can show, joined with a benchmark and graded on demand."""

import gc
import threading
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from cachetools import LRUCache

from camebench_core.caching import derived
from camebench_core.demo.baselines import BASELINES
from camebench_core.demo.files import baseline_files
from camebench_core.experiments.grid import ScoredRun
from camebench_core.experiments.run_scores import RunScores
from camebench_core.export.advice import trial_run
from camebench_core.files.sources import SourceFile, Uploads, from_paths, from_uploads
from camebench_core.grading.grades import Status
from camebench_core.grading.judge.grader import judge_graders
from camebench_core.grading.judge.migration import convert_verdicts
from camebench_core.grading.judge.store import VerdictStore
from camebench_core.grading.offline import offline_graders
from camebench_core.model import Benchmark
from camebench_core.problems import InputError, Need, Progress, Remedy, no_progress
from camebench_core.results.advice import Advice, TrialResult
from camebench_core.results.evaluation import Evaluation, Result
from camebench_core.reviews.matching import holds_answer
from camebench_core.runs.discovery import FoundRun, find_runs_at
from camebench_core.runs.join import join
from camebench_core.runs.matching import NoQuestionMatches
from camebench_core.runs.named_settings import merged, settings_from_names
from camebench_core.runs.reading import RunFiles, read_run
from camebench_core.runs.run import Run
from camebench_core.services.benchmark_catalog import DEMO_ID
from camebench_core.services.score_cache import IN_DOUBT, ScoreCache, verdicts_revision
from camebench_core.services.workspace import Workspace
from camebench_core.workspace.database import WorkspaceError
from camebench_core.workspace.runs import RunInfo, Settings, run_id

_DEMO_RUNS = {f"demo-{name}": name for name in reversed(BASELINES)}


class OtherAnswer(NamedTuple):
    run: RunInfo
    answer: str
    status: Status
    other_grader: str
    """The name of the grader that gave the status, where the run has no scores from the one that was asked for."""
    mark: str


class _Gradings:
    """One run's evaluations. A judge's is made anew when that judge has given it more verdicts."""

    def __init__(self, run: Run) -> None:
        self._run = run
        self._offline = {grader.id: Evaluation(run, grader) for grader in offline_graders(run)}
        self._judged: dict[str, tuple[object, Evaluation]] = {}
        self._revision = 0

    def current(self, revision: int, store: VerdictStore) -> dict[str, Evaluation]:
        if revision != self._revision:
            before, self._judged = self._judged, {}
            for grader in judge_graders(self._run, store) if revision else ():
                known = before.get(grader.id)
                if known is None or known[0] != grader.verdicts:
                    known = (grader.verdicts, Evaluation(self._run, grader))
                self._judged[grader.id] = known
            self._revision = revision
        return self._offline | {key: evaluation for key, (_, evaluation) in self._judged.items()}


_gradings = derived(_Gradings)


class RunCatalog:
    def __init__(self, workspace: Workspace, start_paths: Sequence[str] = ()) -> None:
        self._workspace = workspace
        self._start_paths = start_paths
        self._open: LRUCache[tuple[str, str], tuple[Benchmark, Run]] = LRUCache(3)
        self._scores = ScoreCache(workspace, self.evaluations)
        self._tried_reviews: set[tuple[str, int]] = set()
        self._lock = threading.RLock()

    @cached_property
    def _started(self) -> dict[str, FoundRun]:
        """The runs named on the command line, by id. They are shown, not kept."""
        found_runs, started = find_runs_at(self._start_paths, {}).runs, {}
        for path in self._start_paths:
            files = from_paths([path])
            own = [each for each in found_runs if each.files[0].name in {file.name for file in files}]
            for found in own:
                inner = [
                    (file.name.removeprefix(Path(path).parent.as_posix()), file.bytes_to_keep())
                    for file in (files if len(own) == 1 else found.files)
                ]
                started[run_id(inner, found.fields if len(own) > 1 else {})] = found
        return started

    def listed(self, benchmark_id: str) -> dict[str, RunInfo]:
        try:
            kept = self._workspace.runs.listed()
        except WorkspaceError:  # the shell reports it, and the rest of the app still works
            kept = []
        started = (RunInfo(key, found.name) for key, found in self._started.items())
        demo = [
            RunInfo(key, f"{name} (demo)", benchmark_id=DEMO_ID)
            for key, name in _DEMO_RUNS.items()
            if benchmark_id == DEMO_ID
        ]
        return {info.id: info for info in (*started, *kept, *demo)}

    def default_id(
        self, benchmark: Benchmark, beside: RunInfo | None = None, progress: Progress = no_progress
    ) -> str | None:
        """The first run about this benchmark, else one that stands alone; as a baseline, the first comparable one."""

        def scores_of(info: RunInfo) -> RunScores | str:
            return self._scores.of([info], benchmark, self.get)[info.id]

        alone, in_doubt, listed = None, None, self.listed(benchmark.id)
        for done, info in enumerate(listed.values()):
            progress(done / len(listed), f"Reading {info.name}")
            if info == beside or info.benchmark_id not in (None, benchmark.id):
                continue
            if info.id in self._started and not beside:  # its scores are not stored, and its page needn't wait for them
                with suppress(InputError):
                    if any(each.turns for each in self.get(info, benchmark).trajectories.values()):
                        return info.id
            if not isinstance(run_scores := scores_of(info), RunScores):
                in_doubt = in_doubt or (info.id if run_scores == IN_DOUBT and not beside else None)
                continue
            if beside:
                if isinstance(other := scores_of(beside), RunScores) and run_scores.shares_questions_with(other):
                    return info.id
            elif run_scores.questions.has_turns or benchmark.id == DEMO_ID:
                return in_doubt if in_doubt and info.id in _DEMO_RUNS else info.id  # the user's own run comes first
            else:
                alone = alone or info.id
        return alone or in_doubt

    def get(self, info: RunInfo, benchmark: Benchmark) -> Run:
        with self._lock:
            run = self.peek(info, benchmark)
            key = (benchmark.fingerprint, info.id)
            evicts = key not in self._open and len(self._open) == self._open.maxsize
            self._open[key] = (benchmark, run)
            if evicts:  # a run and its results refer to each other, so only the collector frees them
                gc.collect()
            return run

    def peek(self, info: RunInfo, benchmark: Benchmark) -> Run:
        """The run, without pushing out one that a tab is showing."""
        with self._lock:
            known = self._open.get((benchmark.fingerprint, info.id))
            if known and known[0] is benchmark and known[1].name == info.name:
                return known[1]
        run = self._join(info, benchmark)
        with suppress(WorkspaceError):  # the shell reports it, and the next opening tries again
            convert_verdicts(run, self._workspace.verdicts, info.id)
        return run

    def evaluations(self, run: Run) -> dict[str, Evaluation]:
        """The run under each grader that has scores for it, the default first."""
        revision = verdicts_revision(self._workspace)
        with self._lock:
            return _gradings(run).current(revision, self._workspace.verdicts)

    def all_scores(
        self, benchmark: Benchmark, progress: Progress = no_progress
    ) -> list[tuple[RunInfo, RunScores | str]]:
        """Every listed run's scores, or why it can't be shown with this benchmark."""
        listed = self.listed(benchmark.id)
        all_scores = self._scores.of(list(listed.values()), benchmark, self.peek, progress)
        return [(info, all_scores[key]) for key, info in listed.items()]

    def scored_runs(self, benchmark: Benchmark, progress: Progress = no_progress) -> list[ScoredRun]:
        """Those that can be shown, with the settings that they were given, or else those of their rows and names."""
        all_scores = self.all_scores(benchmark, progress)
        shown = [(info, scores) for info, scores in all_scores if isinstance(scores, RunScores)]
        given = self.given_settings()
        named: dict[str, Settings] = {key: found.settings for key, found in self._started.items()}
        named |= {key: {"system": name} for key, name in _DEMO_RUNS.items()}
        if rest := [info for info, _ in shown if info.id not in given and info.id not in named]:
            named |= zip((info.id for info in rest), settings_from_names([[info.name] for info in rest]), strict=True)
        found = {info.id: merged(named.get(info.id, {}), scores.record.settings) for info, scores in shown} | given
        return [ScoredRun(info.id, info.name, found[info.id], scores) for info, scores in shown]

    def given_settings(self) -> dict[str, Settings]:
        try:
            return self._workspace.runs.settings()
        except WorkspaceError:
            return {}

    def keep(self, uploads: Uploads, fields: Mapping[str, str], run: Run, benchmark: Benchmark) -> str:
        """With the run's name and settings. It is scored now, while it is at hand."""
        info = RunInfo(run_id(uploads, fields), run.name, fields, kept=True)
        if is_about(run, benchmark):
            info = replace(info, benchmark_id=benchmark.id, benchmark_name=benchmark.name)
        self._workspace.runs.keep(info, uploads, run.settings)
        self._scores.forget(info.id)
        convert_verdicts(run, self._workspace.verdicts, info.id)
        self._scores.of([self.listed(benchmark.id)[info.id]], benchmark, lambda *_: run)
        return info.id

    def keep_waiting(
        self,
        uploads: Uploads,
        fields: Mapping[str, str],
        name: str,
        settings: Settings,
        waits_for: str,
    ) -> str:
        """Keeps a run that fits no open data. `waits_for` describes the data that it needs."""
        info = RunInfo(run_id(uploads, fields), name, fields, kept=True, waits_for=waits_for)
        self._workspace.runs.keep(info, uploads, settings)
        return info.id

    def keep_trial(self, advice: Advice, trial: TrialResult, benchmark: Benchmark) -> str:
        """A retrieval trial as a run of its own. One that is kept already stays as it is, under its present name."""
        uploads = [(f"{trial.trial.name}.jsonl", trial_run(advice, trial))]
        if (known := run_id(uploads, {})) in self.listed(benchmark.id):
            return known
        read = read_run(from_uploads(uploads), {}, f"{advice.evaluation.run.name} + {trial.trial.name}")
        return self.keep(uploads, {}, join(read, benchmark), benchmark)

    def choose_reading(self, info: RunInfo, fields: Mapping[str, str]) -> None:
        if info.kept:
            self._workspace.runs.set_fields(info.id, {**info.fields, **fields})
        else:
            self._started[info.id] = self._started[info.id].with_fields(fields)
        self._scores.forget(info.id)

    def delete(self, run_id: str) -> None:
        self._workspace.runs.delete(run_id)
        self._scores.forget(run_id)

    def delete_with_reviews(self, run_id: str, benchmark: Benchmark) -> None:
        """Those of the answers that no other run holds. Where that can't be told, they stay."""
        reviews, listed, run = self._workspace.reviews, self.listed(benchmark.id), None
        with suppress(InputError, KeyError):
            run = self.peek(listed.pop(run_id), benchmark)
            reviews.convert_old(run, run_id)
        self.delete(run_id)
        if run is None:
            return
        deleted = reviews.deleted_runs()
        orphans = [
            saved
            for saved in reviews.current()
            if saved.run_id == run_id or (saved.run_id in deleted and holds_answer(run, run_id, saved))
        ]
        for info in listed.values():
            try:
                other = self.peek(info, benchmark) if orphans else run
            except InputError:  # it is about other data, which a review made without a benchmark may be too
                orphans = [saved for saved in orphans if saved.subject and saved.subject.joined]
            else:
                orphans = [saved for saved in orphans if not holds_answer(other, info.id, saved)]
        reviews.delete(orphans)

    def update_reviews(self, benchmark: Benchmark, run_id: str = "") -> None:
        """Ties reviews to this benchmark's questions: the given run's, and all doubts about the gold."""
        reviews, tried = self._workspace.reviews, self._tried_reviews
        waiting = [
            saved
            for saved in reviews.current()
            if saved.run_id == run_id or saved.review.gold_looks_wrong
            if not (saved.subject and saved.subject.joined) and (benchmark.id, saved.number) not in tried
        ]
        listed = self.listed(benchmark.id) if waiting else {}
        for info in (listed[each] for each in {saved.run_id for saved in waiting} if each in listed):
            with suppress(InputError):  # the run doesn't fit this data, or the workspace can't be written
                run = self.get(info, benchmark)
                reviews.convert_old(run, info.id)
                reviews.tie_to_benchmark(run, info.id)
                if any(saved.run_id == info.id and not saved.subject for saved in reviews.current()):
                    # They may have been made before the run's benchmark was opened.
                    no_data = Benchmark("no data", "", {}, listed_as=info.benchmark_id or "")
                    reviews.convert_old(self.get(info, no_data), info.id)
                    reviews.tie_to_benchmark(run, info.id)
        tried.update((benchmark.id, saved.number) for saved in waiting if saved.subject or saved.run_id in listed)

    def _join(self, info: RunInfo, benchmark: Benchmark) -> Run:
        if not info.waits_for:
            return join(self._read(info, benchmark), benchmark)
        if benchmark.id != DEMO_ID:  # the demo borrows the benchmark's ids
            with suppress(NoQuestionMatches):
                return join(self._read(info, benchmark), benchmark)
        raise NoQuestionMatches(f"This run waits for {info.waits_for}", remedy=Remedy(Need.OPEN_ITS_DATA))

    def _read(self, info: RunInfo, benchmark: Benchmark) -> RunFiles:
        if info.id in _DEMO_RUNS:
            files = baseline_files(benchmark, _DEMO_RUNS[info.id])
            return read_run([SourceFile.of(*file) for file in files.items()], {}, info.name)
        if not info.kept:
            return replace(self._started[info.id].read, name=info.name)
        read = read_run(from_uploads(self._workspace.runs.files(info.id)), info.fields, info.name)
        if info.benchmark_id not in (None, benchmark.id, benchmark.fingerprint) and not read.can_be_checked:
            raise NoQuestionMatches(
                f"This run was uploaded for {info.benchmark_name}, "
                f"and nothing in it shows that it also fits {benchmark.name}."
            )
        return read


def is_about(run: Run, benchmark: Benchmark) -> bool:
    return any(benchmark.trajectories.get(name) is trajectory for name, trajectory in run.trajectories.items())


def other_answers(
    all_scores: Sequence[tuple[RunInfo, RunScores | str]], result: Result, grader_id: str
) -> list[OtherAnswer]:
    """What each of these runs answered to the question, and how this grader, or else the run's default, graded it."""
    found = []
    for info, run_scores in all_scores:
        if isinstance(run_scores, RunScores) and (index := run_scores.find(result)) is not None:
            graded_by = run_scores.record.by_grader.get(grader_id, run_scores.default)
            other_grader = "" if grader_id in run_scores.record.by_grader else graded_by.name
            answer, status = run_scores.record.answers[index] or "", graded_by.statuses[index]
            found.append(OtherAnswer(info, answer, status, other_grader, run_scores.record.mark))
    return found
