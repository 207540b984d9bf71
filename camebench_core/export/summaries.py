"""A score or a comparison in a few lines. They hold figures and runs' names, and nothing that the benchmark says."""

from collections.abc import Iterable, Sequence

from camebench_core.export.advice import kind_tables, trial_table
from camebench_core.export.tables import Table, caption, escape_markdown, markdown_table, marked, p_figure, score_table
from camebench_core.results.advice import Advice
from camebench_core.results.caveats import caveats_on
from camebench_core.results.ceiling import evidence_gain
from camebench_core.results.comparison import Comparison
from camebench_core.results.evaluation import Evaluation
from camebench_core.results.facets import FACETS, Facet, Loss, losses
from camebench_core.results.gates import Check


def comparison_caption(comparison: Comparison) -> str:
    baseline, run = (marked(side.run.name, side.mark) for side in (comparison.baseline, comparison.run))
    return f"{run} against the baseline {baseline}" + (
        "" if comparison.run.retrieval else f", by the {comparison.grader_name}"
    )


def comparison_table(comparison: Comparison) -> Table:
    by_type = {f"  {FACETS['type'].name(name)}": test for name, test in comparison.breakdowns["type"].items()}
    tests = {
        comparison.measure: comparison.score,
        **by_type,
        **{each.name: test for each, test in comparison.beside.items()},
    }
    return [
        ["", "n", "Baseline", "Run", "Difference", "95% interval", "p", "Wins/ties/losses"],
        *(
            [
                name,
                f"{test.questions:,}",
                f"{test.baseline:.4f}",
                f"{test.run:.4f}",
                f"{test.difference:+.4f}",
                "{:+.3f} to {:+.3f}".format(*test.interval),
                p_figure(test.p_value),
                f"{test.wins}/{test.ties}/{test.losses}",
            ]
            for name, test in tests.items()
        ),
    ]


def conclusions(comparison: Comparison) -> list[str]:
    return [*comparison.verdict, *evidence_gain(comparison)]


def stage_table(evaluation: Evaluation, facet: str) -> Table:
    """What each stage or cause costs. Empty without failures."""
    return loss_table(losses(evaluation.results, facet), FACETS[facet], evaluation.measure)


def loss_table(ranked: Sequence[Loss], facet: Facet, measure: str, suffix: str = "") -> Table:
    rows = [[facet.name(loss.value), f"{loss.failures:,}", f"{loss.lost:.4f}"] for loss in ranked]
    return rows and [[facet.title + suffix, "Failures", f"Lost {measure}"], *rows]


def score_summary(evaluation: Evaluation, advice: Advice | None, checks: Sequence[Check]) -> str:
    caveats = [caveat.text for caveat in caveats_on(evaluation) if caveat.is_warning]
    blocks = [_summary(caption(evaluation), checks, [], score_table(evaluation, ["type"]), caveats)]
    if stages := stage_table(evaluation, "cause" if evaluation.retrieval else "stage"):
        blocks.append(markdown_table(stages))
    if advice and advice.trials:
        blocks.append(f"**What would help retrieval.** {escape_markdown(advice.verdict)}")
    return "\n\n".join(blocks)


def advice_summary(advice: Advice) -> str:
    tables = map(markdown_table, filter(None, (trial_table(advice), *kind_tables(advice))))
    title = f"### {escape_markdown(caption(advice.evaluation))}"
    return "\n\n".join(filter(None, (title, escape_markdown(advice.verdict), *tables, escape_markdown(advice.method))))


def comparison_summary(comparison: Comparison, checks: Sequence[Check]) -> str:
    table = comparison_table(comparison)
    return _summary(comparison_caption(comparison), checks, conclusions(comparison), table, comparison.warnings)


def gate_lines(checks: Sequence[Check]) -> list[str]:
    lines = (f"**Gate {'passed' if check.passed else 'failed'}:** {escape_markdown(check.reason)}" for check in checks)
    return list(dict.fromkeys(lines))


def _summary(title: str, checks: Sequence[Check], verdict: list[str], table: Table, caveats: Iterable[str]) -> str:
    blocks = [
        f"### {escape_markdown(title)}",
        *gate_lines(checks),
        escape_markdown(" ".join(verdict)),
        markdown_table(table),
        "\n".join(f"- {escape_markdown(caveat)}" for caveat in caveats if caveat),
    ]
    return "\n\n".join(filter(None, blocks))
