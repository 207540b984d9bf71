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

    def revision(self) -> int:
        """Grows with each verdict and each judging."""
        rows = self._database.read(
            "SELECT (SELECT coalesce(max(number), 0) FROM verdicts) + (SELECT count(*) FROM judged_runs)"
        )
        return int(rows[0][0]) if rows else 0

    def judges_of(self, answers_id: str) -> list[Judge]:
        rows = self._database.read("SELECT url, model FROM judged_runs WHERE answers = ? ORDER BY rowid", answers_id)
        return [Judge(*row) for row in rows]

    def earlier_judges(self) -> list[Judge]:
        rows = self._database.read("SELECT DISTINCT url, model FROM verdicts WHERE earlier AND NOT failed")
        return [Judge(*row) for row in rows]

    def is_kept_since_upgrade(self, run_id: str) -> bool:
        return bool(self._database.read("SELECT 1 FROM runs WHERE id = ? AND id NOT IN earlier_runs", run_id))

    def note_judged(self, judge: Judge, answers_id: str) -> None:
        with self._database.write() as connection:
            connection.execute(
                "INSERT OR IGNORE INTO judged_runs VALUES (?, ?, ?)", (answers_id, judge.url, judge.model)
            )

    def find(self, keys: Iterable[str], *, earlier: bool = False) -> dict[str, Verdict]:
        rows = self._database.read(
            "SELECT key, verdict FROM verdicts WHERE key IN (SELECT value FROM json_each(?)) AND earlier >= ?",
            json.dumps(list(keys)),
            earlier,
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
