"""Every run's scores: from memory, else from the cache on disk, else by reading and grading the run."""

import threading
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

from cachetools import LRUCache

from camebench_core.experiments.run_scores import RunScores, scores_of
from camebench_core.grading.judge.grader import JudgeGrader, answers_id
from camebench_core.model import Benchmark
from camebench_core.problems import InputError, Progress, no_progress
from camebench_core.results.evaluation import Evaluation
from camebench_core.runs.ambiguity import Ambiguous
from camebench_core.runs.run import Run
from camebench_core.workspace.database import WorkspaceError
from camebench_core.workspace.runs import RunInfo
from camebench_core.workspace.score_cache import Judged, ScoreCache, Scored
from camebench_core.workspace.store import Workspace

IN_DOUBT = "Its files can be read in several ways."
Read = Callable[[RunInfo, str, Benchmark], Run]


class _Held(NamedTuple):
    stamp: str
    revision: int
    """Of the verdicts, when this was last found to be current."""
    scored: Scored


def verdicts_revision(workspace: Workspace) -> int:
    try:
        return workspace.verdicts.revision()
    except WorkspaceError:  # the shell reports it, and the rest of the app still works
        return 0


class ScoreCatalog:
    def __init__(self, workspace: Workspace, grade: Callable[[Run], dict[str, Evaluation]]) -> None:
        self._workspace, self._grade = workspace, grade
        self._cache = ScoreCache(workspace.home)
        self._held: LRUCache[str, dict[str, _Held]] = LRUCache(3)
        self._lock = threading.RLock()

    def of(
        self,
        runs: Sequence[RunInfo],
        benchmark_id: str,
        benchmark: Benchmark,
        read: Read,
        progress: Progress = no_progress,
    ) -> dict[str, RunScores | str]:
        """By run id: its scores, or why it can't be shown with this benchmark."""
        revision = verdicts_revision(self._workspace)
        found = {info.id: self._recall(info, benchmark_id, benchmark, revision) for info in runs}
        lacking = [info for info in runs if found[info.id] is None]
        for done, info in enumerate(lacking):
            progress(done / len(lacking), f"Scoring run {done + 1} of {len(lacking)}, only this once: {info.name}")
            with self._lock:  # another tab may have done it meanwhile
                found[info.id] = self._recall(info, benchmark_id, benchmark, revision) or self._score(
                    info, benchmark_id, benchmark, read
                )
        return {key: scored.run_scores for key, scored in found.items() if scored}

    def forget(self, run_id: str) -> None:
        with self._lock:
            self._cache.forget(run_id)
            for held in self._held.values():
                held.pop(run_id, None)

    def _recall(self, info: RunInfo, benchmark_id: str, benchmark: Benchmark, revision: int) -> Scored | None:
        stamp = _stamp(info, benchmark_id, benchmark)
        with self._lock:
            held = self._held.setdefault(benchmark.fingerprint, {})
            known = held.get(info.id)
            if known and known.stamp == stamp and known.revision == revision:
                return known.scored
            scored = known.scored if known and known.stamp == stamp else None
            if scored is None and info.kept:
                scored = self._cache.find(info.id, benchmark.fingerprint, stamp)
            if scored is None or (scored.judged and not self._is_current(scored.judged, revision)):
                return None
            held[info.id] = _Held(stamp, revision, scored)
            return scored

    def _score(self, info: RunInfo, benchmark_id: str, benchmark: Benchmark, read: Read) -> Scored:
        revision, stamp = verdicts_revision(self._workspace), _stamp(info, benchmark_id, benchmark)
        try:
            run = read(info, benchmark_id, benchmark)
        except WorkspaceError as error:  # says nothing about the run, so it is not remembered
            return Scored(str(error))
        except InputError as error:
            scored = Scored(IN_DOUBT if isinstance(error, Ambiguous) else str(error))
        else:
            judges = self._judges(answers_id(run), revision)
            evaluations = list(self._grade(run).values())
            finished = sum(isinstance(each.grader, JudgeGrader) and not each.grader.unjudged for each in evaluations)
            scored = Scored(scores_of(evaluations), Judged(answers_id(run), judges, revision, finished == len(judges)))
        if info.kept:  # read back, it shares its list of questions with the other runs
            self._cache.save(info.id, benchmark.fingerprint, stamp, scored)
            scored = self._cache.find(info.id, benchmark.fingerprint, stamp) or scored
        self._held.setdefault(benchmark.fingerprint, {})[info.id] = _Held(stamp, revision, scored)
        return scored

    def _is_current(self, judged: Judged, revision: int) -> bool:
        """Nothing replaces a verdict, so one more matters only to a run that still lacks some."""
        has_stood = revision == judged.revision or (judged.is_complete and revision > judged.revision)
        return has_stood and self._judges(judged.answers_id, revision) == judged.judges

    def _judges(self, answers: str, revision: int) -> tuple[str, ...]:
        return tuple(judge.id for judge in self._workspace.verdicts.judges_of(answers)) if revision else ()


def _stamp(info: RunInfo, benchmark_id: str, benchmark: Benchmark) -> str:
    """The run's id stands for its files and their mapping, and when it was kept for the workspace and its verdicts."""
    return repr((replace(info, name=""), benchmark_id, benchmark.name))
