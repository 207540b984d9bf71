"""Which turns hold which terms, and how rare each term is."""

import math
from collections import defaultdict
from collections.abc import Iterable
from datetime import date
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from camebench_core.diagnosis.terms import terms
from camebench_core.model import Trajectory


class TurnIndex:
    def __init__(self, trajectory: Trajectory) -> None:
        turns = trajectory.turns
        self.names = terms(" ".join(trajectory.roles))
        """The speakers' names, which notes have and turns lack, and so say nothing about a match."""
        self.terms = [terms(turn.text) - self.names for turn in turns]
        holding: dict[str, list[int]] = defaultdict(list)
        for position, held in enumerate(self.terms):
            for term in held:
                holding[term].append(position)
        self._holding = {term: np.array(positions) for term, positions in holding.items()}
        self._weights = {term: math.log(1 + len(turns) / len(positions)) for term, positions in holding.items()}
        self.rarest = math.log(1 + len(turns))
        """The weight of a term that one turn holds."""
        self.brevity = np.array([(1 + self.weight(held) / (30 * self.rarest)) ** -0.25 for held in self.terms])
        """A long turn shares words with anything, so it counts for a little less."""
        self.spoken_by = {role: np.array([turn.role == role for turn in turns]) for role in trajectory.roles}
        self.on_day: dict[date, list[int]] = {}
        for position, turn in enumerate(turns):
            if turn.time:
                self.on_day.setdefault(turn.time.date(), []).append(position)

    def weight(self, held: Iterable[str]) -> float:
        """A term that no turn holds is a rewording more often than news, so it weighs half."""
        return sum(self._weights.get(term, self.rarest / 2) for term in held)

    def shared(self, sought: Iterable[str]) -> NDArray[np.float64]:
        """For each turn, the weight of the terms that it shares with these."""
        weights = np.zeros(len(self.terms))
        for term in sought:
            if term in self._holding:
                weights[self._holding[term]] += self._weights[term]
        return weights


@lru_cache(maxsize=16)  # not kept by the trajectory: LongMemEval has 500, each asked about once
def turn_index(trajectory: Trajectory) -> TurnIndex:
    return TurnIndex(trajectory)
