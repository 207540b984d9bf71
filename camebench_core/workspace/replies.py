"""The readers' replies, which were paid for, and the second answers to single questions."""

import json
from collections.abc import Iterable

from camebench_core.model import Question
from camebench_core.systems.asking_again import SecondAnswer
from camebench_core.workspace.database import Database


class KeptReplies:
    def __init__(self, database: Database) -> None:
        self._database = database

    def find(self, keys: Iterable[str]) -> dict[str, str]:
        query = "SELECT key, text FROM replies WHERE key IN (SELECT value FROM json_each(?))"
        return {row["key"]: row["text"] for row in self._database.read(query, json.dumps(list(keys)))}

    def save(self, key: str, text: str) -> None:
        with self._database.write() as connection:
            connection.execute("INSERT OR IGNORE INTO replies VALUES (?, ?)", (key, text))

    def second_answers(self, run_id: str, question: Question) -> list[SecondAnswer]:
        query = "SELECT reader, given, answer FROM second_answers WHERE run_id = ? AND question = ? ORDER BY rowid"
        return [SecondAnswer(*row) for row in self._database.read(query, run_id, question.fingerprint)]

    def keep_second_answer(self, run_id: str, question: Question, second: SecondAnswer) -> None:
        with self._database.write() as connection:
            connection.execute(
                "INSERT OR REPLACE INTO second_answers VALUES (?, ?, ?, ?, ?)", (run_id, question.fingerprint, *second)
            )
