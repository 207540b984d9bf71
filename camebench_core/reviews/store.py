"""Saves reviews and audits in the workspace, and loads them. Each change adds a row, so that it can be undone."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from weakref import WeakKeyDictionary

import msgspec

from camebench_core.reviews.matching import Doubts, match_reviews, questions_of
from camebench_core.reviews.migration import questions_by_old_key
from camebench_core.reviews.review import EMPTY, NO_REVIEWS, AuditPlan, Review, Reviews, SavedReview
from camebench_core.reviews.subjects import Subject, review_key, subjects_of
from camebench_core.runs.run import QuestionKey, Run
from camebench_core.text.words import shorten
from camebench_core.workspace.database import Database, Store, WorkspaceError, as_json

_COLUMNS = ("review", "run_id", "run_name", "key", "subject", "saved_at", "reviewer", "reviewer_name", "answer")
_HISTORY = "reviewer, run_id, coalesce(json_extract(subject, '$.trajectory', '$.question', '$.answer'), key)"
"""The rows that share these are one review's history."""
_IN_HISTORY = f"({_HISTORY}) = (SELECT {_HISTORY} FROM reviews WHERE number = ?1)"
LATEST = f"""(
    SELECT *, iif(reviewer = '', '', saved_at) AS age, row_number() OVER (
        PARTITION BY {_HISTORY} ORDER BY iif(reviewer = '', '', saved_at) DESC, number DESC) AS place
    FROM reviews) WHERE place = 1 ORDER BY age, number"""
"""The last row of each history. An imported review is as old as its file says, whenever it was imported."""
_REVIEW, _SUBJECT = msgspec.json.Decoder(Review), msgspec.json.Decoder(Subject)


class ReviewStore(Store):
    def __init__(self, database: Database) -> None:
        super().__init__(database)
        self._current: tuple[object, Sequence[SavedReview]] = (None, ())
        self._matched: WeakKeyDictionary[Run, tuple[object, tuple[object, ...], Reviews]] = WeakKeyDictionary()

    def current(self) -> Sequence[SavedReview]:
        """The latest state of every review, the oldest first. An empty one stands for a review that was cleared."""
        revision = [tuple(row) for row in self.db.read("SELECT count(*), max(number), count(subject) FROM reviews")]
        if revision != (known := self._current)[0]:
            known = (revision, self.select(LATEST))
            if not self.db.in_transaction:  # which may yet be rolled back
                self._current = known
        return known[1]

    def of(self, run: Run, run_id: str = "") -> Reviews:
        self.convert_old(run, run_id)
        return self._match(run, run_id)

    def for_export(self, run: Run, run_id: str, warn: Callable[[str], None]) -> Reviews:
        """An export is still worth having where they can't be read."""
        try:
            return self.of(run, run_id)
        except WorkspaceError as error:
            warn(f"warning: the reviews of {run.name} are left out. {error}")
            return NO_REVIEWS

    def doubts(self) -> Doubts:
        return Doubts(self.current())

    def change(self, run: Run, run_id: str, key: QuestionKey, edit: Callable[[Review], Review]) -> None:
        """Saves an edit to the user's review as it is stored at this moment, so that another tab's changes stay."""
        with self.db.transaction():
            said = self._match(run, run_id).of(key)
            if (review := edit(said.mine)) == said.mine:
                return
            withdrawn = [
                self.insert(replace(doubt, review=replace(doubt.review, gold_looks_wrong=False), saved_at=now()))
                for doubt in said.doubts
                if not (review.gold_looks_wrong or doubt.reviewer or (doubt is said.own and doubt.run_id == run_id))
            ]
            if said.mine.gold_looks_wrong and not (said.own and said.own.review.gold_looks_wrong):
                # The doubt stays with the review that gives its reason.
                review = replace(review, gold_looks_wrong=False)
            number = self.insert(_about(run, run_id, key, review))
            for each in withdrawn:
                self.db.write("UPDATE reviews SET saved_with = ? WHERE number = ?", number, each)

    def undo(self, run: Run, run_id: str, key: QuestionKey, *, in_audit: bool = False) -> None:
        """Takes back the user's latest change to this answer's review. Outside an audit, its verdict stays."""
        with self.db.transaction():
            said = before = self._match(run, run_id).of(key)
            while said.own:
                for saved in self.select("reviews WHERE ? IN (number, saved_with)", said.own.number):
                    self._take_back(saved)
                said = self._match(run, run_id).of(key)
                if in_audit or said.mine.without_audit() != before.mine.without_audit():
                    break
            if not in_audit and said.mine.blind_score != before.mine.blind_score:
                review = replace(said.own.review if said.own else EMPTY, blind_score=before.mine.blind_score)
                self.insert(_about(run, run_id, key, review))

    def plan_audit(self, run: Run, run_id: str, plan: AuditPlan) -> None:
        self.insert_plan(replace(plan, run_id=run_id, run_name=run.name, saved_at=now()))

    def convert_old(self, run: Run, run_id: str) -> None:
        """Gives a subject to the reviews of format 1 that are about this run's answers."""
        found = [
            (saved, key)
            for saved in self.current()
            if saved.subject is None
            for key in questions_by_old_key(saved.key, run, is_own_run=saved.run_id == run_id)[:1]
        ]
        self._set_subjects(run, run_id, found)

    def tie_to_benchmark(self, run: Run, run_id: str) -> None:
        """For the run's reviews that were made without its benchmark."""
        found = [
            (saved, key)
            for saved in self.current()
            if saved.run_id == run_id and saved.subject and not saved.subject.joined
            for key in questions_of(saved, run, run_id)[:1]
            if (subject := subjects_of(run).of[key]).joined and subject.answer == saved.subject.answer
        ]
        self._set_subjects(run, run_id, found)

    def deleted_runs(self) -> set[str]:
        return {row["id"] for row in self.db.read("SELECT id FROM deleted_runs EXCEPT SELECT id FROM runs")}

    def delete(self, reviews: Iterable[SavedReview]) -> None:
        """With their history, and deleted runs' audits that have no verdict left. A doubt about the gold stays."""
        with self.db.transaction():
            for saved in reviews:
                self.db.write(f"DELETE FROM reviews WHERE {_IN_HISTORY}", saved.number)
                if saved.review.gold_looks_wrong:
                    self.insert(replace(saved, review=Review(gold_looks_wrong=True, note=saved.review.note), answer=""))
            self.db.write(
                "DELETE FROM audit_plans WHERE run_id IN (SELECT id FROM deleted_runs EXCEPT SELECT id FROM runs "
                "EXCEPT SELECT run_id FROM reviews WHERE json_extract(review, '$.blind_score') IS NOT NULL)"
            )

    def select(self, source: str, *values: object) -> list[SavedReview]:
        """`source` is what follows FROM."""
        rows = self.db.read(f"SELECT {', '.join(_COLUMNS)}, number FROM {source}", *values)
        return [
            SavedReview(_REVIEW.decode(review), run_id, run_name, key, subject and _SUBJECT.decode(subject), *rest)
            for review, run_id, run_name, key, subject, *rest in rows
        ]

    def insert(self, saved: SavedReview) -> int | None:
        """Returns the row's number."""
        row = {**vars(saved), "review": as_json(saved.review), "subject": saved.subject and as_json(saved.subject)}
        insert = f"INSERT INTO reviews ({', '.join(_COLUMNS)}) VALUES ({', '.join('?' * len(_COLUMNS))})"
        return self.db.write(insert, *(row[name] for name in _COLUMNS)).lastrowid

    def plans(self) -> list[AuditPlan]:
        rows = self.db.read("SELECT plan FROM audit_plans ORDER BY rowid")
        return [msgspec.json.decode(plan, type=AuditPlan) for (plan,) in rows]

    def insert_plan(self, plan: AuditPlan) -> None:
        self.db.write("REPLACE INTO audit_plans VALUES (?, ?, ?)", plan.reviewer, plan.run_id, as_json(plan))

    def own_reviewer(self) -> tuple[str, str]:
        """The id that tells this workspace's reviews from others' in a file, and the name that the user gave."""
        return next(((key, name) for key, name in self.db.read("SELECT id, name FROM reviewer")), ("", ""))

    def _match(self, run: Run, run_id: str) -> Reviews:
        current, plans, known = self.current(), self.plans(), self._matched.get(run)
        if known is None or known[0] is not current or known[1] != (run_id, plans):
            known = self._matched[run] = (current, (run_id, plans), match_reviews(current, run, run_id, plans))
        return known[2]

    def _take_back(self, saved: SavedReview) -> None:
        """Whoever imported this review must take what is left for the newer: the one before it, or an empty one."""
        before = f"SELECT max(number) FROM reviews WHERE number < ?1 AND {_IN_HISTORY}"
        restored = self.db.write(f"UPDATE reviews SET saved_at = ?2 WHERE number = ({before})", saved.number, now())
        self.db.write("DELETE FROM reviews WHERE number = ?", saved.number)
        if not restored.rowcount:
            # Signed as in a file, so that it is no step to undo and hides no review that another run shares.
            reviewer, name = self.own_reviewer()
            self.insert(replace(saved, review=EMPTY, saved_at=now(), reviewer=reviewer, reviewer_name=name))

    def _set_subjects(self, run: Run, run_id: str, found: Sequence[tuple[SavedReview, QuestionKey]]) -> None:
        """Records, for each review's whole history, that it is about this question of the run."""
        if not found:
            return
        changes = "subject = ?2, answer = ?3, run_name = iif(run_id = ?4, ?5, run_name)"
        with self.db.transaction():
            for saved, key in found:
                about = _about(run, run_id, key, saved.review)
                values = saved.number, as_json(about.subject), about.answer, run_id, run.name
                self.db.write(f"UPDATE reviews SET {changes} WHERE {_IN_HISTORY}", *values)
        self._current = (None, ())


def _about(run: Run, run_id: str, key: QuestionKey, review: Review) -> SavedReview:
    prediction = run.predictions.get(key)
    answer = (prediction.answer if prediction else None) or ""
    name = review_key(run.trajectories[key.trajectory].question[key.id], answer)
    return SavedReview(review, run_id, run.name, name, subjects_of(run).of[key], now(), answer=shorten(answer, 300))


def now() -> str:
    return f"{datetime.now(UTC):%Y-%m-%d %H:%M:%S.%f}"
