import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from camebench_core.text.numerals import readings
from tests.support.builders import ASKED, benchmark_of, messages, run_of


def read(delimiter=",", **columns):
    """A run from a CSV with these columns."""
    text = io.StringIO()
    writer = csv.writer(text, delimiter=delimiter)
    writer.writerow(["question_id", "prediction", *columns])
    writer.writerows(
        [asked[0], "Birch Bay Inn", *cells] for asked, *cells in zip(ASKED, *columns.values(), strict=False)
    )
    return run_of({"run.csv": text.getvalue().encode()}, benchmark_of())


def each(run, name):
    return [getattr(prediction, name) for prediction in run.predictions.values()]


@pytest.mark.parametrize("delimiter", ",;\t")
@pytest.mark.parametrize("mark", ",. '’\u00a0\u2009\u202f")
def test_a_count_is_read_with_any_digit_grouping(delimiter, mark):
    run = read(delimiter, context_tokens=[f"5{mark}200", f"6{mark}100", "950"])
    assert (each(run, "context_tokens"), each(run, "snippets"), messages(run)) == ([5200, 6100, 950], [()] * 3, "")


@pytest.mark.parametrize(
    ("cells", "counts"),
    [
        (["812.125", "90.25"], [812, 90]),
        (["5,000", "1,200,000"], [5000, 1_200_000]),
        (["5,000", "6,000"], [5000, 6000]),
        (["1.200,4", "1,20,000"], [1200, 120_000]),
        (["５２００", "６，１００"], [5200, 6100]),
    ],
)
def test_a_fields_other_values_show_its_decimal_mark(cells, counts):
    assert each(read(context_tokens=cells), "context_tokens") == counts


@pytest.mark.parametrize(
    ("delimiter", "columns", "seconds"),
    [
        (",", {"latency": ["1.200", "2.500"]}, [1.2, 2.5]),
        (";", {"latency": ["1,200", "2,500"]}, [1.2, 2.5]),
        (",", {"latency": ["1,200", "0,5"]}, [1.2, 0.5]),
        (";", {"latency": ["1.200", "2.500"], "f1": ["0.5", "1"]}, [1.2, 2.5]),
        (",", {"latency": ["1,200", "950"]}, [1.2, 0.95]),
        (",", {"latency": ["1 200", "2 500"]}, [1.2, 2.5]),
        (",", {"latency_ms": ["1,200", "2,500"]}, [1.2, 2.5]),
        (";", {"latency_ms": ["1.200", "2.500,5"]}, [1.2, 2.5005]),
    ],
)
def test_a_time_is_read_by_the_marks_of_its_file(delimiter, columns, seconds):
    run = read(delimiter, **columns)
    assert (each(run, "latency"), messages(run)) == (seconds, "")


@pytest.mark.parametrize(
    ("delimiter", "field", "cells", "said"),
    [
        (",", "latency", ["1,200", "2,500"], "“1,200” in “latency” may be 1.2 or 1200"),
        (";", "latency", ["1.200", "2.500"], "may be 1.2 or 1200"),
        (",", "context_tokens", ["812.000", "90.000"], "may be 812 or 812000"),
        (",", "context_tokens", ["about 5k", "6 100 tokens"], "“about 5k” in “context_tokens” is not a number"),
    ],
)
def test_what_cannot_be_told_is_left_out_with_its_cause(delimiter, field, cells, said):
    run = read(delimiter, **{field: cells})
    assert (each(run, field), each(run, "snippets")) == ([None, None], [(), ()])
    assert said in messages(run)
    assert "2 such values" in messages(run)


@pytest.mark.parametrize("delimiter", ",;")
def test_a_comma_in_a_score_starts_its_decimals(delimiter):
    run = read(delimiter, f1=["0,667", "1,000", "0,5", "０．２５"])
    assert [score.f1 for score in each(run, "recorded")] == [0.667, 1, 0.5, 0.25]


@pytest.mark.parametrize(
    ("delimiter", "name", "cell", "setting"),
    [
        (",", "budget", "4,096", 4096),
        (";", "chunk_size", "1.024", 1024),
        (",", "threshold", "4 096", 4096),
        (";", "temperature", "0,7", 0.7),
        (",", "temperature", "1.000", 1.0),
        (";", "threshold", "1.200", "1.200"),
        (",", "top_k", "5,10", "5,10"),
    ],
)
def test_a_setting_is_a_number_where_it_can_be_only_one(delimiter, name, cell, setting):
    assert read(delimiter, **{name: [cell, cell]}).settings == {name: setting}


def test_systems_keep_their_names_and_get_numbers_as_settings():
    rows = [{"id": asked[0], "output": "A", "budget": budget} for budget in ("2,048", "4,096") for asked in ASKED]
    assert run_of(rows, benchmark_of(), {"only": "4,096"}).settings == {"budget": 4096}


def test_an_unreadable_f1_beside_a_verdict_is_told_and_the_verdict_stands():
    run = read(llm_score=["1", "0", "1"], f1_score=["about 1.0", "0.25", "-"])
    assert [score.f1 for score in each(run, "recorded")] == [1, 0, 1]
    assert each(run, "recorded_overlap") == [None, 0.25, None]
    assert [(problem.line, "f1_score is 'about 1.0'" in problem.message) for problem in run.problems] == [(2, True)]


@given(st.integers(0, 10**12), st.sampled_from([",.", ".,", " ,", " .", "'."]), st.sampled_from(["", "5", "125"]))
def test_a_number_is_read_back_under_its_own_decimal_mark(whole, marks, decimals):
    text = f"{whole:,}".replace(",", marks[0]) + (marks[1] + decimals if decimals else "")
    assert readings(text)[marks[1]] == float(f"{whole}.{decimals}")


@pytest.mark.parametrize(
    ("delimiter", "other", "read_as", "warning"),
    [
        (";", "Birch Bay Inn", "120.50", ""),
        ("\t", "Birch Bay Inn", "120.50", "“120,50” was read as 120.50"),
        (",", "Birch Bay Inn", "120.50", "“120,50” was read as 120.50"),
        (",", "4.5", "120,50", "were read as lists, since “4.5” has a decimal point"),
    ],
)
def test_an_answer_has_a_decimal_comma_with_any_delimiter(delimiter, other, read_as, warning):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter).writerows(
        [["question_id", "prediction"], ["price", "120,50"], ["hotel", other]]
    )
    run = run_of({"run.csv": text.getvalue().encode()}, benchmark_of())
    assert read_as in each(run, "answer")
    assert [warning in problem.message for problem in run.problems if "120" in problem.message] == [True] * bool(
        warning
    )
