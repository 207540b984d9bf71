"""How much context a reader may be given."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Literal

from camebench_core.answers.item_lists import ItemLists
from camebench_core.model import Trajectory, estimate_tokens


@dataclass(frozen=True)
class Budget:
    size: int
    unit: Literal["tokens", "words"] = "tokens"

    @property
    def settings(self) -> dict[str, int | str]:
        return {"budget": self.size, **({"budget_unit": self.unit} if self.unit == "words" else {})}

    @staticmethod
    def recorded_in(settings: Mapping[str, object]) -> "Budget | None":
        size = settings.get("budget")
        if type(size) is not int or size < 1:
            return None
        return Budget(size, "words" if settings.get("budget_unit") == "words" else "tokens")

    def length(self, text: str) -> int:
        """In words or in characters, so that lengths can be added up."""
        return len(text.split() if self.unit == "words" else text)

    def allows(self, length: int) -> bool:
        return (length if self.unit == "words" else estimate_tokens(length)) <= self.size

    def cut(self, text: str) -> str:
        if self.unit == "words":
            return "".join(re.findall(r"\s*\S+", text)[: self.size])
        return text[: self.size * len(text) // (estimate_tokens(len(text)) + 1)]


PAPER_BUDGET = 4096
"""The paper says tokens, and its harness counts each word between spaces as one."""


def default_budget(trajectories: Iterable[Trajectory]) -> Budget | None:
    """Only CAME-Bench sets one."""
    questions = (question for trajectory in trajectories for question in trajectory.questions)
    is_came_bench = any(isinstance(question.rules, ItemLists) for question in questions)
    return Budget(PAPER_BUDGET, "words") if is_came_bench else None
