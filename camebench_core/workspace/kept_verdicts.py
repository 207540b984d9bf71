"""The judges' verdicts, which were paid for."""

import json
from collections.abc import Iterable

import msgspec

from camebench_core.grading.judge.endpoint import Judge
from camebench_core.scoring import Verdict
from camebench_core.workspace.database import Database


class KeptVerdicts:
    def __init__(self, database: Database) -> None:
        self._database = database

    def judges(self) -> dict[Judge, int]:
        """Each judge that has given verdicts, with a number that changes whenever it gives another."""
        return {
            Judge(url, model): latest
            for url, model, latest in self._database.read(
                "SELECT url, model, max(number) FROM verdicts GROUP BY url, model"
            )
        }

    def find(self, keys: Iterable[str]) -> dict[str, Verdict]:
        rows = self._database.read(
            "SELECT key, verdict FROM verdicts WHERE key IN (SELECT value FROM json_each(?))", json.dumps(list(keys))
        )
        return {key: msgspec.json.decode(verdict, type=Verdict) for key, verdict in rows}

    def save(self, judge: Judge, key: str, verdict: Verdict) -> None:
        """A verdict replaces a failure, and nothing replaces a verdict."""
        with self._database.write() as connection:
            connection.execute("DELETE FROM verdicts WHERE key = ? AND failed", (key,))
            connection.execute(
                "INSERT OR IGNORE INTO verdicts (key, url, model, verdict, failed) VALUES (?, ?, ?, ?, ?)",
                (key, judge.url, judge.model, msgspec.json.encode(verdict).decode(), bool(verdict.error)),
            )
