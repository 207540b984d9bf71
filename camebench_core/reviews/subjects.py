"""What a review is about, told without benchmark text, and how that is found again in a run that has changed.

Subjects are stored and exchanged, so the hashes here must never change.
"""

import re
from collections import defaultdict
from dataclasses import dataclass

from camebench_core.caching import derived
from camebench_core.files.sources import fingerprint
from camebench_core.model import Question, Trajectory
from camebench_core.runs.run import QuestionKey, Run


@dataclass(frozen=True)
class Subject:
    trajectory: str
    id: str
    question: str
    """Equal wherever it is certainly the same question."""
    text: str
    gold: str
    """Hashes of the wording, which outlast a run's join with its benchmark. Empty where it is not known."""
    answer: str
    joined: bool
    """Whether the question is the benchmark's, and not only as a run's own files describe it."""


def subject_of(trajectory: Trajectory, question: Question, answer: str | None = None, run_name: str = "") -> Subject:
    # Without its text, a question's id means something only within its own trajectory and run.
    is_evident = question.text or question.rules.ids_are_unique
    return Subject(
        _name(trajectory.id),
        _name(question.id),
        fingerprint((_identity(question), *(() if is_evident else (trajectory.id, run_name)))),
        _wording(question.text),
        _wording(question.gold or ""),
        fingerprint(((answer or "").strip(),)),
        bool(trajectory.turns),
    )


def review_key(question: Question, answer: str | None) -> str:
    """Names a review in a file. It is all that format 1 stored about the subject."""
    return fingerprint((_identity(question), answer or ""))


def _identity(question: Question) -> str:
    return question.id if question.rules.ids_are_unique else question.fingerprint


def _name(name: str) -> str:
    """A file without ids may have its questions named by their text."""
    return fingerprint((name,)) if " " in name else name


def _wording(text: str) -> str:
    return fingerprint(re.findall(r"\w+", text.casefold())) if text else ""


class RunSubjects:
    def __init__(self, run: Run) -> None:
        self.of: dict[QuestionKey, Subject] = {}
        self._by: dict[tuple[str, str], list[QuestionKey]] = defaultdict(list)
        for trajectory, question, prediction in run.questions():
            key, answer = QuestionKey(trajectory.id, question.id), prediction.answer if prediction else None
            subject = self.of[key] = subject_of(trajectory, question, answer, run.name)
            for field in ("question", "text", "id"):
                self._by[field, getattr(subject, field)].append(key)

    def like(self, sought: Subject, *, same_files: bool, same_name: bool) -> list[QuestionKey]:
        """The questions that it is about, whatever their answers are now. It was saved for these files, or others."""
        if certain := self._by.get(("question", sought.question)):
            return [key for key in certain if self.of[key].trajectory == sought.trajectory] or certain
        alike = {
            *self._by.get(("id", sought.id), ()),
            *(self._by.get(("text", sought.text), ()) if sought.text else ()),
        }
        likeness = {key: _likeness(sought, self.of[key], same_files, same_name) for key in alike}
        best = max(likeness.values(), default=())
        found = [key for key in alike if likeness[key] == best]
        return found if best and len(found) == 1 else []


def _likeness(sought: Subject, held: Subject, same_files: bool, same_name: bool) -> tuple[bool, ...]:
    """Empty unless they can be one question, described once by a run and once by its benchmark."""
    same_answer, same_id = sought.answer == held.answer, sought.id == held.id
    same_gold = bool(sought.gold) and sought.gold == held.gold
    same_text = bool(sought.text) and sought.text == held.text
    if same_files:
        possible = same_answer or same_text or sought.trajectory == held.trajectory
    elif (sought.joined and held.joined) or (sought.text and held.text and not same_text):
        possible = False
    else:
        possible = (same_gold and (same_text or same_name)) or (same_name and same_answer and not sought.joined)
    return (same_text, same_id, same_answer, sought.trajectory == held.trajectory, same_gold) if possible else ()


subjects_of = derived(RunSubjects)
