"""The workspace's SQLite file: where it is, its format, and transactions on it."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from platformdirs import user_data_path

from camebench_core.problems import InputError

FORMAT_VERSION = 1
_APPLICATION_ID = 0x43414D45  # "CAME"
_SCHEMA = (
    "CREATE TABLE benchmarks (id TEXT PRIMARY KEY, name TEXT NOT NULL, path TEXT)",
    """CREATE TABLE benchmark_files (
        benchmark_id TEXT NOT NULL REFERENCES benchmarks ON DELETE CASCADE,
        name TEXT NOT NULL, canary TEXT NOT NULL, content BLOB NOT NULL)""",
    """CREATE TABLE runs (
        id TEXT PRIMARY KEY, name TEXT NOT NULL, fields TEXT NOT NULL, benchmark_id TEXT, benchmark_name TEXT,
        kept_at TEXT NOT NULL DEFAULT CURRENT_TIMESTAMP)""",
    """CREATE TABLE run_files (
        run_id TEXT NOT NULL REFERENCES runs ON DELETE CASCADE, name TEXT NOT NULL, content BLOB NOT NULL)""",
    """CREATE TABLE reviews (
        number INTEGER PRIMARY KEY AUTOINCREMENT, run_id TEXT NOT NULL, question TEXT NOT NULL, review TEXT NOT NULL,
        saved_at TEXT NOT NULL DEFAULT CURRENT_TIMESTAMP)""",
    """CREATE TABLE verdicts (
        number INTEGER PRIMARY KEY AUTOINCREMENT, key TEXT NOT NULL UNIQUE, url TEXT NOT NULL, model TEXT NOT NULL,
        verdict TEXT NOT NULL, failed INTEGER NOT NULL)""",
    "CREATE INDEX verdicts_by_judge ON verdicts (url, model)",
    "CREATE INDEX reviews_by_run ON reviews (run_id)",
)


class WorkspaceError(InputError):
    pass


def default_home() -> Path:
    return Path(os.environ.get("CAMEBENCH_HOME") or user_data_path("camebench", appauthor=False)).expanduser()


class Database:
    """Every use has a connection and a transaction of its own, so tabs and commands can share the file."""

    def __init__(self, home: Path) -> None:
        self.path = home / "workspace.sqlite"
        self._checked = False

    def read(self, query: str, *values: object) -> list[sqlite3.Row]:
        """Creates nothing: a workspace that doesn't exist yet is empty."""
        if not self.path.exists():
            return []
        with self._connect("BEGIN") as connection:
            return connection.execute(query, values).fetchall() if self._is_set_up(connection) else []

    @contextmanager
    def write(self) -> Iterator[sqlite3.Connection]:
        """All of the block's changes are saved, or none."""
        with self._connect("BEGIN IMMEDIATE") as connection:
            if not self._is_set_up(connection):
                for statement in (
                    *_SCHEMA,
                    f"PRAGMA application_id = {_APPLICATION_ID}",
                    f"PRAGMA user_version = {FORMAT_VERSION}",
                ):
                    connection.execute(statement)
            yield connection
            connection.execute("COMMIT")

    @contextmanager
    def _connect(self, begin: str) -> Iterator[sqlite3.Connection]:
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            with closing(sqlite3.connect(self.path, timeout=30, isolation_level=None)) as connection:
                connection.row_factory = sqlite3.Row
                connection.execute("PRAGMA foreign_keys = ON")
                connection.execute(begin)
                yield connection
        except (sqlite3.OperationalError, sqlite3.DataError, OSError) as error:
            raise self._refusal(f"can't be used ({error})") from error
        except sqlite3.DatabaseError as error:
            raise self._refusal(f"is damaged ({error})") from error

    def _is_set_up(self, connection: sqlite3.Connection) -> bool:
        version, owner = (
            connection.execute(f"PRAGMA {name}").fetchone()[0] for name in ("user_version", "application_id")
        )
        if not version and not owner and not connection.execute("SELECT 1 FROM sqlite_master").fetchone():
            if 0 < self.path.stat().st_size < 512:  # SQLite takes a file this short for a new one
                raise self._refusal("is damaged (it is cut off)")
            return False
        if version > FORMAT_VERSION:
            raise self._refusal(
                f"was written by a newer version (format {version}; this one reads {FORMAT_VERSION})",
                "Upgrade camebench",
            )
        if owner != _APPLICATION_ID or version < 1:
            raise self._refusal("belongs to another program")
        if not self._checked and (state := connection.execute("PRAGMA quick_check(1)").fetchone()[0]) != "ok":
            raise self._refusal(f"is damaged ({' '.join(state.split())})")
        self._checked = True
        return True

    def _refusal(self, fault: str, remedy: str = "Restore it or move it away") -> WorkspaceError:
        return WorkspaceError(
            f"the workspace {fault} and was left untouched. {remedy}, or set CAMEBENCH_HOME to another folder.",
            str(self.path),
        )
