"""Which turns hold which terms, and how rare each term is."""

import math
from collections.abc import Collection, Iterable, Mapping
from functools import cache, cached_property, lru_cache

import numpy as np
from numpy.typing import NDArray

from camebench_core.diagnosis.terms import has_term, terms
from camebench_core.model import Trajectory
from camebench_core.multimap import multimap
from camebench_core.text.words import fold

_MOST_SCANS = 40


class TurnIndex:
    """Its first terms are found by scanning the text: to trace one answer, reading a long history whole is a waste."""

    def __init__(self, trajectory: Trajectory) -> None:
        self._turns = turns = trajectory.turns
        self.names = terms(" ".join(trajectory.roles))
        """The speakers' names, which notes have and turns lack, and so say nothing about a match."""
        self.rarest = math.log(1 + len(turns))
        """The weight of a term that one turn holds."""
        self.length_weight = (1 + np.array([len(turn.utf8) for turn in turns]) / 500) ** -0.25
        """A long turn shares words with anything, so it counts for a little less."""
        self.spoken_by = {role: np.array([turn.role == role for turn in turns]) for role in trajectory.roles}
        self.on_day = multimap((turn.time.date(), position) for position, turn in enumerate(turns) if turn.time)
        self._entry = cache(self._look_up)

    def terms_at(self, position: int) -> frozenset[str]:
        return terms(self._turns[position].text)

    def holding_all(self, sought: Collection[str]) -> list[int]:
        return sorted(set.intersection(*(set(self._entry(term)[1].tolist()) for term in sought))) if sought else []

    def weight(self, held: Iterable[str]) -> float:
        return math.fsum(self._entry(term)[0] for term in held)

    def shared(self, sought: Iterable[str]) -> NDArray[np.float64]:
        """For each turn, the weight of the terms that it shares with these."""
        weights = np.zeros(len(self._turns))
        for weight, positions in map(self._entry, sorted(sought)):  # in one order, so that ties always break alike
            weights[positions] += weight
        return weights

    def _look_up(self, term: str) -> tuple[float, NDArray[np.intp]]:
        """A term that no turn holds is a rewording more often than news, so it weighs half."""
        if self._entry.cache_info().currsize < _MOST_SCANS:
            found = [position for position, text in enumerate(self._folded) if has_term(text, term)]
        else:
            found = self._holding.get(term, [])
        return math.log(1 + len(self._turns) / len(found)) if found else self.rarest / 2, np.array(found, np.intp)

    @cached_property
    def _folded(self) -> list[str]:
        return [fold(turn.text) for turn in self._turns]

    @cached_property
    def _holding(self) -> Mapping[str, list[int]]:
        return multimap((term, position) for position in range(len(self._turns)) for term in self.terms_at(position))


@lru_cache(maxsize=16)  # not kept by the trajectory: LongMemEval has 500, each asked about once
def turn_index(trajectory: Trajectory) -> TurnIndex:
    return TurnIndex(trajectory)
