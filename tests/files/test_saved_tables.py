"""Tables as spreadsheets and scripts save them."""

import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from camebench_core.files.records import read_records
from camebench_core.files.sources import from_paths, from_uploads
from camebench_core.problems import InputError
from tests.support.builders import benchmark_of, graded, write
from tests.support.packing import workbook, zipped


def read(content, name="run.csv"):
    problems = []
    records = read_records(name, content.encode() if isinstance(content, str) else content, problems)
    return [(record.line, *record.value.values()) for record in records], "\n".join(map(str, problems))


def test_a_fenced_json_answer_in_a_cell_does_not_make_the_file_json():
    text = 'question_id,prediction\nprice,"```json\n{""answer"": ""1250""}\n```"\nhotel,Elm Court Hotel\n'
    assert read(text) == ([(2, "price", '```json\n{"answer": "1250"}\n```'), (5, "hotel", "Elm Court Hotel")], "")
    assert graded({"run.csv": text.encode()}, benchmark_of()).summary.f1 == 1


@pytest.mark.parametrize(
    "title",
    [
        "Run 3;2026-01-05;\n;;\n",
        "Run 3;2026-01-05;draft\n",
        "My results, final\n\n",
        "Model;gpt-4o;\nJudge;gpt-4.1;\nQuestions;42;\n;;\n",
        ";Results;Scores\n",
    ],
)
def test_a_title_above_the_header_is_skipped(title):
    line = title.count("\n") + 2
    rows, said = read(title + "question_id;prediction;f1\nq1;Heron Inn;0\nq2;120.50;1\n")
    assert (rows, said) == ([(line, "q1", "Heron Inn", "0"), (line + 1, "q2", "120.50", "1")], "")


def test_a_padded_title_is_skipped_above_names_that_nobody_else_uses():
    assert read("Run 3,draft,\n,,\nkey,said,ok\nq1,Heron Inn,0\n")[0] == [(4, "q1", "Heron Inn", "0")]


@pytest.mark.parametrize(
    ("cut", "said"),
    [
        ('q1,"Maple Lodge, beca', "line 4: the row is cut off: a quote opens and never closes. It was left out."),
        (
            'q1,"Maple Lodge,\nsince, at',
            "line 4: the row is cut off: a quote opens and never closes. It and the 1 line",
        ),
        ("q1", "line 4: has 1 cell where the header has 2"),
    ],
)
def test_a_cut_off_table_gives_its_whole_rows_and_a_warning(cut, said):
    rows, problems = read(f"question_id,prediction\nq2,120.50\nq3,4.5\n{cut}")
    assert rows == [(2, "q2", "120.50"), (3, "q3", "4.5")]
    assert said in problems


def test_a_stray_quote_that_could_swallow_rows_is_refused_with_its_line():
    with pytest.raises(InputError, match="line 2: is not a well-formed table"):
        read('id,prediction\nq1,"Heron\nq2,B\nq3,"Blue" Cafe\n')


@pytest.mark.parametrize(
    "cells", [['"Heron" Inn', "B", "C"], ['"Heron Inn', "B", "C"], ['"Heron', "B", 'a 12"'], ["A", "B", '"C']]
)
def test_a_quote_that_starts_a_tab_separated_cell_is_text(cells):
    text = "id\tprediction\n" + "".join(f"q{at}\t{cell}\n" for at, cell in enumerate(cells))
    assert read(text, "run.tsv") == ([(at + 2, f"q{at}", cell) for at, cell in enumerate(cells)], "")


@given(
    st.lists(st.text('ab ,;|"\n{[é', min_size=1, max_size=8).map(str.strip), min_size=1, max_size=5),
    st.sampled_from(",;\t|"),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
)
def test_whatever_a_csv_writer_wrote_comes_back(cells, delimiter, quoting):
    rows = [(f"q{at}", cell) for at, cell in enumerate(cells)]
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter, quoting=quoting).writerows([("question_id", "prediction"), *rows])
    assert [row[1:] for row in read(text.getvalue())[0]] == rows
    assert {record.delimiter for record in read_records("run", text.getvalue().encode(), [])} == {delimiter}


def test_a_row_of_totals_is_no_question_and_a_repeated_column_hides_no_other():
    rows, said = read("id,score,score\nq1,1,0\nAverage,1.0,0.0\n")
    assert rows == [(2, "q1", "1", "0")]
    assert "line 1: has several columns named “score”" in said
    assert "line 3: is a row of totals" in said


SHEET = [["My run"], [], ["question_id", "prediction", "correct"], ["price", 1250, True], ["hotel", "Elm", False]]


def test_a_workbook_reads_as_its_csv_would_wherever_it_lies(tmp_path):
    book = workbook(Summary=[["metric", "value"], ["a", 1], ["b", 2], ["c", 3]], Answers=SHEET)
    rows, said = read(book, "run.xlsx")
    assert rows == [(4, "price", "1250", "True"), (5, "hotel", "Elm", "False")]
    assert "the sheet “Answers” was read. Left out, for other columns: Summary" in said
    write(tmp_path, {"run.xlsx": book, "~$run.xlsx": b"\5lock"})
    for files in (
        from_paths([tmp_path]),
        from_paths([tmp_path / "run.xlsx"]),
        from_uploads([("renamed", book)]),
        from_uploads([("all.zip", zipped({"run.xlsx": book}))]),
    ):
        assert [file.read() for file in files] == [book]
    assert graded({"run.xlsx": book}, benchmark_of()).summary.f1 == 0.5


def test_sheets_with_the_same_columns_are_one_table_that_names_them():
    rows, _ = read(workbook(bm25=SHEET, dense=SHEET[2:4]), "runs.xlsx")
    assert [row[:3] for row in rows] == [(4, "bm25", "price"), (5, "bm25", "hotel"), (2, "dense", "price")]


@pytest.mark.parametrize(
    ("name", "content", "said"),
    [
        ("run.xlsx", workbook(Empty=[]), "holds no table"),
        ("run.xlsx", workbook(Answers=SHEET)[:300], "damaged or locked workbook"),
        ("inner.zip", zipped({"a": "b"}), "a zip inside a folder"),
    ],
    ids=["empty", "cut off", "zip"],
)
def test_what_is_no_workbook_with_a_table_is_called_what_it_is(name, content, said):
    with pytest.raises(InputError, match=said):
        read(content, name)
