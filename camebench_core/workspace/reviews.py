"""The user's changes to reviews and audits, and the reviews that a run has."""

import sqlite3
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from weakref import WeakKeyDictionary

from camebench_core.reviews.doubts import Doubts
from camebench_core.reviews.matching import match_reviews
from camebench_core.reviews.review import EMPTY, AuditPlan, Review, Reviews, SavedReview
from camebench_core.reviews.subjects import review_key, subjects_of
from camebench_core.runs.run import QuestionKey, Run
from camebench_core.text.words import shorten
from camebench_core.workspace import review_rows as rows
from camebench_core.workspace.database import Database

_REVISION = "SELECT count(*), max(number), count(subject) FROM reviews"


class ReviewStore:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._current: tuple[object, Sequence[SavedReview]] = (None, ())
        self._matched: WeakKeyDictionary[Run, tuple[object, tuple[object, ...], Reviews]] = WeakKeyDictionary()

    def current(self) -> Sequence[SavedReview]:
        """The latest state of every review, the oldest first. An empty one stands for a review that was cleared."""
        revision = [tuple(row) for row in self._database.read(_REVISION)]
        if revision != (known := self._current)[0]:
            known = self._current = (revision, [rows.review_in(row) for row in self._database.read(rows.CURRENT)])
        return known[1]

    def of(self, run: Run, run_id: str = "") -> Reviews:
        current, plans = self.current(), [rows.plan_in(row) for row in self._database.read(rows.PLANS)]
        known = self._matched.get(run)
        if known is None or known[0] is not current or known[1] != (run_id, plans):
            known = self._matched[run] = (current, (run_id, plans), match_reviews(current, run, run_id, plans))
        return known[2]

    def doubts(self) -> Doubts:
        return Doubts(self.current())

    def change(self, run: Run, run_id: str, key: QuestionKey, edit: Callable[[Review], Review]) -> None:
        """Edits the user's review as it is stored at this moment, so that another tab's changes stay."""
        with self._database.write() as connection:
            said = self._locked(connection, run, run_id).of(key)
            if (review := edit(said.mine)) == said.mine:
                return
            withdrawn = [
                replace(doubt, review=replace(doubt.review, gold_looks_wrong=False), saved_at=rows.now())
                for doubt in said.doubts
                if not (review.gold_looks_wrong or doubt.reviewer or (doubt is said.own and doubt.run_id == run_id))
            ]
            numbers = [rows.insert_review(connection, doubt) for doubt in withdrawn]
            if said.mine.gold_looks_wrong and not (said.own and said.own.review.gold_looks_wrong):
                # The doubt stays with the review that gives its reason.
                review = replace(review, gold_looks_wrong=False)
            number = rows.insert_review(connection, replace(_about(run, run_id, key), review=review))
            connection.executemany(
                "UPDATE reviews SET saved_with = ? WHERE number = ?", ((number, each) for each in numbers)
            )

    def undo(self, run: Run, run_id: str, key: QuestionKey, *, in_audit: bool = False) -> None:
        """Takes back the user's latest change to this answer's review. Outside an audit, its verdict stays."""
        with self._database.write() as connection:
            said = before = self._locked(connection, run, run_id).of(key)
            while said.own:
                step = connection.execute(f"{rows.ALL} WHERE ? IN (number, saved_with)", (said.own.number,))
                for row in step.fetchall():
                    _take_back(connection, rows.review_in(row))
                said = self._locked(connection, run, run_id).of(key)
                if in_audit or said.mine.without_audit() != before.mine.without_audit():
                    break
            if not in_audit and said.mine.blind_score != before.mine.blind_score:
                review = replace(said.own.review if said.own else EMPTY, blind_score=before.mine.blind_score)
                rows.insert_review(connection, replace(_about(run, run_id, key), review=review))

    def set_subjects(self, run: Run, run_id: str, found: Sequence[tuple[SavedReview, QuestionKey]]) -> None:
        """Records, for each review's whole history, that it is about this question of the run."""
        if not found:
            return
        with self._database.write() as connection:
            for saved, key in found:
                about = _about(run, run_id, key)
                connection.execute(
                    "UPDATE reviews SET subject = :subject, answer = :answer, "
                    f"run_name = iif(run_id = :run_id, :run_name, run_name) WHERE {rows.IN_HISTORY}",
                    {**vars(about), "subject": rows.as_json(about.subject), "number": saved.number},
                )
        self._current = (None, ())

    def plan_audit(self, run: Run, run_id: str, plan: AuditPlan) -> None:
        with self._database.write() as connection:
            rows.insert_plan(connection, replace(plan, run_id=run_id, run_name=run.name, saved_at=rows.now()))

    def deleted_runs(self) -> set[str]:
        return {row["id"] for row in self._database.read("SELECT id FROM deleted_runs EXCEPT SELECT id FROM runs")}

    def delete(self, reviews: Iterable[SavedReview]) -> None:
        """With their history, and deleted runs' audits that have no verdict left. A doubt about the gold stays."""
        with self._database.write() as connection:
            for saved in reviews:
                connection.execute(f"DELETE FROM reviews WHERE {rows.IN_HISTORY}", {"number": saved.number})
                if saved.review.gold_looks_wrong:
                    doubt = Review(gold_looks_wrong=True, note=saved.review.note)
                    rows.insert_review(connection, replace(saved, review=doubt, answer=""))
            connection.execute(
                "DELETE FROM audit_plans WHERE run_id IN (SELECT id FROM deleted_runs EXCEPT SELECT id FROM runs "
                "EXCEPT SELECT run_id FROM reviews WHERE json_extract(review, '$.blind_score') IS NOT NULL)"
            )

    def _locked(self, connection: sqlite3.Connection, run: Run, run_id: str) -> Reviews:
        """As they are while no one else can write."""
        revision, current = self._current
        if revision != [tuple(connection.execute(_REVISION).fetchone())]:
            current = [rows.review_in(row) for row in connection.execute(rows.CURRENT)]
        known = self._matched.get(run)
        return known[2] if known and known[0] is current else match_reviews(current, run, run_id)


def _take_back(connection: sqlite3.Connection, saved: SavedReview) -> None:
    """Whoever imported this review must take what is left for the newer: the one before it, or else an empty one."""
    restored = connection.execute(
        "UPDATE reviews SET saved_at = :now WHERE number = "
        f"(SELECT max(number) FROM reviews WHERE number < :number AND {rows.IN_HISTORY})",
        {"now": rows.now(), "number": saved.number},
    ).rowcount
    connection.execute("DELETE FROM reviews WHERE number = ?", (saved.number,))
    if not restored:
        # Signed as in a file, so that it is no step to undo and hides no review that another run shares.
        reviewer, name = connection.execute("SELECT id, name FROM reviewer").fetchone()
        cleared = replace(saved, review=EMPTY, saved_at=rows.now(), reviewer=reviewer, reviewer_name=name)
        rows.insert_review(connection, cleared)


def _about(run: Run, run_id: str, key: QuestionKey) -> SavedReview:
    prediction = run.predictions.get(key)
    answer = (prediction.answer if prediction else None) or ""
    question = run.trajectories[key.trajectory].question[key.id]
    subject = subjects_of(run).of[key]
    return SavedReview(
        EMPTY, run_id, run.name, review_key(question, answer), subject, rows.now(), answer=shorten(answer, 300)
    )
