"""The questions of the loaded data, by whatever a run may call them."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

from camebench_core.model import Question, Trajectory
from camebench_core.text.words import fold

_NOT_A_LETTER = re.compile(r"[\W_]+")
_BEFORE_A_QUESTION = re.compile(r"\n|(?<=[:\])]) ")
_SHORTEST_CUT = 24


class LoadedQuestion(NamedTuple):
    trajectory: Trajectory
    question: Question


def letters(text: str) -> str:
    """Equal for texts that differ only in case, accents, spacing and punctuation."""
    return _NOT_A_LETTER.sub("", fold(text))


class QuestionIndex:
    def __init__(self, trajectories: Sequence[Trajectory] = ()) -> None:
        self.trajectories = {trajectory.id: trajectory for trajectory in trajectories}
        self._fits = [
            LoadedQuestion(trajectory, question) for trajectory in trajectories for question in trajectory.questions
        ]
        self._by_id: dict[str, list[LoadedQuestion]] = defaultdict(list)
        self._by_text: dict[str, list[LoadedQuestion]] = defaultdict(list)
        for fit in self._fits:
            self._by_id[fit.question.id].append(fit)
            self._by_text[fit.question.text].append(fit)

    @cached_property
    def _by_letters(self) -> dict[str, list[LoadedQuestion]]:
        found: dict[str, list[LoadedQuestion]] = defaultdict(list)
        for fit in self._fits:
            if key := letters(fit.question.text):
                found[key].append(fit)
        return found

    def with_id(self, question_id: str) -> list[LoadedQuestion]:
        return self._by_id.get(question_id, [])

    def with_text(self, text: str) -> list[LoadedQuestion]:
        """Also where a script cut the question short, or put a date before it or an instruction after it."""
        if not text or not self._fits:
            return []
        if fits := self._by_text.get(text) or self._by_letters.get(letters(text)):
            return fits
        if fits := self._cut_from(letters(text)):
            return fits
        end = text[-2000:]
        starts = [0, *(hit.end() for hit in _BEFORE_A_QUESTION.finditer(end))][-12:]
        parts = (part for start in starts for part in (end[start:], *re.findall(r"^[^?\n]+", end[start:])))
        return next(filter(None, (self._by_letters.get(letters(part)) for part in parts)), [])

    @cached_property
    def _in_order(self) -> list[str]:
        return sorted(self._by_letters)

    def _cut_from(self, start: str) -> list[LoadedQuestion]:
        at = bisect_left(self._in_order, start)
        longer = [each for each in self._in_order[at : at + 2] if each.startswith(start)]
        return self._by_letters[longer[0]] if len(longer) == 1 and len(start) >= _SHORTEST_CUT else []

    def asked(self, question_id: str, text: str) -> list[LoadedQuestion]:
        """The text counts before the id: a run may number its questions in its own way."""
        by_id = self.with_id(question_id)
        by_text = self.with_text(text)
        return by_id if by_id and (not by_text or any(fit.question.id == question_id for fit in by_text)) else by_text
