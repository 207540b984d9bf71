"""An experiment's table in each form. The page shows these same cells."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from camebench_core.experiments import published
from camebench_core.experiments.rows import ScoreRow
from camebench_core.experiments.run_scores import BREAKDOWNS, FAULTS
from camebench_core.experiments.table import Column, Experiment
from camebench_core.export import tables
from camebench_core.export.records import Json, problem_records
from camebench_core.export.tables import Table, figure, marked, p_figure, signed
from camebench_core.problems import Problem, some_of
from camebench_core.results.cost import duration
from camebench_core.results.facets import FACETS
from camebench_core.runs.run import SAW_EVIDENCE
from camebench_core.text.words import sentence_case

MARKS = {"best": "★", "near": "†", "": ""}
PUBLISHED = f"Published (reader {published.READER}, judge {published.JUDGE})"


class Cells(NamedTuple):
    """One row's figures as text, by their columns' titles. What a row doesn't have is empty."""

    score: str
    sd: str
    interval: str
    others: dict[str, str]
    """The figures that qualify the score."""
    by: list[str]
    costs: dict[str, str]
    gap: dict[str, str]


def cells_of(experiment: Experiment, row: ScoreRow) -> Cells:
    cost, gap, beside = row.cost, experiment.gaps.get(row), experiment.grid.beside
    digits, in_columns, of_ends = (4, 3, 2) if experiment.digits is None else [experiment.digits] * 3
    scores = {by: experiment.breakdown(row, by) for by in {column.by for column in experiment.columns}}

    def known(value: float | None, sign: str = "") -> str:
        return "" if value is None else sign + figure(value, digits)

    difference = (
        signed(gap.difference, digits) + "*" * gap.is_clear if gap else "baseline" * (row is experiment.baseline)
    )
    return Cells(
        score=known(row.f1, "≈" * row.is_estimate),
        sd=known(row.sd, "± "),
        interval="–".join(figure(end, of_ends) for end in row.interval),
        others={
            sentence_case(beside[0].name) if beside else "": known(row.beside, "≈" * row.is_estimate),
            "Without doubted": known(experiment.without_doubted(row)),
            "Without adversarial": known(experiment.without_adversarial(row)),
            "Errors": f"{row.errors:,}" * any(experiment.grid.errors),
        },
        by=[
            figure(sum(scores[by][value] for value in values) if values[0] in scores[by] else None, in_columns)
            for by, values in experiment.columns
        ],
        costs={
            "Tokens": cost.tokens_written,
            "Reader tokens": "" if cost.reader_tokens is None else f"{cost.reader_tokens:,.0f}",
            "Latency": cost.latency_written,
            "Ingestion": duration(cost.ingestion),
        },
        gap={
            "Difference": difference,
            "p": p_figure(gap.p_value) if gap else "",
        },
    )


def published_cells(experiment: Experiment) -> dict[str, list[str]]:
    """For each published system, its figure in each of the columns. No digit is added to those reported."""
    digits = 3 if experiment.digits is None else min(3, experiment.digits)
    return {
        f"{each.name} ({each.kind})": [
            figure(each.by_scale.get(values[0]), digits) if by == "scale" else "" for by, values in experiment.columns
        ]
        for each in experiment.published
    }


def column_name(column: Column) -> str:
    name = FACETS[BREAKDOWNS[column.by]].name(column.values[0]) if len(column.values) == 1 else "other causes"
    return f"Lost: {name[0].lower()}{name[1:]}" if column.by in FAULTS else name


def legend(experiment: Experiment) -> str:
    """Of the marks that are used."""
    standings = set(experiment.standings.values())
    meanings = {
        "★ best": "best" in standings,
        "† can't be told from the best": "near" in standings,
        "* differs from the baseline beyond chance": any(gap.is_clear for gap in experiment.gaps.values()),
        "errors are failed generations, which score 0": any(experiment.grid.errors),
        "≈ estimated": any(row.cost.estimated or row.is_estimate for row in experiment.rows),
        f"the “Lost” columns divide the {experiment.grid.measure} that a row lacks by {experiment.by}": experiment.by
        in FAULTS,
        "published figures are macro F1 as CAME-Bench's authors report it, and are in no test": experiment.published,
    }
    used = "; ".join(meaning for meaning, is_used in meanings.items() if is_used)
    return used and f"{sentence_case(used)}."


def experiment_table(experiment: Experiment) -> Table:
    rows, measure = experiment.rows, experiment.grid.measure
    cells = [cells_of(experiment, row) for row in rows]
    columns = [
        ("Run", [f"{marked(row.name, row.mark)} {MARKS[experiment.standings[row]]}".strip() for row in rows]),
        ("Runs", [str(len(row.runs)) * experiment.has_repeats for row in rows]),
        (sentence_case(measure), [f"{each.score} {each.sd}".strip() for each in cells]),
        ("95% interval", [each.interval for each in cells]),
        *((title, [each.others[title] for each in cells]) for title in cells[0].others),
        *((column_name(column), [each.by[at] for each in cells]) for at, column in enumerate(experiment.columns)),
    ]
    costs = [(title, [(each.costs | each.gap)[title] for each in cells]) for title in cells[0].costs | cells[0].gap]
    table = tables.filled([*columns, *costs])
    if experiment.published:
        after = sum(any(own) for _, own in costs)
        before = len(table[0]) - after - len(experiment.columns) - 1
        table.append([PUBLISHED])
        table += [[name, *[""] * before, *own, *[""] * after] for name, own in published_cells(experiment).items()]
    return table


def _caption(experiment: Experiment) -> str:
    return f"{sentence_case(experiment.grid.caption)}."


def footnotes_of(experiment: Experiment) -> list[str]:
    said = (legend(experiment), experiment.method, experiment.grid.ungraded_note, experiment.doubt_note)
    return [footnote for footnote in said if footnote]


def _best_scores(experiment: Experiment) -> tables.Places:
    column = 2 if experiment.has_repeats else 1
    return [(down, column) for down, row in enumerate(experiment.rows, 1) if experiment.standings[row] == "best"]


def as_text(experiment: Experiment) -> str:
    sentences = "\n".join(filter(None, (experiment.verdict, experiment.cost_note, *footnotes_of(experiment))))
    return "\n\n".join([_caption(experiment), tables.as_text(experiment_table(experiment)), sentences, ""])[:-1]


def as_markdown(experiment: Experiment) -> str:
    table = tables.markdown_table(experiment_table(experiment), _best_scores(experiment))
    caption, *footnotes = map(
        tables.escape_markdown,
        (_caption(experiment), " ".join(footnotes_of(experiment)), *experiment.warnings),
    )
    return "\n\n".join([caption, table, *footnotes]) + "\n"


def as_latex(experiment: Experiment) -> str:
    notes = " ".join([*footnotes_of(experiment), *experiment.warnings])
    return tables.latex_table(experiment_table(experiment), _caption(experiment), _best_scores(experiment), notes)


def as_csv(experiment: Experiment) -> str:
    return tables.as_csv(flat_rows(experiment))


def flat_rows(experiment: Experiment) -> list[Json]:
    """The figures are not rounded, and each row says how it was graded."""
    grid = experiment.grid
    settings = dict.fromkeys(name for row in experiment.rows for name in row.settings)
    values = [value for column in experiment.columns if column.by == experiment.by for value in column.values]
    rows = []
    for row in experiment.rows:
        gap, usual, parts = experiment.gaps.get(row), experiment.without_adversarial(row), experiment.breakdown(row)
        figures = {
            "runs": len(row.runs),
            "f1": row.f1,
            "sd": row.sd,
            "interval_low": row.interval[0],
            "interval_high": row.interval[1],
            **({"f1_undoubted": experiment.without_doubted(row)} if experiment.doubt_note else {}),
            **{f"{experiment.by}:{value}": parts.get(value) for value in values},
            **(_by_scale(experiment.breakdown(row, "scale")) if experiment.published else {}),
            **({"f1_without_adversarial": usual} if usual is not None else {}),
            **({grid.beside[0].id: row.beside} if grid.beside else {}),
            "errors": row.errors,
            "context_tokens": row.cost.context_tokens,
            "tokens_estimated": None if row.cost.context_tokens is None else row.cost.estimated,
            "over_budget": row.cost.over_budget if row.cost.measured else None,
            "latency": row.cost.latency,
            "reader_tokens": row.cost.reader_tokens,
            "ingestion_seconds": row.cost.ingestion,
            "difference": gap and gap.difference,
            "p_value": gap and gap.p_value,
            "differs_from_baseline": gap and gap.is_clear,
            "standing": experiment.standings[row],
            "saw_evidence": row.mark == SAW_EVIDENCE,
            "mark": row.mark,
            "estimated": row.is_estimate,
            "questions": len(grid.questions),
            "grader": grid.grader_name,
            "measure": grid.measure,
        }
        own = {f"setting:{name}" if name in ("name", *figures) else name: row.settings.get(name) for name in settings}
        rows.append({"name": row.name, **own, **figures})
    for each in experiment.published:
        source = {"mark": "published", "grader": f"{published.JUDGE}, on {published.READER}'s answers", "measure": "F1"}
        rows.append(dict.fromkeys(rows[0]) | {"name": each.name} | source | _by_scale(each.by_scale))
    return rows


def _by_scale(scores: Mapping[str, float]) -> Json:
    return {f"scale:{scale}": scores.get(scale) for scale in published.QUESTIONS}


def experiment_record(experiment: Experiment, problems: Iterable[Problem]) -> Json:
    """What the rows' keys can't say is among the problems."""
    rows = experiment.rows
    notes = {
        "Saw the evidence, so these are ceilings and never best": [
            row.name for row in rows if row.mark == SAW_EVIDENCE
        ],
        "The figure is an estimate, from notes without turn ids, for": [row.name for row in rows if row.is_estimate],
        "Context tokens are estimated for": [row.name for row in rows if row.cost.estimated],
    }
    said = [Problem("warning", None, None, each) for each in experiment.warnings]
    said += [
        Problem("info", None, None, f"{note}: {some_of(names, len(names))}.") for note, names in notes.items() if names
    ]
    source = {"reader": published.READER, "judge": published.JUDGE}
    reported = [{"name": each.name, "kind": each.kind, **source, "by": each.by_scale} for each in experiment.published]
    return {
        "grader": experiment.grid.grader_kind,
        "measure": experiment.grid.measure,
        "questions": len(experiment.grid.questions),
        "problems": problem_records([*problems, *said]),
        **({"published": reported} if reported else {}),
        "rows": [
            {
                "name": row.name,
                "settings": {**row.settings, **({"saw_evidence": True} if row.mark == SAW_EVIDENCE else {})},
                "runs": len(row.runs),
                "f1": row.f1,
                "sd": row.sd,
                "interval": list(row.interval),
                "estimated": row.is_estimate,
                "mark": row.mark or None,
                "beside": {beside[0].id: row.beside} if (beside := experiment.grid.beside) else {},
                "errors": row.errors,
                "without_adversarial": experiment.without_adversarial(row),
                "by": experiment.breakdown(row),
                "context_tokens": row.cost.context_tokens,
                "difference": gap and gap.difference,
                "p_value": gap and gap.p_value,
            }
            for row in rows
            for gap in [experiment.gaps.get(row)]
        ],
    }
