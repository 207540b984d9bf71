"""Long lists, a page at a time."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

from pages.state import url

Row = TypeVar("Row")


@dataclass(frozen=True)
class Paged(Generic[Row]):
    rows: Sequence[Row]
    first: int
    total: int
    previous: str | None
    next: str | None

    def around(self, selected: int) -> tuple[int, int]:
        """Where the keys for up and down lead: beside the selected row, or into this page if that row is on another."""
        if self.first <= selected < self.first + len(self.rows):
            return selected - 1, selected + 1
        return self.first - 1, self.first


def paged(rows: Sequence[Row], size: int, selected: int | None = None) -> Paged[Row]:
    """The page that the URL names, else the one that holds the selected row."""
    given = url.get("page")
    last = max(0, len(rows) - 1) // size
    number = min(last, max(0, int(given) - 1)) if given.isdecimal() and len(given) < 9 else (selected or 0) // size
    here = url.links().here
    return Paged(
        rows[number * size : (number + 1) * size],
        number * size,
        len(rows),
        here(page=number) if number else None,
        here(page=number + 2) if number < last else None,
    )
