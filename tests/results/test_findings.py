import pytest

from camebench_core.results.facets import select
from camebench_core.results.findings import findings_of
from tests.support.builders import benchmark_of, graded, graded_path, ids, trajectory_files

PRICES = [(f"q{n}", 1 + n % 2, f"What is price {n} of Elm Court Hotel?", "$1,250.00", [4]) for n in range(12)]


def fixes_of(rows):
    return findings_of(graded(rows, benchmark_of(trajectory_files(asked=PRICES)))).fixes


def test_failures_with_nothing_in_common_give_nothing_to_fix():
    assert fixes_of([{"id": f"q{n}", "prediction": str(n if n < 4 else 1250)} for n in range(12)]) == []


def test_a_pattern_has_its_count_and_its_cost():
    rows = [
        {"id": f"q{n}", "prediction": str(n if n < 4 else 1250), "turn_ids": [] if n < 4 else ids(4)} for n in range(12)
    ]
    assert [(fix.text, fix.cost) for fix in fixes_of(rows)] == [("4 failures retrieved nothing.", 4 / 12)]


@pytest.mark.parametrize(
    ("run", "said"),
    [
        ("mem0_conv42.json", "22 failures retrieved nothing."),
        ("mem0_conv42.json", "its notes date events years after the conversation"),
        ("zep_locomo_grades.json", "answers give the day of the conversation for the day of the event"),
    ],
)
def test_real_runs_show_their_patterns_and_each_leads_to_its_questions(samples, locomo, run, said):
    evaluation = graded_path(samples / "locomo/runs" / run, locomo)
    fixes = findings_of(evaluation).fixes
    (fix,) = (fix for fix in fixes if said in fix.text)
    listed = select(evaluation, {facet: [value] for facet, value in fix.filters.items()})
    assert len(fixes) <= 3
    assert fix.cost == pytest.approx(sum(result.lost for result in listed) / evaluation.summary.graded)
