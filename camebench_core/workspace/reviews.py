"""Reviews, each with its history, and the audits that are under way."""

import sqlite3
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from weakref import WeakKeyDictionary

import msgspec

from camebench_core.reviews.doubts import Doubts
from camebench_core.reviews.review import (
    EMPTY,
    AuditPlan,
    Review,
    Reviews,
    SavedReview,
    match_reviews,
    not_covered,
    questions_of,
)
from camebench_core.reviews.subjects import Subject, review_key, subjects_of
from camebench_core.runs.run import QuestionKey, Run
from camebench_core.text.words import shorten
from camebench_core.workspace.database import Database

_COLUMNS = "review, run_id, run_name, key, subject, saved_at, reviewer, reviewer_name, answer"
_THREAD = "reviewer, run_id, coalesce(json_extract(subject, '$.trajectory', '$.question', '$.answer'), key)"
"""The reviews that share these are one review's history."""
_IN_HISTORY = f"({_THREAD}) = (SELECT {_THREAD} FROM reviews WHERE number = :number)"
_CURRENT = f"""
    SELECT {_COLUMNS}, number FROM (
        SELECT *, iif(reviewer = '', '', saved_at) AS age, row_number() OVER (
            PARTITION BY {_THREAD} ORDER BY iif(reviewer = '', '', saved_at) DESC, number DESC) AS place
        FROM reviews)
    WHERE place = 1 ORDER BY age, number"""
"""An imported review is as old as its file says, whenever it was imported."""
_REVISION = "SELECT count(*), max(number), count(subject) FROM reviews"
_REVIEW, _SUBJECT = msgspec.json.Decoder(Review), msgspec.json.Decoder(Subject)


class ReviewStore:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._current: tuple[object, Sequence[SavedReview]] = (None, ())
        self._matched: WeakKeyDictionary[Run, tuple[object, tuple[object, ...], Reviews]] = WeakKeyDictionary()

    def current(self) -> Sequence[SavedReview]:
        """The latest state of every review, the oldest first. An empty one stands for a review that was cleared."""
        revision = [tuple(row) for row in self._database.read(_REVISION)]
        if revision != (known := self._current)[0]:
            known = self._current = (revision, [_saved(row) for row in self._database.read(_CURRENT)])
        return known[1]

    def of(self, run: Run, run_id: str = "") -> Reviews:
        current, audit = self.current(), self._audit(run, run_id)
        known = self._matched.get(run)
        if known is None or known[0] is not current or known[1] != (run_id, audit):
            known = self._matched[run] = (current, (run_id, audit), match_reviews(current, run, run_id, audit))
        return known[2]

    def doubts(self) -> Doubts:
        return Doubts(self.current())

    def change(self, run: Run, run_id: str, key: QuestionKey, edit: Callable[[Review], Review]) -> None:
        """Edits the user's review as it is stored at this moment, so that another tab's changes stay."""
        with self._database.write() as connection:
            said = self._locked(connection, run, run_id).of(key)
            if (review := edit(said.mine)) == said.mine:
                return
            if said.own and said.own.subject is None:
                _settle(connection, said.own, _about(run, run_id, key))
            withdrawn = [
                _insert(
                    connection, replace(doubt, review=replace(doubt.review, gold_looks_wrong=False), saved_at=_now())
                )
                for doubt in said.doubts
                if not (review.gold_looks_wrong or doubt.reviewer or (doubt is said.own and doubt.run_id == run_id))
            ]
            if said.mine.gold_looks_wrong and not (said.own and said.own.review.gold_looks_wrong):
                review = replace(
                    review, gold_looks_wrong=False
                )  # the doubt stays with the review that gives its reason
            number = _insert(connection, replace(_about(run, run_id, key), review=review))
            connection.executemany(
                "UPDATE reviews SET saved_with = ? WHERE number = ?", ((number, each) for each in withdrawn)
            )

    def undo(self, run: Run, run_id: str, key: QuestionKey) -> None:
        """Takes back the user's latest change to this answer's review, if there is one."""
        with self._database.write() as connection:
            if own := self._locked(connection, run, run_id).of(key).own:
                step = f"SELECT {_COLUMNS}, number FROM reviews WHERE ? IN (number, saved_with)"
                for row in connection.execute(step, (own.number,)).fetchall():
                    _take_back(connection, _saved(row))

    def settle(self, run: Run, run_id: str) -> None:
        """Records what this run tells about reviews from release 1.0, and about those made without the benchmark."""
        learnt = [
            (saved, _about(run, run_id, keys[0]))
            for saved in self.current()
            if not saved.subject or (saved.run_id == run_id and not saved.subject.joined)
            if (keys := questions_of(saved, run, run_id)) and _tells_more(subjects_of(run).of[keys[0]], saved.subject)
        ]
        if learnt:
            with self._database.write() as connection:
                for saved, about in learnt:
                    _settle(connection, saved, about)
            self._current = (None, ())

    def plan_audit(self, run: Run, run_id: str, plan: AuditPlan) -> None:
        with self._database.write() as connection:
            connection.execute("REPLACE INTO audits VALUES (?, ?, ?, ?)", (run_id, run.name, plan.size, plan.seed))

    def reviewer(self) -> tuple[str, str]:
        """The id that tells this workspace's reviews from others' in a file, and the name that the user gave."""
        rows = self._database.read("SELECT id, name FROM reviewer")
        return (rows[0][0], rows[0][1]) if rows else ("", "")

    def name_reviewer(self, name: str) -> None:
        with self._database.write() as connection:
            connection.execute("UPDATE reviewer SET name = ?", (name,))

    def signed(self) -> list[SavedReview]:
        """The current reviews as they leave the workspace."""
        reviewer, name = self.reviewer()
        current = self.current()
        own = [replace(saved, reviewer=reviewer, reviewer_name=name) for saved in current if not saved.reviewer]
        return [*own, *not_covered((saved for saved in current if saved.reviewer), own)]

    def receive(self, reviews: Iterable[SavedReview]) -> list[SavedReview]:
        """Keeps those that are new beside the user's own, and returns them."""
        with self._database.write() as connection:
            (own_id,) = connection.execute("SELECT id FROM reviewer").fetchone()
            held = [_saved(row) for row in connection.execute(f"SELECT {_COLUMNS}, number FROM reviews")]
            known = set(map(_content, held))
            own = [replace(saved, reviewer=own_id) for saved in held if saved.reviewer in ("", own_id)]
            new = []
            for saved in not_covered(reviews, own):
                if (content := _content(saved)) not in known:
                    known.add(content)
                    new.append(saved)
                    _insert(connection, saved)
        return new

    def _locked(self, connection: sqlite3.Connection, run: Run, run_id: str) -> Reviews:
        """As they are while no one else can write."""
        revision, current = self._current
        if revision != [tuple(connection.execute(_REVISION).fetchone())]:
            current = [_saved(row) for row in connection.execute(_CURRENT)]
        known = self._matched.get(run)
        return known[2] if known and known[0] is current else match_reviews(current, run, run_id)

    def _audit(self, run: Run, run_id: str) -> AuditPlan | None:
        rows = self._database.read(
            "SELECT size, seed FROM audits WHERE run_id = ? OR run_name = ? ORDER BY run_id = ? DESC, rowid DESC",
            *(run_id, run.name, run_id),
        )
        return AuditPlan(*rows[0]) if rows else None


def forget_run(connection: sqlite3.Connection, run_id: str) -> None:
    """Deletes a run's reviews and its audit. Its doubts about the gold stay with their questions."""
    doubts = [saved for saved in map(_saved, connection.execute(_CURRENT)) if saved.review.gold_looks_wrong]
    for table in ("reviews", "audits"):
        connection.execute(f"DELETE FROM {table} WHERE run_id = ?", (run_id,))
    for saved in doubts:
        if saved.run_id == run_id:
            _insert(connection, replace(saved, review=Review(gold_looks_wrong=True, note=saved.review.note), answer=""))


def _take_back(connection: sqlite3.Connection, saved: SavedReview) -> None:
    """Whoever imported this review must take what is left for the newer: the one before it, or else an empty one."""
    restored = connection.execute(
        "UPDATE reviews SET saved_at = :now WHERE number = "
        f"(SELECT max(number) FROM reviews WHERE number < :number AND {_IN_HISTORY})",
        {"now": _now(), "number": saved.number},
    ).rowcount
    connection.execute("DELETE FROM reviews WHERE number = ?", (saved.number,))
    if not restored:
        # Signed as in a file, so that it is no step to undo and hides no review that another run shares.
        reviewer, name = connection.execute("SELECT id, name FROM reviewer").fetchone()
        _insert(connection, replace(saved, review=EMPTY, saved_at=_now(), reviewer=reviewer, reviewer_name=name))


def _about(run: Run, run_id: str, key: QuestionKey) -> SavedReview:
    prediction = run.predictions.get(key)
    answer = (prediction.answer if prediction else None) or ""
    question = run.trajectories[key.trajectory].question[key.id]
    subject = subjects_of(run).of[key]
    return SavedReview(
        EMPTY, run_id, run.name, review_key(question, answer), subject, _now(), answer=shorten(answer, 300)
    )


def _tells_more(found: Subject, known: Subject | None) -> bool:
    return known is None or (found.joined and found.answer == known.answer)


def _settle(connection: sqlite3.Connection, saved: SavedReview, about: SavedReview) -> None:
    """Gives a review's whole history the subject of `about`."""
    connection.execute(
        "UPDATE reviews SET subject = :subject, answer = :answer, "
        f"run_name = iif(run_id = :run_id, :run_name, run_name) WHERE {_IN_HISTORY}",
        {**vars(about), "subject": _json(about.subject), "number": saved.number},
    )


def _content(saved: SavedReview) -> tuple[object, ...]:
    """Without the subject, which changes when a review is settled."""
    return saved.run_id, saved.review, saved.key, saved.saved_at


def _insert(connection: sqlite3.Connection, saved: SavedReview) -> int | None:
    fields = {**vars(saved), "review": _json(saved.review), "subject": saved.subject and _json(saved.subject)}
    names = ", ".join(f":{name}" for name in _COLUMNS.split(", "))
    return connection.execute(f"INSERT INTO reviews ({_COLUMNS}) VALUES ({names})", fields).lastrowid


def _saved(row: sqlite3.Row) -> SavedReview:
    review, run_id, run_name, key, subject, *rest = row
    return SavedReview(_REVIEW.decode(review), run_id, run_name, key, subject and _SUBJECT.decode(subject), *rest)


def _json(value: object) -> str:
    return msgspec.json.encode(value).decode()


def _now() -> str:
    return f"{datetime.now(UTC):%Y-%m-%d %H:%M:%S.%f}"
