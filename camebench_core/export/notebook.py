"""What a result shows of itself in a notebook or at a prompt."""

from collections.abc import Iterable
from typing import NamedTuple

from markupsafe import Markup

from camebench_core.export import tables
from camebench_core.problems import printable

_MOST_ROWS = 40


class Overview(NamedTuple):
    title: str
    table: tables.Table
    notes: Iterable[str] = ()

    def _shown(self) -> tuple[tables.Table, list[str]]:
        more = len(self.table) - 1 - _MOST_ROWS
        return self.table[: _MOST_ROWS + 1], [*[f"And {more:,} more rows."] * (more > 0), *filter(None, self.notes)]

    def as_text(self) -> str:
        table, notes = self._shown()
        return printable("\n".join(filter(None, (self.title, tables.as_text(table) if table else "", *notes))))

    def as_html(self) -> str:
        """The classes keep MathJax from reading a dollar sign."""
        table, notes = self._shown()
        frame = Markup('<div class="tex2jax_ignore mathjax_ignore"><p><b>{}</b></p>{}<p>{}</p></div>')
        return str(frame.format(self.title, tables.html_table(table), Markup("<br>").join(notes)))
