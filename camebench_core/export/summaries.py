"""A score or a comparison in a few lines. They hold figures and runs' names, and nothing that the benchmark says."""

from collections.abc import Iterable, Sequence

from camebench_core.export.tables import Table, caption, escape_markdown, markdown_table, marked, score_table
from camebench_core.results.ceiling import evidence_gain
from camebench_core.results.comparison import Comparison
from camebench_core.results.cost import cost_of
from camebench_core.results.evaluation import Evaluation
from camebench_core.results.facets import FACETS
from camebench_core.results.gates import Check


def comparison_caption(comparison: Comparison) -> str:
    baseline, run = (marked(side.run.name, side.run.saw_evidence) for side in (comparison.baseline, comparison.run))
    return f"{run} against the baseline {baseline}, by the {comparison.grader_name}"


def comparison_table(comparison: Comparison) -> Table:
    by_type = {f"  {FACETS['type'].name(name)}": test for name, test in comparison.breakdowns["type"].items()}
    tests = {comparison.measure: comparison.score, **by_type, "answer-turn recall": comparison.recall}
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
                f"{test.p_value:.2g}",
                f"{test.wins}/{test.ties}/{test.losses}",
            ]
            for name, test in tests.items()
            if test
        ),
    ]


def conclusions(comparison: Comparison) -> list[str]:
    gain = evidence_gain(comparison)
    return [*comparison.verdict, *(gain.sentences if gain else ())]


def score_summary(evaluation: Evaluation, checks: Sequence[Check]) -> str:
    remarks = [cost_of(evaluation.run).budget_warning]
    return _summary(caption(evaluation), checks, [], score_table(evaluation, ["type"]), remarks)


def comparison_summary(comparison: Comparison, checks: Sequence[Check]) -> str:
    table = comparison_table(comparison)
    return _summary(comparison_caption(comparison), checks, conclusions(comparison), table, comparison.warnings)


def gate_lines(checks: Sequence[Check]) -> list[str]:
    lines = (f"**Gate {'passed' if check.passed else 'failed'}:** {escape_markdown(check.reason)}" for check in checks)
    return list(dict.fromkeys(lines))


def _summary(title: str, checks: Sequence[Check], verdict: list[str], table: Table, remarks: Iterable[str]) -> str:
    blocks = [
        f"### {escape_markdown(title)}",
        *gate_lines(checks),
        escape_markdown(" ".join(verdict)),
        markdown_table(table),
        "\n".join(f"- {escape_markdown(remark)}" for remark in remarks if remark),
    ]
    return "\n\n".join(filter(None, blocks))
