"""Which questions every system fails, which only one gets, and which flip between repeats."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from camebench_core.experiments.rows import ScoreRow
from camebench_core.experiments.table import Experiment
from camebench_core.scoring import TIE

PATTERNS = {
    "all": "All questions",
    "unsolved": "Every system fails",
    "unique": "Only one gets",
    "flipping": "Flips between repeats",
}


@dataclass(frozen=True)
class Difficulty:
    questions: dict[str, list[int]]
    """For each of `PATTERNS`, its positions in the grid, the easiest first."""
    rows: Sequence[ScoreRow]
    right: NDArray[np.int64]
    """For each row and question, how many runs are fully right."""

    def solvers(self, question: int) -> list[tuple[ScoreRow, int]]:
        """The rows that get it and in how many runs; first those where it flips."""
        found = [pair for pair in zip(self.rows, self.right[:, question].tolist(), strict=True) if pair[1]]
        return sorted(found, key=lambda pair: pair[1] == len(pair[0].runs))


def difficulty_of(experiment: Experiment) -> Difficulty:
    """A marked row is no system, so it makes no pattern."""
    right = np.array([(row.run_scores >= 1 - TIE).sum(axis=0) for row in experiment.rows])
    is_system = np.array([not row.mark for row in experiment.rows])
    sizes = np.array([[len(row.runs)] for row in experiment.rows])
    solvers = (right[is_system] > 0).sum(axis=0)
    holds = {
        "all": solvers >= 0,
        "unsolved": (solvers == 0) & is_system.any(),
        "unique": (solvers == 1) & (is_system.sum() > 1),
        "flipping": ((right > 0) & (right < sizes))[is_system].any(axis=0),
    }
    order = np.argsort(-experiment.grid.scores.mean(axis=0), kind="stable")
    return Difficulty({name: order[mask[order]].tolist() for name, mask in holds.items()}, experiment.rows, right)
