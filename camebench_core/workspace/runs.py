"""The runs that were kept, as their files came, and the settings that runs were given."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass, field

from camebench_core.files.sources import Uploads, fingerprint, without_binaries
from camebench_core.formats.entries import Setting
from camebench_core.workspace.database import Store

Settings = Mapping[str, Setting]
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
    waits_for: str = ""
    """The data that it needs, where it fitted none that was open when it was kept."""
    kept_at: str = ""
    """Part of the score cache's stamp: it tells this workspace from another that holds the same run."""


def run_id(uploads: Uploads, fields: Mapping[str, str]) -> str:
    files = (f"{name} {hashlib.sha256(content).hexdigest()}" for name, content in uploads)
    return fingerprint((*sorted(files), json.dumps(fields, sort_keys=True)))


class RunStore(Store):
    def listed(self) -> list[RunInfo]:
        """The newest first."""
        rows = self.db.read(
            "SELECT id, name, fields, benchmark_id, benchmark_name, waits_for, kept_at FROM runs ORDER BY rowid DESC"
        )
        return [RunInfo(**{**row, "fields": json.loads(row["fields"])}, kept=True) for row in rows]

    def keep(self, run: RunInfo, uploads: Uploads, settings: Settings | None = None) -> None:
        """Keeping the same files again only renames their run; its reviews and settings stay."""
        fields, source = json.dumps(run.fields), run_id(uploads, {}) if run.fields else None
        with self.db.transaction():
            self._remove(run.id)
            is_stored = self.db.read("SELECT 1 FROM runs WHERE source = ?", source)
            self.db.write(
                "INSERT INTO runs (id, name, fields, benchmark_id, benchmark_name, waits_for, source) "
                "VALUES (?, ?, ?, ?, ?, ?, ?)",
                *(run.id, run.name, fields, run.benchmark_id, run.benchmark_name, run.waits_for, source),
            )
            if not is_stored:
                for name, content in without_binaries(uploads):
                    self.db.write("INSERT INTO run_files VALUES (?, ?, ?)", run.id, name, content)
            if settings:
                self.db.write("INSERT OR IGNORE INTO run_settings VALUES (?, ?)", run.id, json.dumps(dict(settings)))

    def files(self, run_id: str) -> Uploads:
        query = f"SELECT name, content FROM run_files WHERE run_id IN ({_SAME_SOURCE}) ORDER BY rowid"
        return [(name, content) for name, content in self.db.read(query, run_id)]

    def rename(self, run_id: str, name: str) -> None:
        self.db.write("UPDATE runs SET name = ? WHERE id = ?", name, run_id)

    def set_fields(self, run_id: str, fields: Mapping[str, str]) -> None:
        self.db.write("UPDATE runs SET fields = ? WHERE id = ?", json.dumps(fields), run_id)

    def settings(self) -> dict[str, Settings]:
        """By run id. They stand in place of those in the run's files."""
        return {key: json.loads(settings) for key, settings in self.db.read("SELECT * FROM run_settings")}

    def set_settings(self, settings: Mapping[str, Settings]) -> None:
        with self.db.transaction():
            for key, each in settings.items():
                self.db.write("INSERT OR REPLACE INTO run_settings VALUES (?, ?)", key, json.dumps(dict(each)))

    def delete(self, run_id: str) -> None:
        """Its reviews stay, since another run may hold their answers."""
        with self.db.transaction():
            self._remove(run_id)
            self.db.write("INSERT OR IGNORE INTO deleted_runs VALUES (?)", run_id)
            for table in ("run_settings", "second_answers"):
                self.db.write(f"DELETE FROM {table} WHERE run_id = ?", run_id)

    def _remove(self, run_id: str) -> None:
        """Its files go with it, unless another run is read from them."""
        if sharers := self.db.read(f"SELECT id FROM ({_SAME_SOURCE}) WHERE id != ?1", run_id):
            self.db.write("UPDATE run_files SET run_id = ? WHERE run_id = ?", sharers[0]["id"], run_id)
        self.db.write("DELETE FROM runs WHERE id = ?", run_id)
