"""Reviews as JSONL: ids, hashes and the reviewers' own words, and no benchmark text."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Annotated, NamedTuple

import msgspec

from camebench_core.files.fields import as_id
from camebench_core.files.records import read_records
from camebench_core.problems import InputError, Problem, counted
from camebench_core.reviews.review import EMPTY, AuditPlan, Review, SavedReview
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


def not_covered(given: Iterable[SavedReview], held: Iterable[SavedReview]) -> list[SavedReview]:
    """Those of `given` for which `held` has neither the same review by that reviewer nor a later one."""
    versions: dict[object, list[SavedReview]] = defaultdict(list)
    for saved in held:
        for name in _names_of(saved):
            versions[name].append(saved)
    return [
        saved
        for saved in given
        if not any(
            other.saved_at >= saved.saved_at or other.review == saved.review
            for name in _names_of(saved)
            for other in versions[name]
        )
    ]


def _names_of(saved: SavedReview) -> set[object]:
    """What two versions of a review share: the key, if one is from before it had a subject, or else the subject."""
    about = saved.subject and (saved.subject.trajectory, saved.subject.question, saved.subject.answer)
    return {(saved.reviewer, saved.run_id, name) for name in (saved.key, about) if name}


def import_summary(given: Iterable[SavedReview], new: Iterable[SavedReview]) -> str:
    held, added = (sum(saved.review != EMPTY for saved in reviews) for reviews in (given, new))
    return f"Imported {counted(added, 'review')}" + (f"; {held - added:,} already here." if held > added else ".")
