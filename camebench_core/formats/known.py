"""The questions of the loaded data, by whatever a run may call them."""

import re
from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

from camebench_core.model import Question, Trajectory
from camebench_core.text.words import fold

_NOT_A_LETTER = re.compile(r"[\W_]+")
_BEFORE_A_QUESTION = re.compile(r"\n|(?<=[:\])]) ")


class Fit(NamedTuple):
    trajectory: Trajectory
    question: Question


def letters(text: str) -> str:
    """Equal for texts that differ only in case, accents, spacing and punctuation."""
    return _NOT_A_LETTER.sub("", fold(text))


class Known:
    def __init__(self, trajectories: Sequence[Trajectory] = ()) -> None:
        self.trajectories = {trajectory.id: trajectory for trajectory in trajectories}
        self._fits = [Fit(trajectory, question) for trajectory in trajectories for question in trajectory.questions]
        self._by_id: dict[str, list[Fit]] = defaultdict(list)
        self._by_text: dict[str, list[Fit]] = defaultdict(list)
        for fit in self._fits:
            self._by_id[fit.question.id].append(fit)
            self._by_text[fit.question.text].append(fit)

    @cached_property
    def _by_letters(self) -> dict[str, list[Fit]]:
        found: dict[str, list[Fit]] = defaultdict(list)
        for fit in self._fits:
            if key := letters(fit.question.text):
                found[key].append(fit)
        return found

    def with_id(self, question_id: str) -> list[Fit]:
        return self._by_id.get(question_id, [])

    def with_text(self, text: str) -> list[Fit]:
        """Also where a script put a date or a label before the question, or an instruction after it."""
        if not text or not self._fits:
            return []
        if fits := self._by_text.get(text) or self._by_letters.get(letters(text)):
            return fits
        end = text[-2000:]
        starts = [0, *(hit.end() for hit in _BEFORE_A_QUESTION.finditer(end))][-12:]
        parts = (part for start in starts for part in (end[start:], *re.findall(r"^[^?\n]+", end[start:])))
        return next(filter(None, (self._by_letters.get(letters(part)) for part in parts)), [])

    def asked(self, question_id: str, text: str) -> list[Fit]:
        """The text counts before the id: a run may number its questions in its own way."""
        by_id = self.with_id(question_id)
        by_text = self.with_text(text)
        return by_id if by_id and (not by_text or any(fit.question.id == question_id for fit in by_text)) else by_text
