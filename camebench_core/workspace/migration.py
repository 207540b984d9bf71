"""Brings a workspace to the current format by the SQL files in `schema/<format>/`."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

FORMAT_VERSION = 3
APPLICATION_ID = 0x43414D45  # "CAME"
_SCHEMA = Path(__file__).with_name("schema")


def migrate(connection: sqlite3.Connection, path: Path, version: int) -> None:
    """Works inside the caller's write transaction, which has changed nothing yet. Version 0 is a new workspace."""
    if version:
        _back_up(path, path.with_stem(f"{path.stem}.format-{version}"))
    for later in range(version + 1, FORMAT_VERSION + 1):
        for script in sorted((_SCHEMA / str(later)).glob("*.sql")):
            for statement in _statements(script.read_text(encoding="utf-8")):
                connection.execute(statement)
    connection.execute(f"PRAGMA application_id = {APPLICATION_ID}")
    connection.execute(f"PRAGMA user_version = {FORMAT_VERSION}")


def _back_up(path: Path, backup: Path) -> None:
    """Only a whole copy gets the backup's name."""
    partial = backup.with_suffix(".partial")
    partial.unlink(missing_ok=True)
    try:
        with closing(sqlite3.connect(path)) as source, closing(sqlite3.connect(partial)) as copy:
            source.backup(copy)
        partial.replace(backup)
    finally:
        partial.unlink(missing_ok=True)


def _statements(script: str) -> Iterator[str]:
    """`executescript` would commit the transaction first."""
    statement = ""
    for line in script.splitlines(keepends=True):
        statement += line
        if sqlite3.complete_statement(statement):
            yield statement
            statement = ""
    yield statement
