"""The runs that were kept, as their files came, and the settings that runs were given."""

import hashlib
import json
import sqlite3
from collections.abc import Mapping
from dataclasses import dataclass, field

from camebench_core.files.sources import Uploads, fingerprint
from camebench_core.formats.entries import Setting
from camebench_core.workspace.database import Database

Settings = Mapping[str, Setting]
FieldsByFile = Mapping[str, Mapping[str, str]]
_SAME_SOURCE = "SELECT id FROM runs WHERE id = ?1 OR source = (SELECT source FROM runs WHERE id = ?1)"


@dataclass(frozen=True)
class RunInfo:
    id: str
    name: str
    fields: Mapping[str, str] = field(default_factory=dict)
    benchmark_id: str | None = None
    benchmark_name: str | None = None
    """The benchmark that it was matched with when it was kept."""
    kept: bool = False
    fields_by_file: FieldsByFile = field(default_factory=dict)
    """For the files that it names, in place of `fields`."""
    part: str = ""
    """Which run this is, where its files hold several."""


def run_id(
    uploads: Uploads, fields: Mapping[str, str], fields_by_file: FieldsByFile | None = None, part: str = ""
) -> str:
    """From all that decides what the run holds. Links and reviews depend on it, so it must not change."""
    files = (f"{name} {hashlib.sha256(content).hexdigest()}" for name, content in uploads)
    more = [json.dumps([fields_by_file or {}, part], sort_keys=True)] if fields_by_file or part else []
    return fingerprint((*sorted(files), json.dumps(fields, sort_keys=True), *more))


class KeptRuns:
    def __init__(self, database: Database) -> None:
        self._database = database

    def listed(self) -> list[RunInfo]:
        """The newest first."""
        return [
            RunInfo(
                row["id"],
                row["name"],
                json.loads(row["fields"]),
                row["benchmark_id"],
                row["benchmark_name"],
                kept=True,
                fields_by_file=json.loads(row["fields_by_file"]),
                part=row["part"],
            )
            for row in self._database.read("SELECT * FROM runs ORDER BY rowid DESC")
        ]

    def keep(self, run: RunInfo, uploads: Uploads, settings: Settings | None = None) -> None:
        """Keeping the same files again only renames their run; its reviews stay."""
        source = run_id(uploads, {}) if run.part else None
        with self._database.write() as connection:
            _remove(connection, run.id)
            is_stored = connection.execute("SELECT 1 FROM runs WHERE source = ?", (source,)).fetchone()
            connection.execute(
                "INSERT INTO runs (id, name, fields, benchmark_id, benchmark_name, fields_by_file, part, source) "
                "VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
                (
                    *(run.id, run.name, json.dumps(run.fields), run.benchmark_id, run.benchmark_name),
                    *(json.dumps(run.fields_by_file), run.part, source),
                ),
            )
            if not is_stored:
                connection.executemany("INSERT INTO run_files VALUES (?, ?, ?)", ((run.id, *each) for each in uploads))
            if settings is not None:
                _set(connection, {run.id: settings})

    def files(self, run_id: str) -> Uploads:
        query = f"SELECT name, content FROM run_files WHERE run_id IN ({_SAME_SOURCE}) ORDER BY rowid"
        return [(name, content) for name, content in self._database.read(query, run_id)]

    def rename(self, run_id: str, name: str) -> None:
        with self._database.write() as connection:
            connection.execute("UPDATE runs SET name = ? WHERE id = ?", (name, run_id))

    def settings(self) -> dict[str, Settings]:
        """By run id. They stand in place of those in the run's files."""
        return {key: json.loads(settings) for key, settings in self._database.read("SELECT * FROM run_settings")}

    def set_settings(self, settings: Mapping[str, Settings]) -> None:
        with self._database.write() as connection:
            _set(connection, settings)

    def delete(self, run_id: str) -> None:
        with self._database.write() as connection:
            _remove(connection, run_id)
            for table in ("reviews", "run_settings"):
                connection.execute(f"DELETE FROM {table} WHERE run_id = ?", (run_id,))


def _set(connection: sqlite3.Connection, settings: Mapping[str, Settings]) -> None:
    rows = ((key, json.dumps(dict(each))) for key, each in settings.items())
    connection.executemany("INSERT OR REPLACE INTO run_settings VALUES (?, ?)", rows)


def _remove(connection: sqlite3.Connection, run_id: str) -> None:
    """Its files go with it, unless another part of them stays."""
    if heir := connection.execute(f"SELECT id FROM ({_SAME_SOURCE}) WHERE id != ?1", (run_id,)).fetchone():
        connection.execute("UPDATE run_files SET run_id = ? WHERE run_id = ?", (heir["id"], run_id))
    connection.execute("DELETE FROM runs WHERE id = ?", (run_id,))
