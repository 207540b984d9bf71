"""The data that was opened by path or uploaded."""

import uuid
from dataclasses import astuple, dataclass

from camebench_core.files.sources import Uploads
from camebench_core.formats.codec import xor
from camebench_core.workspace.database import Store


@dataclass(frozen=True)
class KeptBenchmark:
    id: str
    name: str
    path: str | None
    """None for one that was uploaded."""


class BenchmarkStore(Store):
    def listed(self) -> list[KeptBenchmark]:
        return [KeptBenchmark(*row) for row in self.db.read("SELECT id, name, path FROM benchmarks ORDER BY rowid")]

    def keep(self, benchmark: KeptBenchmark, uploads: Uploads = (), replacing: str = "") -> None:
        """Uploads are stored under the benchmark's own obfuscation, so that its plain text stays off the disk.

        The data with the id `replacing` leaves the list, and its runs go to this one.
        """
        key, name, path = astuple(benchmark)
        with self.db.transaction():
            self.db.write("DELETE FROM benchmarks WHERE id IN (?, ?) OR path = ?", key, replacing, path)
            update = "UPDATE runs SET benchmark_id = ?1, benchmark_name = ?2 WHERE benchmark_id IN (?1, ?3)"
            self.db.write(update, key, name, replacing)
            self.db.write("INSERT INTO benchmarks VALUES (?, ?, ?)", key, name, path)
            for file, plain in uploads:
                canary = str(uuid.uuid4())
                self.db.write("INSERT INTO benchmark_files VALUES (?, ?, ?, ?)", key, file, canary, xor(plain, canary))

    def files(self, benchmark_id: str) -> Uploads:
        rows = self.db.read(
            "SELECT name, canary, content FROM benchmark_files WHERE benchmark_id = ? ORDER BY rowid", benchmark_id
        )
        return [(name, xor(content, canary)) for name, canary, content in rows]

    def forget(self, benchmark_id: str) -> None:
        self.db.write("DELETE FROM benchmarks WHERE id = ?", benchmark_id)
