"""Reviews and audits as rows. Every change to a review adds a row, so that it can be undone."""

import sqlite3
from datetime import UTC, datetime

import msgspec

from camebench_core.reviews.review import AuditPlan, Review, SavedReview
from camebench_core.reviews.subjects import Subject

_COLUMNS = "review, run_id, run_name, key, subject, saved_at, reviewer, reviewer_name, answer"
_HISTORY = "reviewer, run_id, coalesce(json_extract(subject, '$.trajectory', '$.question', '$.answer'), key)"
"""The rows that share these are one review's history."""
ALL = f"SELECT {_COLUMNS}, number FROM reviews"
IN_HISTORY = f"({_HISTORY}) = (SELECT {_HISTORY} FROM reviews WHERE number = :number)"
CURRENT = f"""
    SELECT {_COLUMNS}, number FROM (
        SELECT *, iif(reviewer = '', '', saved_at) AS age, row_number() OVER (
            PARTITION BY {_HISTORY} ORDER BY iif(reviewer = '', '', saved_at) DESC, number DESC) AS place
        FROM reviews)
    WHERE place = 1 ORDER BY age, number"""
"""An imported review is as old as its file says, whenever it was imported."""
PLANS = "SELECT plan FROM audit_plans ORDER BY rowid"
_REVIEW, _SUBJECT = msgspec.json.Decoder(Review), msgspec.json.Decoder(Subject)


def review_in(row: sqlite3.Row) -> SavedReview:
    review, run_id, run_name, key, subject, *rest = row
    return SavedReview(_REVIEW.decode(review), run_id, run_name, key, subject and _SUBJECT.decode(subject), *rest)


def plan_in(row: sqlite3.Row) -> AuditPlan:
    return msgspec.json.decode(row["plan"], type=AuditPlan)


def insert_review(connection: sqlite3.Connection, saved: SavedReview) -> int | None:
    fields = {**vars(saved), "review": as_json(saved.review), "subject": saved.subject and as_json(saved.subject)}
    names = ", ".join(f":{name}" for name in _COLUMNS.split(", "))
    return connection.execute(f"INSERT INTO reviews ({_COLUMNS}) VALUES ({names})", fields).lastrowid


def insert_plan(connection: sqlite3.Connection, plan: AuditPlan) -> None:
    connection.execute("REPLACE INTO audit_plans VALUES (?, ?, ?)", (plan.reviewer, plan.run_id, as_json(plan)))


def as_json(value: object) -> str:
    return msgspec.json.encode(value).decode()


def now() -> str:
    return f"{datetime.now(UTC):%Y-%m-%d %H:%M:%S.%f}"
