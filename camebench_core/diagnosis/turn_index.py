"""Which turns hold which terms, and how rare each term is."""

import math
from collections import defaultdict
from collections.abc import Iterable
from datetime import date
from functools import cache, lru_cache

import numpy as np
from numpy.typing import NDArray

from camebench_core.diagnosis.terms import terms
from camebench_core.model import Trajectory


class TurnIndex:
    def __init__(self, trajectory: Trajectory) -> None:
        turns = trajectory.turns
        self.names = terms(" ".join(trajectory.roles))
        """The speakers' names, which notes have and turns lack, and so say nothing about a match."""
        self.terms = [terms(turn.text) for turn in turns]
        self.rarest = math.log(1 + len(turns))
        """The weight of a term that one turn holds."""
        self.brevity = (1 + np.array([len(held) for held in self.terms]) / 50) ** -0.25
        """A long turn shares words with anything, so it counts for a little less."""
        self.spoken_by = {role: np.array([turn.role == role for turn in turns]) for role in trajectory.roles}
        self.on_day: dict[date, list[int]] = {}
        self._holding: dict[str, list[int]] = defaultdict(list)
        for position, turn in enumerate(turns):
            if turn.time:
                self.on_day.setdefault(turn.time.date(), []).append(position)
            for term in self.terms[position]:
                self._holding[term].append(position)
        self._entry = cache(self._look_up)

    def weight(self, held: Iterable[str]) -> float:
        return math.fsum(self._entry(term)[0] for term in held)

    def shared(self, sought: Iterable[str]) -> NDArray[np.float64]:
        """For each turn, the weight of the terms that it shares with these."""
        weights = np.zeros(len(self.terms))
        for weight, positions in map(self._entry, sorted(sought)):  # in one order, so that ties always break alike
            weights[positions] += weight
        return weights

    def _look_up(self, term: str) -> tuple[float, NDArray[np.intp]]:
        """A term that no turn holds is a rewording more often than news, so it weighs half."""
        positions = np.array(self._holding.get(term, ()), np.intp)
        return math.log(1 + len(self.terms) / len(positions)) if len(positions) else self.rarest / 2, positions


@lru_cache(maxsize=16)  # not kept by the trajectory: LongMemEval has 500, each asked about once
def turn_index(trajectory: Trajectory) -> TurnIndex:
    return TurnIndex(trajectory)
