import pytest

from camebench_core.export.records import evaluation_record
from camebench_core.results.caveats import caveats_on
from camebench_core.results.facets import grouped
from camebench_core.reviews.suspects import Suspects
from tests.support.builders import benchmark_of, graded

ROWS = [
    {"id": "hotel", "prediction": "Elm Court Hotel has a pool. Birch Bay Inn has a garden."},
    {"id": "price", "prediction": "$1,250.00"},
    {"id": "hotels", "prediction": "Birch Bay Inn"},
]


def test_a_run_gives_its_unclear_replies_and_the_range_of_its_score():
    evaluation = graded(ROWS, benchmark_of())
    record = evaluation_record(evaluation)
    summary = record["summary"]
    assert (summary["unclear"], summary["f1"], *summary["f1_range"]) == pytest.approx((1, 2 / 3, 1 / 3, 2 / 3))
    assert [row["id"] for row in record["questions"] if row["unclear"]] == ["hotel"]
    assert any("1 reply is unclear" in each.text and "0.333 and 0.667" in each.text for each in caveats_on(evaluation))
    assert Suspects(evaluation).among(evaluation.results, "unclear") == grouped(evaluation, "reply")["unclear"]


def test_a_recorded_score_rests_on_no_guess():
    summary = graded([row | {"llm_score": 1} for row in ROWS], benchmark_of()).summary
    assert (summary.unclear, summary.f1_range) == (0, None)
