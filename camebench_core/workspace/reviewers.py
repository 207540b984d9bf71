"""Who reviewed: the user's name, and reviews on their way to and from other workspaces."""

import sqlite3
from collections import Counter
from dataclasses import replace
from typing import NamedTuple

from camebench_core.reviews.file import ReviewFile, not_covered
from camebench_core.reviews.review import EMPTY, SavedReview, merged
from camebench_core.workspace import review_rows as rows
from camebench_core.workspace.database import Database

_OWN, _CLAIMED = "SELECT id, name FROM reviewer", "SELECT id FROM claimed_reviewers"


class Reviewer(NamedTuple):
    id: str
    name: str
    reviews: int


class ReviewerStore:
    def __init__(self, database: Database) -> None:
        self._database = database

    def own(self) -> tuple[str, str]:
        """The id that tells this workspace's reviews from others' in a file, and the name that the user gave."""
        return next(((row["id"], row["name"]) for row in self._database.read(_OWN)), ("", ""))

    def rename(self, name: str) -> None:
        self._database.execute("UPDATE reviewer SET name = ?", (name,))

    def imported(self) -> list[Reviewer]:
        theirs = [saved for saved in self._current() if saved.reviewer and saved.review != EMPTY]
        names = {saved.reviewer: saved.by for saved in theirs}
        return [Reviewer(key, names[key], count) for key, count in Counter(each.reviewer for each in theirs).items()]

    def export(self) -> ReviewFile:
        """Everyone's current reviews and audits."""
        (key, name), current = self.own(), self._current()
        own = [replace(saved, reviewer=key, reviewer_name=name) for saved in current if not saved.reviewer]
        plans = map(rows.plan_in, self._database.read(rows.PLANS))
        return ReviewFile(
            [*own, *not_covered((saved for saved in current if saved.reviewer), own)],
            [plan if plan.reviewer else replace(plan, reviewer=key, reviewer_name=name) for plan in plans],
        )

    def lacking(self, file: ReviewFile) -> list[SavedReview]:
        """The file's reviews of which an export holds neither this version nor a later one."""
        key, claimed = self.own()[0], {row["id"] for row in self._database.read(_CLAIMED)}
        given = (replace(saved, reviewer=key) if saved.reviewer in claimed else saved for saved in file.reviews)
        return not_covered(given, self.export().reviews)

    def receive(self, file: ReviewFile) -> list[SavedReview]:
        """Keeps what is new, and returns the new reviews."""
        with self._database.write() as connection:
            return _receive(connection, file)

    def remove(self, reviewer: str) -> None:
        with self._database.write() as connection:
            _remove(connection, reviewer)

    def claim(self, reviewer: str) -> None:
        """Makes an imported reviewer's reviews and audits the user's own, also in files that are imported later."""
        with self._database.write() as connection:
            current = [rows.review_in(row) for row in connection.execute(rows.CURRENT)]
            plans = [plan for plan in map(rows.plan_in, connection.execute(rows.PLANS)) if plan.reviewer == reviewer]
            own = {(saved.run_id, saved.key): saved for saved in current if not saved.reviewer}
            theirs = [saved for saved in current if saved.reviewer == reviewer]
            key, name = connection.execute(_OWN).fetchone()
            if theirs and not any(saved.reviewer in ("", key) for saved in current):
                # To those who hold their earlier files, the user is still the same reviewer.
                connection.execute("UPDATE reviewer SET id = ?, name = ?", (reviewer, name or theirs[-1].reviewer_name))
            for place, saved in enumerate(theirs):
                if mine := own.get((saved.run_id, saved.key)):
                    earlier, later = sorted((mine, saved), key=lambda each: each.saved_at)
                    theirs[place] = replace(saved, review=merged(later.review, [earlier.review]), saved_at=rows.now())
            _remove(connection, reviewer)
            connection.execute("INSERT OR IGNORE INTO claimed_reviewers VALUES (?)", (reviewer,))
            _receive(connection, ReviewFile(theirs, plans), history=False)

    def _current(self) -> list[SavedReview]:
        return [rows.review_in(row) for row in self._database.read(rows.CURRENT)]


def _remove(connection: sqlite3.Connection, reviewer: str) -> None:
    for table in ("reviews", "audit_plans"):
        connection.execute(f"DELETE FROM {table} WHERE reviewer = ? AND reviewer != ''", (reviewer,))


def _receive(connection: sqlite3.Connection, file: ReviewFile, *, history: bool = True) -> list[SavedReview]:
    """With `history`, a review that the user once had and has changed since is not new."""
    key, claimed = connection.execute(_OWN).fetchone()["id"], {row["id"] for row in connection.execute(_CLAIMED)}
    held = [rows.review_in(row) for row in connection.execute(rows.ALL if history else rows.CURRENT)]
    own = [replace(saved, reviewer=key) for saved in held if saved.reviewer in ("", key)]
    fresh = [saved for saved in file.reviews if saved.reviewer not in claimed]
    mine = [replace(saved, reviewer=key) for saved in file.reviews if saved.reviewer in claimed]
    mine = sorted(not_covered(mine, own), key=lambda saved: saved.saved_at)
    known, new = set(map(_content, held)), []
    for saved in (*not_covered(fresh, own), *(replace(saved, reviewer="", reviewer_name="") for saved in mine)):
        if (content := _content(saved)) not in known:
            known.add(content)
            new.append(saved)
            rows.insert_review(connection, saved)
    dates = {(plan.reviewer, plan.run_id): plan.saved_at for plan in map(rows.plan_in, connection.execute(rows.PLANS))}
    for plan in sorted(file.audits, key=lambda plan: plan.saved_at):
        if plan.reviewer in (*claimed, key):
            plan = replace(plan, reviewer="", reviewer_name="")
        if (plan.reviewer, plan.run_id) not in dates or plan.saved_at > dates[plan.reviewer, plan.run_id]:
            rows.insert_plan(connection, plan)
    return new


def _content(saved: SavedReview) -> tuple[object, ...]:
    """Without the subject, which changes when the run's benchmark is opened."""
    return saved.run_id, saved.review, saved.key, saved.saved_at
