"""The workspace's SQLite file: where it is, its format, and transactions on it."""

import errno
import json
import os
import sqlite3
import threading
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import msgspec
from platformdirs import user_data_path

from camebench_core.problems import InputError
from camebench_core.workspace.migration import APPLICATION_ID, FORMAT_VERSION, migrate


class WorkspaceError(InputError):
    pass


def default_home() -> Path:
    return Path(os.environ.get("CAMEBENCH_HOME") or user_data_path("camebench", appauthor=False)).expanduser()


class _Transaction(threading.local):
    connection: sqlite3.Connection | None = None


class Database:
    """Every use has a connection and a transaction of its own, so tabs and commands can share the file."""

    def __init__(self, home: Path) -> None:
        self.path = home / "workspace.sqlite"
        self._checked = False
        self._open = _Transaction()

    @property
    def in_transaction(self) -> bool:
        return self._open.connection is not None

    def read(self, query: str, *values: object) -> list[sqlite3.Row]:
        """Creates nothing: a workspace that doesn't exist yet is empty."""
        if not self.in_transaction:
            if not self.path.exists():
                return []
            with self._connect("BEGIN") as connection:
                if (version := self._version(connection)) in (0, FORMAT_VERSION):
                    return connection.execute(query, values).fetchall() if version else []
        with self.transaction() as connection:
            return connection.execute(query, values).fetchall()

    def find(self, select: str, keys: Iterable[str]) -> list[sqlite3.Row]:
        """The rows of a `SELECT … FROM …` whose `key` is one of these, however many they are."""
        return self.read(f"{select} WHERE key IN (SELECT value FROM json_each(?))", json.dumps([*keys]))

    def write(self, statement: str, *values: object) -> sqlite3.Cursor:
        with self.transaction() as connection:
            return connection.execute(statement, values)

    def check_writable(self) -> None:
        """Raises now what a later save would, before a reply has been paid for."""
        with self.transaction():
            pass

    @contextmanager
    def transaction(self) -> Iterator[sqlite3.Connection]:
        """The block's reads and writes join it, and all are saved or none. An earlier format is migrated with them."""
        if self._open.connection:
            yield self._open.connection
            return
        with self._connect("BEGIN IMMEDIATE") as connection:
            if (version := self._version(connection)) < FORMAT_VERSION:
                migrate(connection, self.path, version)
            self._open.connection = connection
            try:
                yield connection
            finally:
                self._open.connection = None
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
            if _is_full_disk(error):
                raise WorkspaceError(
                    "the disk is full, so this was not saved",
                    str(self.path),
                    advice="What was saved before is safe. Free some space and try again.",
                ) from error
            raise self._refusal(f"can't be used ({error})") from error
        except sqlite3.DatabaseError as error:
            raise self._refusal(f"is damaged ({error})") from error

    def _version(self, connection: sqlite3.Connection) -> int:
        """0 for a file that holds nothing yet."""
        version, owner = (
            connection.execute(f"PRAGMA {name}").fetchone()[0] for name in ("user_version", "application_id")
        )
        if not version and not owner and not connection.execute("SELECT 1 FROM sqlite_master").fetchone():
            if 0 < self.path.stat().st_size < 512:  # SQLite takes a file this short for a new one
                raise self._refusal("is damaged (it is cut off)")
            return 0
        if version > FORMAT_VERSION:
            raise self._refusal(
                f"was written by a newer version (format {version}; this one reads {FORMAT_VERSION})",
                "Upgrade camebench",
            )
        if owner != APPLICATION_ID or version < 1:
            raise self._refusal("belongs to another program")
        if not self._checked and (state := connection.execute("PRAGMA quick_check(1)").fetchone()[0]) != "ok":
            raise self._refusal(f"is damaged ({' '.join(state.split())})")
        self._checked = True
        return int(version)

    def _refusal(self, fault: str, remedy: str = "Restore it or move it away") -> WorkspaceError:
        return WorkspaceError(
            f"the workspace {fault} and was left untouched. {remedy}, or set CAMEBENCH_HOME to another folder.",
            str(self.path),
        )


class Store:
    """Reads and writes the tables about one kind of thing."""

    def __init__(self, database: Database) -> None:
        self.db = database


def as_json(value: object) -> str:
    return msgspec.json.encode(value).decode()


def _is_full_disk(error: Exception) -> bool:
    """SQLite reports a used-up quota or a limit on file size as a failed write."""
    if isinstance(error, OSError):
        return error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
    return getattr(error, "sqlite_errorcode", None) in (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR_WRITE)
