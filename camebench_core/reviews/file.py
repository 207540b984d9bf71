"""Reviews as JSONL: ids, hashes and the reviewers' own words, and no benchmark text."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Annotated

import msgspec

from camebench_core.files.fields import as_id
from camebench_core.files.records import read_records
from camebench_core.problems import InputError, Problem, counted
from camebench_core.reviews.review import EMPTY, Review, SavedReview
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


def as_review_file(reviews: Iterable[SavedReview]) -> bytes:
    """In a fixed order, so that a committed file changes only where a review did."""
    ordered = sorted(reviews, key=lambda saved: (saved.reviewer, saved.run_id, saved.key))
    rows = (msgspec.convert(saved, _Row, from_attributes=True) for saved in ordered)
    return msgspec.json.Encoder().encode_lines([{_MARK: _VERSION}, *rows])


def read_review_file(name: str, content: bytes) -> list[SavedReview]:
    """All of the file's reviews, or a refusal. Several files may have been joined into one."""
    problems: list[Problem] = []
    records = list(read_records(name, content, problems))
    if not records or not {_MARK, "reviewer"} & set(records[0].value):
        raise InputError("is not a file of exported reviews", name, advice="Nothing was imported.")
    if fault := next((problem for problem in problems if problem.level != "info"), None):
        raise InputError("is damaged", name, fault.line, advice="Nothing was imported.")
    reviews = []
    for record in records:
        line, value = record.line, record.value
        version = as_id(value.get(_MARK, _VERSION))
        if not re.fullmatch("[1-9][0-9]*", version):
            why = f"is damaged: its version is {shorten(version, 40)!r}, not a number from 1"
            raise InputError(why, name, line, advice="Nothing was imported.")
        if version != str(_VERSION):
            raise InputError("was written by a newer version", name, line, advice="Upgrade camebench.")
        if _MARK not in value:
            try:
                reviews.append(SavedReview(**vars(msgspec.json.decode(msgspec.json.encode(value), type=_Row))))
            except (msgspec.ValidationError, UnicodeError) as error:
                raise InputError(f"is not a review ({error})", name, line, advice="Nothing was imported.") from error
    return reviews


def import_summary(given: Iterable[SavedReview], new: Iterable[SavedReview]) -> str:
    held, added = (sum(saved.review != EMPTY for saved in reviews) for reviews in (given, new))
    return f"Imported {counted(added, 'review')}" + (f"; {held - added:,} already here." if held > added else ".")
