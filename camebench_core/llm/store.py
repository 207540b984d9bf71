"""What models gave and was paid for, besides verdicts: replies, second answers and embeddings. And who was asked."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from camebench_core.llm.endpoint import Endpoint
from camebench_core.llm.reply import Reply
from camebench_core.model import Question
from camebench_core.workspace.database import Store


class SecondAnswer(NamedTuple):
    reader: str
    given: str
    """What the reader was given, in words."""
    answer: str


class ReplyStore(Store):
    def find(self, keys: Iterable[str]) -> dict[str, Reply]:
        rows = self.db.find("SELECT * FROM replies", keys)
        return {key: Reply(text, "", *usage) for key, text, *usage in rows}

    def save(self, key: str, reply: Reply) -> None:
        usage = reply.prompt_tokens, reply.completion_tokens
        self.db.write("INSERT OR IGNORE INTO replies VALUES (?, ?, ?, ?)", key, reply.text.strip(), *usage)

    def find_vectors(self, keys: Iterable[str]) -> dict[str, bytes]:
        return {row["key"]: row["vector"] for row in self.db.find("SELECT * FROM embeddings", keys)}

    def save_vectors(self, vectors: Mapping[str, bytes]) -> None:
        with self.db.transaction():
            for key, vector in vectors.items():
                self.db.write("INSERT OR IGNORE INTO embeddings VALUES (?, ?)", key, vector)

    def second_answers(self, run_id: str, question: Question) -> list[SecondAnswer]:
        query = "SELECT reader, given, answer FROM second_answers WHERE run_id = ? AND question = ? ORDER BY rowid"
        return [SecondAnswer(*row) for row in self.db.read(query, run_id, question.fingerprint)]

    def keep_second_answer(self, run_id: str, question: Question, second: SecondAnswer) -> None:
        self.db.write("REPLACE INTO second_answers VALUES (?, ?, ?, ?, ?)", run_id, question.fingerprint, *second)

    def served(self, endpoint: Endpoint) -> str:
        """The model that last answered under this name. Empty for the first that ever did."""
        query = "SELECT latest FROM served_models WHERE url = ? AND model = ? AND latest != first"
        return next((latest for (latest,) in self.db.read(query, endpoint.url, endpoint.model)), "")

    def note_served(self, endpoint: Endpoint, model: str) -> None:
        row = (endpoint.url, endpoint.model, model)
        if not self.db.read("SELECT 1 FROM served_models WHERE (url, model, latest) = (?, ?, ?)", *row):
            insert = "INSERT INTO served_models VALUES (?1, ?2, ?3, ?3)"
            self.db.write(f"{insert} ON CONFLICT (url, model) DO UPDATE SET latest = ?3", *row)

    def last_endpoint(self, role: str, run_id: str) -> Endpoint | None:
        """For this run, or else for any."""
        query = "SELECT url, model FROM last_endpoints WHERE role = ? ORDER BY run_id = ? DESC, rowid DESC LIMIT 1"
        return next((Endpoint(*row) for row in self.db.read(query, role, run_id)), None)

    def note_endpoint(self, role: str, run_id: str, endpoint: Endpoint) -> None:
        self.db.write("REPLACE INTO last_endpoints VALUES (?, ?, ?, ?)", role, run_id, endpoint.url, endpoint.model)
