"""The runs that were kept, as their files came."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass, field

from camebench_core.files.sources import Uploads, fingerprint
from camebench_core.workspace.database import Database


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


class KeptRuns:
    def __init__(self, database: Database) -> None:
        self._database = database

    def listed(self) -> list[RunInfo]:
        """The newest first."""
        rows = self._database.read(
            "SELECT id, name, fields, benchmark_id, benchmark_name FROM runs ORDER BY rowid DESC"
        )
        return [RunInfo(row[0], row[1], json.loads(row[2]), row[3], row[4], kept=True) for row in rows]

    def keep(self, run: RunInfo, uploads: Uploads) -> None:
        """Keeping the same files again only renames their run; its reviews stay."""
        with self._database.write() as connection:
            connection.execute("DELETE FROM runs WHERE id = ?", (run.id,))
            connection.execute(
                "INSERT INTO runs (id, name, fields, benchmark_id, benchmark_name) VALUES (?, ?, ?, ?, ?)",
                (run.id, run.name, json.dumps(run.fields), run.benchmark_id, run.benchmark_name),
            )
            connection.executemany("INSERT INTO run_files VALUES (?, ?, ?)", ((run.id, *upload) for upload in uploads))

    def files(self, run_id: str) -> Uploads:
        return [
            (name, content)
            for name, content in self._database.read(
                "SELECT name, content FROM run_files WHERE run_id = ? ORDER BY rowid", run_id
            )
        ]

    def rename(self, run_id: str, name: str) -> None:
        with self._database.write() as connection:
            connection.execute("UPDATE runs SET name = ? WHERE id = ?", (name, run_id))

    def delete(self, run_id: str) -> None:
        with self._database.write() as connection:
            connection.execute("DELETE FROM runs WHERE id = ?", (run_id,))
            connection.execute("DELETE FROM reviews WHERE run_id = ?", (run_id,))
