"""The data that was opened by path or uploaded."""

import uuid
from dataclasses import dataclass

from camebench_core.files.sources import Uploads
from camebench_core.formats.codec import xor
from camebench_core.workspace.database import Database


@dataclass(frozen=True)
class KeptBenchmark:
    id: str
    name: str
    path: str | None
    """None for one that was uploaded."""


class BenchmarkStore:
    def __init__(self, database: Database) -> None:
        self._database = database

    def listed(self) -> list[KeptBenchmark]:
        return [
            KeptBenchmark(*row) for row in self._database.read("SELECT id, name, path FROM benchmarks ORDER BY rowid")
        ]

    def keep(self, benchmark: KeptBenchmark, uploads: Uploads = (), replacing: str = "") -> None:
        """Uploads are stored under the benchmark's own obfuscation, so that its plain text stays off the disk.

        The data with the id `replacing` leaves the list, and its runs go to this one.
        """
        with self._database.write() as connection:
            connection.execute(
                "DELETE FROM benchmarks WHERE id IN (?, ?) OR path = ?", (benchmark.id, replacing, benchmark.path)
            )
            connection.execute(
                "UPDATE runs SET benchmark_id = ?1, benchmark_name = ?2 WHERE benchmark_id IN (?1, ?3)",
                (benchmark.id, benchmark.name, replacing),
            )
            connection.execute(
                "INSERT INTO benchmarks VALUES (?, ?, ?)", (benchmark.id, benchmark.name, benchmark.path)
            )
            for name, content in uploads:
                canary = str(uuid.uuid4())
                connection.execute(
                    "INSERT INTO benchmark_files VALUES (?, ?, ?, ?)",
                    (benchmark.id, name, canary, xor(content, canary)),
                )

    def files(self, benchmark_id: str) -> Uploads:
        rows = self._database.read(
            "SELECT name, canary, content FROM benchmark_files WHERE benchmark_id = ? ORDER BY rowid", benchmark_id
        )
        return [(name, xor(content, canary)) for name, canary, content in rows]

    def forget(self, benchmark_id: str) -> None:
        self._database.execute("DELETE FROM benchmarks WHERE id = ?", (benchmark_id,))
