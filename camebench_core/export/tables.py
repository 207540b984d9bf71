"""Rows as CSV and JSONL, and the score table as text, Markdown and LaTeX. Data stays text in each."""

import csv
import html
import io
import json
import re
import textwrap
from collections.abc import Callable, Container, Iterable, Sequence
from functools import partial
from typing import Any

from markupsafe import Markup

from camebench_core.export.records import Json
from camebench_core.formats.question_types import ADVERSARIAL
from camebench_core.problems import printable
from camebench_core.results.evaluation import Evaluation, Result, measured, summarise
from camebench_core.results.facets import FACETS, grouped
from camebench_core.results.retrieval import retrieval_summary
from camebench_core.results.statistics import mean
from camebench_core.retrieval.measures import GOLD_SEEN
from camebench_core.text.words import fold, sentence_case

Table = list[list[str]]
"""The first row is the header, and the first column holds names. A row of one cell heads those below it."""
Places = Container[tuple[int, int]]
"""Of cells in a table, by row and column."""
_MOST_IN_A_COLUMN = 95
_LATEX = {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
}
_LATEX |= {
    "±": r"$\pm$",
    "≈": r"$\approx$",
    "−": "$-$",
    "“": "``",
    "”": "''",
    "†": r"\dag{}",
    "…": r"\dots{}",
    "★": r"$\star$",
    "µ": r"$\mu$",
    "κ": r"$\kappa$",
    '"': "''",
}
_LATEX |= {"|": r"\textbar{}", "–": "--", "[": "{[}", "*": "{*}"} | {
    character: f"\\{character}" for character in "&%$#_{}"
}


def figure(value: float | None, digits: int = 4) -> str:
    """What is unknown is a dash, never a zero."""
    return "–" if value is None else f"{value:.{digits}f}"


def signed(value: float, digits: int = 4) -> str:
    return f"{value:+.{digits}f}".replace("-", "−") if value else figure(0, digits)


def p_figure(p_value: float) -> str:
    return "< 0.001" if p_value < 0.001 else figure(p_value, 3)


def as_csv(rows: Sequence[Json], like: Json | None = None) -> str:
    """Safe to open in a spreadsheet: a text that could be taken for a formula gets an apostrophe before it.

    The columns are those of the first row, or of `like`, which gives even no rows a header.
    """
    output = io.StringIO()
    writer = csv.writer(output, quoting=csv.QUOTE_NONNUMERIC, lineterminator="\n")
    columns = [name for name in like or rows[0] if name != "matches"]
    writer.writerows([map(_cell, columns), *([_cell(row[name]) for name in columns] for row in rows)])
    return output.getvalue()


def _cell(value: Any) -> Any:
    if isinstance(value, list):
        value = "; ".join(part["message"] if isinstance(part, dict) else part for part in value)
    if isinstance(value, str) and (value[:1] in ("\t", "\r") or fold(value[:200]).lstrip()[:1] in ("=", "+", "-", "@")):
        return f"'{value}"
    return value


def as_jsonl(rows: Sequence[Json]) -> str:
    return "".join(json.dumps(row) + "\n" for row in rows)


def filled(columns: Iterable[tuple[str, Sequence[str]]]) -> Table:
    """From titles and cells. A column without a cell is left out, and an empty cell is a dash."""
    kept = [[title, *(cell or "–" for cell in cells)] for title, cells in columns if any(cells)]
    return [list(row) for row in zip(*kept, strict=True)]


def score_table(evaluation: Evaluation, facets: Sequence[str] = ("type", "domain", "scale")) -> Table:
    groups: list[tuple[str, Sequence[Result]]] = [("all", evaluation.results)]
    if evaluation.without_adversarial:
        groups.append(
            ("all but adversarial", [each for each in evaluation.results if each.question.type != ADVERSARIAL])
        )
    for facet in facets:
        if len(by_value := grouped(evaluation, facet)) > 1 or facet == "type":
            groups += [(FACETS[facet].name(value), results) for value, results in by_value.items()]
    rows = [summarise(results) for _, results in groups]
    itemised = evaluation.measure != "accuracy"

    def known(value: float | None) -> str:
        return "" if value is None else figure(value)

    return filled(
        [
            ("Questions", [name for name, _ in groups]),
            ("Graded", [f"{row.graded:,} of {row.questions:,}" for row in rows]),
            ("Errors", [f"{row.errors:,}" if evaluation.summary.errors else "" for row in rows]),
            ("P", [known(row.precision) * itemised for row in rows]),
            ("R", [known(row.recall) * itemised for row in rows]),
            ("Correct", [f"{row.correct:,}" if row.graded and not itemised else "" for row in rows]),
            (sentence_case(evaluation.measure), [known(row.f1) for row in rows]),
            ("95% interval", ["–".join(figure(end, 2) for end in row.interval or ()) for row in rows]),
            *((title, [write(results) for _, results in groups]) for title, write in _beside(evaluation).items()),
        ]
    )


def _beside(evaluation: Evaluation) -> dict[str, Callable[[Sequence[Result]], str]]:
    """The figures of retrieval that stand beside the score."""

    def column(value: Callable[[Result], float | None], sign: str = "") -> Callable[[Sequence[Result]], str]:
        return lambda results: (
            "" if (own := mean(map(value, results))) is None else sign + figure(own, 2 if sign else 4)
        )

    if evaluation.retrieval:
        return {
            sentence_case(each.name): column(
                partial(measured, each), "≈" * (evaluation.is_estimate and each is not GOLD_SEEN)
            )
            for each in retrieval_summary(evaluation).others
        }
    return {
        "Turn recall": column(lambda result: result.answer_turn_recall),
        "Supporting recall": column(
            lambda result: (
                result.supporting_turn_recall if result.evidence.turns and result.question.listed_gold else None
            )
        ),
        "Estimated turn recall": column(lambda result: result.estimated_recall, "≈"),
    }


def marked(name: str, mark: str) -> str:
    """No table may pass off a ceiling, or a run on other data, as a system's score."""
    return f"{name} ({mark})" if mark else name


def caption(evaluation: Evaluation, name: str = "") -> str:
    summary, name = evaluation.summary, name or marked(evaluation.run.name, evaluation.mark)
    how = " (estimated)" * evaluation.is_estimate if evaluation.retrieval else f" by the {evaluation.grader.label}"
    return f"{name}: {evaluation.measure}{how}, over {summary.graded:,} of {summary.questions:,} questions"


def as_text(table: Table) -> str:
    if not table:
        return ""
    widths = [max(len(row[index]) for row in table if len(row) == len(table[0])) for index in range(len(table[0]))]
    lines = (
        "\n" * (len(row) < len(widths))
        + "  ".join(cell.rjust(widths[index]) if index else cell.ljust(widths[0]) for index, cell in enumerate(row))
        for row in table
    )
    return "\n".join(map(str.rstrip, lines))


def escape_markdown(text: str) -> str:
    return re.sub(r"[\\`*_{}\[\]()<>#|$!~&@:]|(?<=www)\.", lambda hit: "\\" + hit[0], " ".join(text.split()))


def escape_latex(text: str) -> str:
    """Also separates the pairs of characters that TeX would join, such as two hyphens."""
    apart = re.split(r"(?<=[-`',!?])(?=[-`',])", " ".join(printable(text).replace("\ufffd", "?").split()))
    return "{}".join("".join(_LATEX.get(character, character) for character in part) for part in apart)


def _written(table: Table, escape: Callable[[str], str], bold: Places, stress: str) -> Table:
    return [
        [(stress if (down, across) in bold else "{}").format(escape(cell)) for across, cell in enumerate(row)]
        for down, row in enumerate(table)
    ]


def markdown_table(table: Table, bold: Places = ()) -> str:
    header, *rows = _written(table, escape_markdown, bold, "**{}**")
    rows = [row if len(row) == len(header) else [f"*{row[0]}*", *[""] * (len(header) - 1)] for row in rows]
    return "\n".join("| " + " | ".join(row) + " |" for row in (header, [":--", *["--:"] * (len(header) - 1)], *rows))


def html_table(table: Table) -> Markup:
    rows = []
    for number, row in enumerate(table):
        cell = "<th>{}</th>" if not number else "<td>{}</td>"
        if len(row) < len(table[0]):
            cell = f'<th colspan="{len(table[0])}" style="text-align:left;padding-top:1em">{{}}</th>'
        rows.append(f"<tr>{''.join(cell.format(html.escape(text)) for text in row)}</tr>")
    return Markup(f"<table>{''.join(rows)}</table>")


def latex_table(table: Table, caption: str, bold: Places = (), notes: str = "") -> str:
    """Needs the booktabs package. A wide table spans both columns of a page, and with graphicx shrinks to fit."""
    header = [_stacked(title, 10, "r" if across else "l") for across, title in enumerate(table[0])]
    rows = [
        " & ".join(row)
        if len(row) == len(header)
        else rf"\midrule \multicolumn{{{len(header)}}}{{l}}{{\emph{{{row[0]}}}}}"
        for row in _written(table, escape_latex, bold, r"\textbf{{{}}}")[1:]
    ]
    columns = zip(*(row for row in table if len(row) == len(header)), strict=True)
    letters = sum(2 + max(min(len(title), 10), *map(len, cells)) for title, *cells in columns)
    kind = "table*" if letters > _MOST_IN_A_COLUMN else "table"
    lines = [
        rf"\begin{{{kind}}}",
        r"\centering\small\setlength{\tabcolsep}{4pt}",
        rf"\caption{{{escape_latex(caption)}}}",
        r"\sbox0{%",
        rf"\begin{{tabular}}{{l{'r' * (len(header) - 1)}}}",
        r"\toprule",
        " & ".join(header) + r" \\",
        r"\midrule",
        *(row + r" \\" for row in rows),
        r"\bottomrule",
        r"\end{tabular}}",
        r"\ifdefined\resizebox\ifdim\wd0>\linewidth\sbox0{\resizebox{\linewidth}{!}{\usebox0}}\fi\fi\usebox0",
        notes and rf"\par\smallskip\parbox{{\linewidth}}{{\footnotesize {escape_latex(notes)}}}",
        rf"\end{{{kind}}}",
    ]
    return "".join(f"{line}\n" for line in lines if line)


def _stacked(title: str, width: int, side: str) -> str:
    """A long title takes several lines."""
    lines = list(map(escape_latex, textwrap.wrap(title, max(width, len(title) // 3 + 3), break_long_words=False)))
    return escape_latex(title) if len(title) <= 12 else rf"\shortstack[{side}]{{" + r"\\".join(lines) + "}"


def as_markdown(evaluation: Evaluation) -> str:
    return f"Scores of {escape_markdown(caption(evaluation))}\n\n{markdown_table(score_table(evaluation))}\n"


def as_latex(evaluation: Evaluation) -> str:
    return latex_table(score_table(evaluation), caption(evaluation))
