"""What models gave and was paid for, besides verdicts: replies, second answers and embeddings. And who was asked."""

from collections.abc import Iterable, Mapping

from camebench_core.llm.endpoint import Endpoint
from camebench_core.llm.messages import Reply
from camebench_core.model import Question
from camebench_core.systems.ask_again import SecondAnswer
from camebench_core.workspace.database import Database


class KeptReplies:
    def __init__(self, database: Database) -> None:
        self._database = database

    def find(self, keys: Iterable[str]) -> dict[str, Reply]:
        rows = self._database.find("SELECT * FROM replies", keys)
        return {key: Reply(text, "", *usage) for key, text, *usage in rows}

    def save(self, key: str, reply: Reply) -> None:
        self._database.execute(
            "INSERT OR IGNORE INTO replies VALUES (?, ?, ?, ?)",
            (key, reply.text.strip(), reply.prompt_tokens, reply.completion_tokens),
        )

    def find_vectors(self, keys: Iterable[str]) -> dict[str, bytes]:
        return {row["key"]: row["vector"] for row in self._database.find("SELECT * FROM embeddings", keys)}

    def save_vectors(self, vectors: Mapping[str, bytes]) -> None:
        self._database.execute("INSERT OR IGNORE INTO embeddings VALUES (?, ?)", *vectors.items())

    def second_answers(self, run_id: str, question: Question) -> list[SecondAnswer]:
        query = "SELECT reader, given, answer FROM second_answers WHERE run_id = ? AND question = ? ORDER BY rowid"
        return [SecondAnswer(*row) for row in self._database.read(query, run_id, question.fingerprint)]

    def keep_second_answer(self, run_id: str, question: Question, second: SecondAnswer) -> None:
        self._database.execute(
            "INSERT OR REPLACE INTO second_answers VALUES (?, ?, ?, ?, ?)", (run_id, question.fingerprint, *second)
        )

    def served(self, endpoint: Endpoint) -> str:
        query = "SELECT latest FROM served_models WHERE url = ? AND model = ? AND latest != first"
        return next((latest for (latest,) in self._database.read(query, endpoint.url, endpoint.model)), "")

    def note_served(self, endpoint: Endpoint, model: str) -> None:
        row = (endpoint.url, endpoint.model, model)
        if not self._database.read("SELECT 1 FROM served_models WHERE (url, model, latest) = (?, ?, ?)", *row):
            self._database.execute(
                "INSERT INTO served_models VALUES (?, ?, ?, ?) "
                "ON CONFLICT (url, model) DO UPDATE SET latest = excluded.latest",
                (*row, model),
            )

    def last_endpoint(self, role: str, run_id: str) -> Endpoint | None:
        """For this run, or else for any."""
        query = "SELECT url, model FROM last_endpoints WHERE role = ? ORDER BY run_id = ? DESC, rowid DESC LIMIT 1"
        return next((Endpoint(*row) for row in self._database.read(query, role, run_id)), None)

    def note_endpoint(self, role: str, run_id: str, endpoint: Endpoint) -> None:
        self._database.execute(
            "INSERT OR REPLACE INTO last_endpoints VALUES (?, ?, ?, ?)", (role, run_id, endpoint.url, endpoint.model)
        )
