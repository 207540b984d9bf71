"""Uploaded files on their way into the workspace: the runs that they hold, and what keeping each would do."""

import re
from collections import deque
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

from camebench_core.files.fields import as_text
from camebench_core.files.sources import SourceFile, Uploads, from_uploads
from camebench_core.formats.loading import read_benchmark
from camebench_core.formats.table.roles import FieldMapping, mapping_key
from camebench_core.grading.offline import offline_grader
from camebench_core.model import Benchmark
from camebench_core.problems import InputError, Problem, Progress, no_progress, some_of
from camebench_core.results.evaluation import Evaluation
from camebench_core.runs.ambiguity import Ambiguous
from camebench_core.runs.discovery import FoundRun, Grouping, find_runs
from camebench_core.runs.matching import NoQuestionMatches
from camebench_core.runs.named_settings import merged
from camebench_core.runs.reading import is_data, open_files, previews
from camebench_core.runs.run import Run
from camebench_core.services.readings import Choice, choices_of
from camebench_core.services.run_catalog import RunCatalog, is_about
from camebench_core.text.words import natural_key, shorten
from camebench_core.workspace.runs import RunInfo, Settings, run_id


@dataclass(frozen=True)
class UploadedRun:
    """An uploaded run, tried with the open data. Without a `run` it has a `fault`, and may still be kept to wait."""

    found: FoundRun
    uploads: Uploads
    benchmark: Benchmark
    evaluation: Evaluation | None
    fault: InputError | None = None

    @cached_property
    def id(self) -> str:
        return run_id(self.uploads, self.found.fields)

    @property
    def run(self) -> Run | None:
        return self.evaluation.run if self.evaluation else None

    @property
    def doubt(self) -> Ambiguous | None:
        return self.fault if isinstance(self.fault, Ambiguous) else None

    @cached_property
    def choices(self) -> list[Choice]:
        return choices_of(self.doubt) if self.doubt else []

    def for_its_files(self, fields: FieldMapping) -> FieldMapping:
        """So that a choice leaves the other runs of the upload alone."""
        names = [source.name for source in self.found.read.sources]
        return {mapping_key(file, role): name for file in names for role, name in fields.items()}

    @property
    def can_be_kept(self) -> bool:
        return self.fault is None or (isinstance(self.fault, NoQuestionMatches) and self.found.read.is_sure)

    @property
    def is_about_the_data(self) -> bool:
        return self.run is not None and is_about(self.run, self.benchmark)

    @property
    def settings(self) -> Settings:
        if self.run:
            return self.run.settings
        recorded = {name: value for file in self.found.read.files for name, value in file.settings.items()}
        return merged(self.found.settings, recorded)

    @cached_property
    def waits_for(self) -> str:
        """Its data, as well as its own rows describe it."""
        tables = previews(list(self.found.files), self.found.fields, None)

        def values(role: str) -> list[str]:
            cells = (
                row.get(field) for each in tables for field in each.reading.roles.get(role, ()) for row in each.rows
            )
            return list(dict.fromkeys(filter(None, map(as_text, cells))))

        if named := sorted((name for name in values("trajectory") if not name.isdigit()), key=natural_key):
            likely = ", such as CAME-Bench" if re.fullmatch(r"traj-\d+", named[0]) else ""
            return f"the data that holds {some_of(named, 2)}{likely}"
        texts = values("question") or values("question_id")
        return f"the data that holds the question “{shorten(texts[0], 60)}”" if texts else "its benchmark"

    def change_to(self, earlier: RunInfo) -> str:
        """What keeping it does to the run that its files already are."""
        kept = f"These files are already kept as “{earlier.name}”"
        was_tied, now = earlier.benchmark_id is not None, self.benchmark.name
        if self.is_about_the_data and not was_tied:
            return f"{kept}, with no data. Keeping them again ties that run to {now}."
        if self.is_about_the_data and earlier.benchmark_id != self.benchmark.id:
            return (
                f"{kept}, for {earlier.benchmark_name}. Keeping them again moves that run to {now}, "
                "whose questions it is then graded on."
            )
        if was_tied and not self.is_about_the_data:
            return f"{kept}, for {earlier.benchmark_name}. Keeping them again here unties that run from its data."
        return f"{kept}. Keeping them again changes only the name."

    def namesake_among(self, kept: Sequence[RunInfo], settings: Mapping[str, Settings], name: str) -> RunInfo | None:
        """The kept run that it may be a newer version of: one of its name, or of its settings on the same data."""
        others = [info for info in kept if info.kept and info.id != self.id]
        on_this_data = (info for info in others if info.benchmark_id in (None, self.benchmark.id))
        alike = (info for info in on_this_data if self.settings and settings.get(info.id) == self.settings)
        return next((info for info in others if info.name == name), None) or next(alike, None)

    def keep(self, catalog: RunCatalog, name: str) -> str:
        fields = self.found.fields
        if self.run is None:
            return catalog.keep_waiting(self.uploads, fields, name, self.settings, self.waits_for)
        return catalog.keep(self.uploads, fields, replace(self.run, name=name), self.benchmark)


class UploadedBenchmark(NamedTuple):
    """A benchmark among the files of runs."""

    fingerprint: str
    files: list[SourceFile]

    def uploads(self) -> Uploads:
        """A lone file names the data itself, and not the folder of runs that it came in."""
        return [(file.name if len(self.files) > 1 else file.path.name, file.bytes_to_keep()) for file in self.files]


def shared_settings(uploaded: Sequence[UploadedRun]) -> Settings:
    """Those in which they all agree."""
    first, *others = (upload.settings for upload in uploaded)
    return {name: value for name, value in first.items() if all(other.get(name) == value for other in others)}


def uploaded_runs(
    uploads: Uploads, fields: FieldMapping, grouping: Grouping, benchmark: Benchmark, progress: Progress = no_progress
) -> tuple[list[UploadedRun], list[Problem]]:
    """The runs in these uploads, and the problems of files that belong to none."""
    files = from_uploads(uploads)
    found_runs, problems = find_runs(files, fields, progress, benchmark=benchmark, grouping=grouping)
    uploaded = []
    for done, found in enumerate(found_runs):
        progress(done / len(found_runs), f"Grading {found.name}")
        # A run of all the files is kept as they came, zip and all, since its id is a hash of that.
        is_all = len(found.files) == len(files)
        own = uploads if is_all else [(file.name, file.bytes_to_keep()) for file in found.files]
        try:
            run = found.joined(benchmark)
            uploaded.append(UploadedRun(found, own, benchmark, _graded(run)))
        except InputError as error:
            uploaded.append(UploadedRun(found, own, benchmark, None, error))
    return uploaded, problems


def benchmark_among(
    uploads: Uploads, uploaded: Sequence[UploadedRun], progress: Progress = no_progress
) -> UploadedBenchmark | None:
    """The benchmark that came along with these runs, or in their place, if it can be opened."""
    taken = {
        source.name for upload in uploaded if upload.can_be_kept or upload.doubt for source in upload.found.read.sources
    }
    refused: list[InputError] = []
    try:
        files = [file for file in from_uploads(uploads) if file.name not in taken]
        deque(open_files(files, {}, [], refused), maxlen=0)
        if not any(map(is_data, refused)):
            return None
        benchmark = read_benchmark(files, "", progress)
    except InputError:
        return None
    if not any(each.turns and each.questions for each in benchmark.trajectories.values()):
        return None
    return UploadedBenchmark(benchmark.fingerprint, files)


def _graded(run: Run) -> Evaluation:
    evaluation = Evaluation(run, offline_grader("auto", run))
    _ = evaluation.summary  # now, while progress is being told, and not when it is first shown
    return evaluation
