import pytest

from camebench_core.results.findings import findings_of
from camebench_core.results.patterns import PATTERNS, patterns_of
from camebench_core.reviews.facets import select
from tests.diagnosis.harbour import failure, row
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


def test_a_pattern_in_the_answers_does_not_lead_where_the_reader_lacked_the_evidence():
    def rows(turn):
        pointing = [{"id": f"q{n}", "prediction": "the second one", "turn_ids": ids(turn)} for n in range(6)]
        return [*pointing, *({"id": f"q{n}", "prediction": str(n), "turn_ids": ids(5)} for n in range(6, 12))]

    first, second, *_ = fixes_of(rows(5))
    assert (first.filters, first.cost) == ({"pattern": "not_retrieved"}, 1)
    assert second.text.endswith("All of them lacked the evidence.")
    texts = {fix.filters.get("pattern"): fix.text for fix in fixes_of(rows(4))}
    assert texts["unresolved_reference"] == PATTERNS["unresolved_reference"].sentence.format(6)


def test_evidence_that_was_not_retrieved_is_one_finding_whether_or_not_it_is_known_to_be_stored():
    rows = [{"id": f"q{n}", "prediction": str(n), "turn_ids": ids(5)} for n in range(6)]
    rows += [{"id": f"q{n}", "prediction": str(n), "memory_snippets": ["Nothing much"]} for n in range(6, 12)]
    assert [(fix.filters, fix.cost) for fix in fixes_of(rows)] == [({"pattern": "not_seen"}, 1)]


@pytest.mark.parametrize("facet", ["slot", "entity", "wrong"])
def test_a_cost_is_all_that_its_listed_failures_lose(facet):
    rows = [
        {"id": "plan", "prediction": "Stay at Birch Bay Inn; Lunch at Café Río Lodge"},
        {"id": "hotel", "prediction": "Birch Bay Inn"},
    ]
    evaluation = graded(rows, benchmark_of())
    for loss in findings_of(evaluation).losses[facet]:
        assert loss.lost == pytest.approx(sum(each.lost for each in select(evaluation, {facet: [loss.value]})) / 2)


@pytest.mark.parametrize(
    ("question", "answer", "note", "patterns"),
    [
        ("when", "2 May 2026", "Orla repainted the ferry on 2 May 2026.", ["late_dates"]),
        ("when", "2 May 2026", "Orla repainted the ferry (event_time: 2026-05-02)", ["late_dates"]),
        ("april", "I don't know", "Orla planted a quince on 2 May 2026.", ["late_dates"]),
        ("when", "1 March 2021", "Orla repainted the ferry on 1 March 2021.", ["wrong_note"]),
        ("when", "In June", "Orla likes teal on 2 May 2026.", ["not_seen"]),
    ],
)
def test_late_dates_follow_the_diagnosis(question, answer, note, patterns):
    assert patterns_of(failure(row(question, answer, [note]))) == patterns


def test_mem0s_misdated_notes_are_one_pattern(samples, locomo):
    evaluation = graded_path(samples / "locomo/runs/mem0_conv42.json", locomo)
    late = select(evaluation, {"pattern": ["late_dates"]})
    assert (len(late), {result.stage.name for result in late}) == (25, {"memory"})
    assert select(evaluation, {"pattern": ["wrong_note"]}) == []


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
