import csv
import io

import pytest

from camebench_core.export import tables
from camebench_core.export.records import result_rows
from camebench_core.text.words import sentence_case
from tests.support.builders import benchmark_of, graded, jsonl
from tests.support.reviewing import review, reviews_of


@pytest.mark.parametrize("formula", ["=1+1", "+A1", "-A1", "@SUM(A1)", "\t=A1", "  =A1", "＝A1"])
def test_a_formula_stays_text_in_the_csv(formula):
    evaluation = graded([{"id": "hotel", "prediction": formula}], benchmark_of())
    review(evaluation, "hotel", score=0.5, note=formula)
    reviews = reviews_of(evaluation)
    first, second, *_ = csv.DictReader(io.StringIO(tables.as_csv(result_rows(evaluation, evaluation.results, reviews))))
    assert (first["prediction"], first["review_note"], first["f1"], first["review_score"]) == (
        f"'{formula}",
        f"'{formula}",
        "0.0",
        "0.5",
    )
    assert (second["status"], second["f1"]) == ("missing", "")


def test_names_stay_text_in_markdown_and_latex():
    evaluation = graded(
        {"a|b_$x$ <i>%.jsonl": jsonl([{"id": "hotel", "prediction": "Elm Court Hotel"}])}, benchmark_of()
    )
    assert r"a\|b\_\$x\$ \<i\>%" in tables.as_markdown(evaluation)
    assert "| factual recall | 0 of 1 | – | – | – | – |" in tables.as_markdown(evaluation)
    assert r"a\textbar{}b\_\$x\$ \textless{}i\textgreater{}\%" in tables.as_latex(evaluation)
    assert r"all & 1 of 4 & 1.0000" in tables.as_latex(evaluation)


def test_a_title_keeps_the_spelling_of_a_measure():
    titles = [sentence_case(name) for name in ("nDCG@5", "token F1", "MRR", "")]
    assert titles == ["nDCG@5", "Token F1", "MRR", ""]
