"""The user's reviews, each with its history."""

import msgspec

from camebench_core.results.reviews import Review
from camebench_core.workspace.database import Database


class KeptReviews:
    def __init__(self, database: Database) -> None:
        self._database = database

    def of_run(self, run_id: str) -> dict[str, Review]:
        """The latest review of each question. An empty one stands for a review that was cleared."""
        rows = self._database.read("SELECT question, review FROM reviews WHERE run_id = ? ORDER BY number", run_id)
        return {question: msgspec.json.decode(review, type=Review) for question, review in rows}

    def save(self, run_id: str, question: str, review: Review) -> None:
        with self._database.write() as connection:
            connection.execute(
                "INSERT INTO reviews (run_id, question, review) VALUES (?, ?, ?)",
                (run_id, question, msgspec.json.encode(review).decode()),
            )

    def undo(self, run_id: str, question: str) -> None:
        """Brings back the review that the question had before its latest one, if any."""
        with self._database.write() as connection:
            connection.execute(
                "DELETE FROM reviews WHERE number = (SELECT max(number) FROM reviews WHERE run_id = ? AND "
                "question = ?)",
                (run_id, question),
            )
