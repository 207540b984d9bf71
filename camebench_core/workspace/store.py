"""Reads and writes what the workspace keeps."""

import hashlib
import json
import uuid
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import msgspec

from camebench_core.analysis.reviews import Review
from camebench_core.benchmark.codec import xor
from camebench_core.files.sources import fingerprint
from camebench_core.grading.grades import Verdict
from camebench_core.grading.judge.endpoint import Judge
from camebench_core.workspace.database import Database, default_home

Uploads = Sequence[tuple[str, bytes]]
"""File names and contents, as they came."""


@dataclass(frozen=True)
class KeptBenchmark:
    id: str
    name: str
    path: str | None
    """None for one that was uploaded."""


@dataclass(frozen=True)
class RunInfo:
    id: str
    name: str
    fields: Mapping[str, str] = field(default_factory=dict)
    benchmark_id: str | None = None
    benchmark_name: str | None = None
    """The benchmark that it was matched with when it was kept."""
    kept: bool = False


def run_id(uploads: Uploads, fields: Mapping[str, str]) -> str:
    files = (f"{name} {hashlib.sha256(content).hexdigest()}" for name, content in uploads)
    return fingerprint((*sorted(files), json.dumps(fields, sort_keys=True)))


class Workspace:
    def __init__(self, home: Path | None = None) -> None:
        self.home = home or default_home()
        self._database = Database(self.home)

    def benchmarks(self) -> list[KeptBenchmark]:
        return [
            KeptBenchmark(*row) for row in self._database.read("SELECT id, name, path FROM benchmarks ORDER BY rowid")
        ]

    def keep_benchmark(self, benchmark: KeptBenchmark, uploads: Uploads = ()) -> None:
        """Uploads are stored under the benchmark's own obfuscation, so that its plain text stays off the disk."""
        with self._database.write() as connection:
            connection.execute("DELETE FROM benchmarks WHERE id = ? OR path = ?", (benchmark.id, benchmark.path))
            connection.execute(
                "INSERT INTO benchmarks VALUES (?, ?, ?)", (benchmark.id, benchmark.name, benchmark.path)
            )
            for name, content in uploads:
                canary = str(uuid.uuid4())
                connection.execute(
                    "INSERT INTO benchmark_files VALUES (?, ?, ?, ?)",
                    (benchmark.id, name, canary, xor(content, canary)),
                )

    def benchmark_files(self, benchmark_id: str) -> Uploads:
        rows = self._database.read(
            "SELECT name, canary, content FROM benchmark_files WHERE benchmark_id = ? ORDER BY rowid", benchmark_id
        )
        return [(name, xor(content, canary)) for name, canary, content in rows]

    def forget_benchmark(self, benchmark_id: str) -> None:
        with self._database.write() as connection:
            connection.execute("DELETE FROM benchmarks WHERE id = ?", (benchmark_id,))

    def runs(self) -> list[RunInfo]:
        """The newest first."""
        rows = self._database.read(
            "SELECT id, name, fields, benchmark_id, benchmark_name FROM runs ORDER BY rowid DESC"
        )
        return [RunInfo(row[0], row[1], json.loads(row[2]), row[3], row[4], kept=True) for row in rows]

    def keep_run(self, run: RunInfo, uploads: Uploads) -> None:
        """Keeping the same files again only renames their run; its reviews stay."""
        with self._database.write() as connection:
            connection.execute("DELETE FROM runs WHERE id = ?", (run.id,))
            connection.execute(
                "INSERT INTO runs (id, name, fields, benchmark_id, benchmark_name) VALUES (?, ?, ?, ?, ?)",
                (run.id, run.name, json.dumps(run.fields), run.benchmark_id, run.benchmark_name),
            )
            connection.executemany("INSERT INTO run_files VALUES (?, ?, ?)", ((run.id, *upload) for upload in uploads))

    def run_files(self, run_id: str) -> Uploads:
        return [
            (name, content)
            for name, content in self._database.read(
                "SELECT name, content FROM run_files WHERE run_id = ? ORDER BY rowid", run_id
            )
        ]

    def rename_run(self, run_id: str, name: str) -> None:
        with self._database.write() as connection:
            connection.execute("UPDATE runs SET name = ? WHERE id = ?", (name, run_id))

    def delete_run(self, run_id: str) -> None:
        with self._database.write() as connection:
            connection.execute("DELETE FROM runs WHERE id = ?", (run_id,))
            connection.execute("DELETE FROM reviews WHERE run_id = ?", (run_id,))

    def reviews(self, run_id: str) -> dict[str, Review]:
        """The latest review of each question. An empty one stands for a review that was cleared."""
        rows = self._database.read("SELECT question, review FROM reviews WHERE run_id = ? ORDER BY number", run_id)
        return {question: msgspec.json.decode(review, type=Review) for question, review in rows}

    def save_review(self, run_id: str, question: str, review: Review) -> None:
        with self._database.write() as connection:
            connection.execute(
                "INSERT INTO reviews (run_id, question, review) VALUES (?, ?, ?)",
                (run_id, question, msgspec.json.encode(review).decode()),
            )

    def undo_review(self, run_id: str, question: str) -> None:
        """Brings back the review that the question had before its latest one, if any."""
        with self._database.write() as connection:
            connection.execute(
                "DELETE FROM reviews WHERE number = (SELECT max(number) FROM reviews WHERE run_id = ? AND "
                "question = ?)",
                (run_id, question),
            )

    def judges(self) -> dict[Judge, int]:
        """Each judge that has given verdicts, with a number that changes whenever it gives another."""
        return {
            Judge(url, model): latest
            for url, model, latest in self._database.read(
                "SELECT url, model, max(number) FROM verdicts GROUP BY url, model"
            )
        }

    def verdicts(self, keys: Iterable[str]) -> dict[str, Verdict]:
        rows = self._database.read(
            "SELECT key, verdict FROM verdicts WHERE key IN (SELECT value FROM json_each(?))", json.dumps(list(keys))
        )
        return {key: msgspec.json.decode(verdict, type=Verdict) for key, verdict in rows}

    def save_verdict(self, judge: Judge, key: str, verdict: Verdict) -> None:
        """A verdict replaces a failure, and nothing replaces a verdict."""
        with self._database.write() as connection:
            connection.execute("DELETE FROM verdicts WHERE key = ? AND failed", (key,))
            connection.execute(
                "INSERT OR IGNORE INTO verdicts (key, url, model, verdict, failed) VALUES (?, ?, ?, ?, ?)",
                (key, judge.url, judge.model, msgspec.json.encode(verdict).decode(), bool(verdict.error)),
            )

    def check_writable(self) -> None:
        """Raises now what a later save would, before a verdict has been paid for."""
        with self._database.write():
            pass
