"""Reviews to and from other workspaces, as JSONL: ids, hashes and the reviewers' own words, and no benchmark text."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Annotated, NamedTuple

import msgspec

from camebench_core.files.fields import as_id
from camebench_core.files.records import read_records
from camebench_core.multimap import multimap
from camebench_core.problems import InputError, Problem, counted
from camebench_core.reviews.review import EMPTY, AuditPlan, Review, SavedReview, merged
from camebench_core.reviews.store import LATEST, ReviewStore, now
from camebench_core.reviews.subjects import Subject
from camebench_core.text.words import shorten

_MARK, _VERSION = "camebench_reviews", 1
_Id = Annotated[str, msgspec.Meta(min_length=1)]


@dataclass(frozen=True)
class _Row:
    reviewer: _Id
    reviewer_name: str
    run_id: str
    run_name: str
    subject: Subject | None
    key: _Id
    saved_at: Annotated[str, msgspec.Meta(pattern=r"^\d{4}-\d\d-\d\d \d\d:\d\d:\d\d")]
    review: Review


class ReviewFile(NamedTuple):
    reviews: list[SavedReview]
    audits: list[AuditPlan]


def as_review_file(file: ReviewFile) -> bytes:
    """In a fixed order, so that a committed file changes only where a review did."""
    reviews = sorted(file.reviews, key=lambda saved: (saved.reviewer, saved.run_id, saved.key))
    rows = (msgspec.convert(saved, _Row, from_attributes=True) for saved in reviews)
    # An audit's line repeats the version, so that a reader that knows no audits skips it.
    plans = sorted(file.audits, key=lambda plan: (plan.reviewer, plan.run_id))
    audits = ({_MARK: _VERSION, "audit": plan} for plan in plans)
    return msgspec.json.Encoder().encode_lines([{_MARK: _VERSION}, *rows, *audits])


def read_review_file(name: str, content: bytes) -> ReviewFile:
    """All of the file, or a refusal. Several files may have been joined into one."""
    problems: list[Problem] = []
    records = list(read_records(name, content, problems))
    if not records or not {_MARK, "reviewer"} & set(records[0].value):
        raise InputError("is not a file of exported reviews", name, advice="Nothing was imported.")
    if fault := next((problem for problem in problems if problem.level != "info"), None):
        raise InputError("is damaged", name, fault.line, advice="Nothing was imported.")
    file = ReviewFile([], [])
    for record in records:
        line, value = record.line, record.value
        version = as_id(value.get(_MARK, _VERSION))
        if not re.fullmatch("[1-9][0-9]*", version):
            why = f"is damaged: its version is {shorten(version, 40)!r}, not a number from 1"
            raise InputError(why, name, line, advice="Nothing was imported.")
        if version != str(_VERSION):
            raise InputError("was written by a newer version", name, line, advice="Upgrade camebench.")
        try:
            if _MARK not in value:
                file.reviews.append(SavedReview(**vars(msgspec.json.decode(msgspec.json.encode(value), type=_Row))))
            elif "audit" in value:
                file.audits.append(plan := msgspec.json.decode(msgspec.json.encode(value["audit"]), type=AuditPlan))
                msgspec.convert(plan.reviewer, _Id)
        except (msgspec.ValidationError, UnicodeError) as error:
            raise InputError(f"is not a review ({error})", name, line, advice="Nothing was imported.") from error
    return file


def _not_covered(given: Iterable[SavedReview], held: Iterable[SavedReview]) -> list[SavedReview]:
    """Those of `given` for which `held` has neither the same review by that reviewer nor a later one."""
    versions = multimap((name, saved) for saved in held for name in _names_of(saved))
    return [
        saved
        for saved in given
        if not any(
            other.saved_at >= saved.saved_at or other.review == saved.review
            for name in _names_of(saved)
            for other in versions.get(name, ())
        )
    ]


def _names_of(saved: SavedReview) -> set[object]:
    """What two versions of a review share: the key, if one is from before it had a subject, or else the subject."""
    about = saved.subject and (saved.subject.trajectory, saved.subject.question, saved.subject.answer)
    return {(saved.reviewer, saved.run_id, name) for name in (saved.key, about) if name}


def import_summary(given: Iterable[SavedReview], new: Iterable[SavedReview]) -> str:
    held, added = (sum(saved.review != EMPTY for saved in reviews) for reviews in (given, new))
    return f"Imported {counted(added, 'review')}" + (f"; {held - added:,} already here." if held > added else ".")


class Reviewer(NamedTuple):
    id: str
    name: str
    reviews: int


class Reviewers:
    """Who reviewed: the user, and those whose reviews were imported."""

    def __init__(self, store: ReviewStore) -> None:
        self._store, self._db = store, store.db

    def own_name(self) -> str:
        return self._store.own_reviewer()[1]

    def rename(self, name: str) -> None:
        self._db.write("UPDATE reviewer SET name = ?", name)

    def imported(self) -> list[Reviewer]:
        theirs = [saved for saved in self._store.select(LATEST) if saved.reviewer and saved.review != EMPTY]
        names = {saved.reviewer: saved.by for saved in theirs}
        return [Reviewer(key, names[key], count) for key, count in Counter(each.reviewer for each in theirs).items()]

    def export(self) -> ReviewFile:
        """Everyone's current reviews and audits."""
        (key, name), current, plans = self._store.own_reviewer(), self._store.select(LATEST), self._store.plans()
        own = [replace(saved, reviewer=key, reviewer_name=name) for saved in current if not saved.reviewer]
        return ReviewFile(
            [*own, *_not_covered((saved for saved in current if saved.reviewer), own)],
            [plan if plan.reviewer else replace(plan, reviewer=key, reviewer_name=name) for plan in plans],
        )

    def lacking(self, file: ReviewFile) -> list[SavedReview]:
        """The file's reviews of which an export holds neither this version nor a later one."""
        key, claimed = self._store.own_reviewer()[0], self._claimed()
        given = (replace(saved, reviewer=key) if saved.reviewer in claimed else saved for saved in file.reviews)
        return _not_covered(given, self.export().reviews)

    def receive(self, file: ReviewFile, *, history: bool = True) -> list[SavedReview]:
        """Keeps what is new, and returns the new reviews. With `history`, one that was changed since is not new."""
        with self._db.transaction():
            key, claimed = self._store.own_reviewer()[0], self._claimed()
            held = self._store.select("reviews" if history else LATEST)
            own = [replace(saved, reviewer=key) for saved in held if saved.reviewer in ("", key)]
            fresh = [saved for saved in file.reviews if saved.reviewer not in claimed]
            mine = [replace(saved, reviewer=key) for saved in file.reviews if saved.reviewer in claimed]
            mine = sorted(_not_covered(mine, own), key=lambda saved: saved.saved_at)
            known, new = set(map(_content, held)), []
            for saved in (*_not_covered(fresh, own), *(replace(each, reviewer="", reviewer_name="") for each in mine)):
                if (content := _content(saved)) not in known:
                    known.add(content)
                    new.append(saved)
                    self._store.insert(saved)
            dates = {(plan.reviewer, plan.run_id): plan.saved_at for plan in self._store.plans()}
            for plan in sorted(file.audits, key=lambda plan: plan.saved_at):
                if plan.reviewer in (*claimed, key):
                    plan = replace(plan, reviewer="", reviewer_name="")
                if (plan.reviewer, plan.run_id) not in dates or plan.saved_at > dates[plan.reviewer, plan.run_id]:
                    self._store.insert_plan(plan)
        return new

    def remove(self, reviewer: str) -> None:
        with self._db.transaction():
            for table in ("reviews", "audit_plans"):
                self._db.write(f"DELETE FROM {table} WHERE reviewer = ? AND reviewer != ''", reviewer)

    def claim(self, reviewer: str) -> None:
        """Makes an imported reviewer's reviews and audits the user's own, also in files that are imported later."""
        with self._db.transaction():
            (key, name), current = self._store.own_reviewer(), self._store.select(LATEST)
            plans = [plan for plan in self._store.plans() if plan.reviewer == reviewer]
            own = {(saved.run_id, saved.key): saved for saved in current if not saved.reviewer}
            theirs = [saved for saved in current if saved.reviewer == reviewer]
            if theirs and not any(saved.reviewer in ("", key) for saved in current):
                # To those who hold their earlier files, the user is still the same reviewer.
                self._db.write("UPDATE reviewer SET id = ?, name = ?", reviewer, name or theirs[-1].reviewer_name)
            for place, saved in enumerate(theirs):
                if mine := own.get((saved.run_id, saved.key)):
                    earlier, later = sorted((mine, saved), key=lambda each: each.saved_at)
                    theirs[place] = replace(saved, review=merged(later.review, [earlier.review]), saved_at=now())
            self.remove(reviewer)
            self._db.write("INSERT OR IGNORE INTO claimed_reviewers VALUES (?)", reviewer)
            self.receive(ReviewFile(theirs, plans), history=False)

    def _claimed(self) -> set[str]:
        return {row["id"] for row in self._db.read("SELECT id FROM claimed_reviewers")}


def _content(saved: SavedReview) -> tuple[object, ...]:
    """Without the subject, which changes when the run's benchmark is opened."""
    return saved.run_id, saved.review, saved.key, saved.saved_at
