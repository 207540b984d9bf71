"""However a file was saved, it gives what the clean file gives, or a message that names the place."""

import gzip
import json
import re

import pytest

from camebench_core.export.records import benchmark_record, evaluation_record
from camebench_core.files import limits
from camebench_core.files.sources import from_paths, from_uploads
from camebench_core.problems import InputError
from tests.support.builders import (
    benchmark_of,
    graded,
    harness_files,
    ids,
    jsonl,
    messages,
    run_of,
    trajectory_files,
    write,
)
from tests.support.packing import zipped

ROWS = [
    {"question_id": "hotel", "prediction": "Café Río Lodge", "turn_ids": ids(2, 10)},
    {"question_id": "price", "prediction": 1250, "turn_ids": ids(4)},
    {"question_id": "hotels", "prediction": ["Elm Court Hotel"], "reasoning": "one\u2028two"},
]


def values(data):
    return [json.loads(data)] if data.startswith(b"{\n") else [json.loads(line) for line in data.split(b"\n") if line]


def rekeyed(change):
    def visit(value):
        if isinstance(value, dict):
            return {change(key): visit(child) for key, child in value.items()}
        return [visit(child) for child in value] if isinstance(value, list) else value

    return lambda data: jsonl(map(visit, values(data)))


FORMS = {
    "byte-order mark": lambda data: b"\xef\xbb\xbf" + data,
    "UTF-16": lambda data: data.decode().replace("\n", "\r\n").encode("utf-16"),
    "UTF-16 without a mark": lambda data: data.decode().encode("utf-16-be"),
    "CRLF": lambda data: data.replace(b"\n", b"\r\n"),
    "CR": lambda data: data.replace(b"\n", b"\r"),
    "blank lines": lambda data: b"\n" * 8 + data.replace(b"\n", b"\n \n"),
    "array": lambda data: json.dumps(values(data), indent=1).encode(),
    "indented objects": lambda data: "\n".join(json.dumps(value, indent=2) for value in values(data)).encode(),
    "no line breaks": lambda data: "".join(map(json.dumps, values(data))).encode(),
    "camelCase": rekeyed(lambda key: re.sub(r"_(.)", lambda hit: hit[1].upper(), key)),
    "upper case": rekeyed(str.upper),
    "NaN and null": lambda data: jsonl({**value, "f1": float("nan"), "date": None} for value in values(data)),
    "lone surrogate": lambda data: "\n".join(json.dumps({**value, "x": "\ud83d"}) for value in values(data)).encode(),
    "code fence": lambda data: b"```json\n" + data + b"\n```\n",
    "comment": lambda data: b"// saved by hand\n" + data,
    "gzip": gzip.compress,
}


@pytest.mark.parametrize("form", FORMS)
def test_a_benchmark_reads_the_same(form):
    saved = {name.replace(".jsonl", ".txt"): FORMS[form](data) for name, data in trajectory_files().items()}
    assert benchmark_record(benchmark_of(saved)) == benchmark_record(benchmark_of())
    assert benchmark_of(saved).trajectories["traj-0"].turns == benchmark_of().trajectories["traj-0"].turns


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize(
    "files",
    [{"run.dat": jsonl(ROWS)}, harness_files({"hotel": ("Birch Bay Inn", 0, [5]), "price": ("1250", 1, [4])})],
    ids=["plain", "harness"],
)
def test_a_run_reads_the_same(form, files):
    saved = {name: FORMS[form](data) for name, data in files.items()}
    assert evaluation_record(graded(saved, benchmark_of())) == evaluation_record(graded(files, benchmark_of()))


@pytest.mark.parametrize(
    "table",
    [
        'question_id,prediction\nhotels,"Elm Court Hotel, Café Río Lodge"\n',
        "sep=;\nQuestion ID;Prediction\n\nhotels;Elm Court Hotel, Café Río Lodge\n;\n",
        "My results\n\nqid\toutput\nhotels\tElm Court Hotel, Café Río Lodge\n",
    ],
)
def test_a_table_reads_with_any_delimiter(table):
    assert graded({"run.csv": table.encode()}, benchmark_of()).summary.f1 == 1


def test_a_table_row_with_an_unquoted_comma_is_not_read_as_a_shorter_answer():
    run = run_of({"run.csv": b"id,prediction\nhotel,A\nhotels,A, B\n"}, benchmark_of())
    assert len(run.predictions) == 1
    assert "run.csv, line 3: has 3 cells where the header has 2" in messages(run)


@pytest.mark.parametrize(
    ("data", "kept", "warning"),
    [
        (jsonl(ROWS)[:-25], 2, "line 3: the last record is cut off"),
        (jsonl(ROWS).replace(b'"price",', b'"price"'), 2, "line 2: the record is not valid JSON"),
        (jsonl(ROWS).replace(b'"hotel",', b'"hotel,'), 2, "line 1: the record is not valid JSON"),
        (jsonl(ROWS)[:-2] + b",}", 2, "line 3: the record is not valid JSON"),
        (b"Loading model...\n" + jsonl(ROWS), 3, "line 1: the record is not valid JSON"),
        (json.dumps(ROWS, indent=2).encode()[:-30], 2, "the last record is cut off"),
        (jsonl([*ROWS, ROWS[0]]), 3, "line 4: question hotel is repeated (first on line 1)"),
        (jsonl([*ROWS, {"id": "x", "prediction": "y"}]), 3, "line 4: question x is not in the benchmark"),
        (jsonl([ROWS[0], {**ROWS[1], "turn_ids": ids(99)}]), 2, "line 2: traj-0 has no turn trip-a-turn-99"),
        (jsonl(ROWS[:2]).decode().encode("cp1252"), 2, "run.jsonl: is not UTF-8"),
    ],
)
def test_a_flaw_costs_only_its_own_record_and_is_named(data, kept, warning):
    run = run_of({"run.jsonl": data}, benchmark_of())
    assert len(run.predictions) == kept
    assert warning in messages(run)


JUDGED = {"hotel": ("A", 0.5, [1]), "price": ("1250", 1, [4]), "hotels": ("B", 0.25, [2])}


def recorded(run):
    return {key.id: prediction.recorded.f1 for key, prediction in run.predictions.items()}


@pytest.mark.parametrize("indent", [None, 2])
def test_a_harness_file_cut_anywhere_gives_its_whole_entries_and_no_part_of_another(indent):
    text = json.dumps(json.loads(harness_files(JUDGED)["results/answer_evaluation/scores.json"]), indent=indent)
    ends = [hit.end() for hit in re.finditer(r'"f1": [\d.]+\s*}', text)]
    for cut in (*range(ends[0], len(text), 7), *ends, len(text) - 1):
        run = run_of({"scores.json": text[:cut].encode()})
        assert recorded(run) == {name: JUDGED[name][1] for name, end in zip(JUDGED, ends, strict=True) if end <= cut}
        assert re.search(r"scores.json, line \d+: .* Only the entries before this place were read", messages(run))
    with pytest.raises(InputError, match="cut off"):
        run_of({"scores.json": text[: ends[0] - 1].encode()})


def test_a_harness_entry_that_a_stray_brace_closes_early_is_not_read_as_a_zero():
    clean = harness_files(JUDGED)["results/answer_evaluation/scores.json"]
    run = run_of({"scores.json": re.sub(rb'true(,\s*"precision": 1,)', rb"true}\1", clean)})
    assert recorded(run) == {"hotel": 0.5}
    assert "is not valid JSON" in messages(run)


def test_a_cut_inside_a_character_does_not_garble_the_other_lines():
    data = jsonl([ROWS[0], {"question_id": "hotels", "prediction": "é"}])[:-4]
    assert run_of({"run.jsonl": data}, benchmark_of()).predictions["traj-0", "hotel"].answer == "Café Río Lodge"


@pytest.mark.parametrize(
    ("data", "what"),
    [
        (b"", "is empty"),
        (b"\xef\xbb\xbf \r\n", "is empty"),
        (b"version https://git-lfs.github.com/spec/v1\noid sha256:0\n", "Git LFS pointer"),
        (b"\n<!DOCTYPE html><html>", "saved web page"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "binary file"),
        (b"[1, 2]", "holds no objects"),
        (b"\x1f\x8b\x08 no", "damaged or cut-off gzip"),
        (b"[" * 5000, "nested deeper than the limit"),
        (b'{"a":' * 200 + b"1" + b"}" * 200, "nested deeper than the limit"),
        (b'{"a":' * 5000, "nested deeper than the limit"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_what_is_not_data_is_called_what_it_is(data, what):
    for read in (run_of, benchmark_of):
        with pytest.raises(InputError, match=f"mine.jsonl.*{what}"):
            read({"mine.jsonl": data})


def test_a_benchmark_and_a_run_are_not_taken_for_each_other():
    for name, data in trajectory_files().items():
        with pytest.raises(InputError, match=r"a benchmark's (turns|questions), not a run"):
            run_of({name: data}, benchmark_of())
    with pytest.raises(InputError, match="a run's predictions, not a benchmark"):
        benchmark_of({"run.jsonl": jsonl(ROWS)})


def test_a_zip_made_on_macos_holds_only_its_real_files():
    archive = zipped({**trajectory_files(), "__MACOSX/traj-0/._turns.jsonl": b"\0\5", "traj-0/.DS_Store": b"\0"})
    assert [file.name for file in from_uploads([("a.zip", archive)])] == [
        "a.zip/traj-0/turns.jsonl",
        "a.zip/traj-0/questions.jsonl",
    ]


@pytest.mark.parametrize("name", ["../out.jsonl", "/out.jsonl", "a\\..\\..\\out.jsonl", "C:/out.jsonl"])
def test_a_zip_path_that_leaves_its_folder_is_refused(name):
    with pytest.raises(InputError, match="leaves its folder"):
        from_uploads([("a.zip", zipped({name: b"{}"}))])


def test_limits_are_enforced(monkeypatch, tmp_path):
    with pytest.raises(InputError, match="line 1: the answer to hotel is longer than the limit"):
        run_of([{"question_id": "hotel", "prediction": "x" * (limits.ANSWER_CHARACTERS + 1)}], benchmark_of())
    monkeypatch.setattr(limits, "UNPACKED_BYTES", 1000)
    with pytest.raises(InputError, match="unpacks to more than"):
        from_uploads([("a.zip", zipped({"a": b" " * 1001}))])
    with pytest.raises(InputError, match="unpacks to more than"):
        run_of({"a.gz": gzip.compress(b" " * 1001)})
    monkeypatch.setattr(limits, "FILE_BYTES", 10)
    with pytest.raises(InputError, match="larger than the limit"):
        run_of(ROWS)
    monkeypatch.setattr(limits, "FILE_COUNT", 2)
    with pytest.raises(InputError, match="more than 2 files"):
        from_paths([write(tmp_path, trajectory_files())])


def test_a_linked_folder_is_read_once(tmp_path):
    write(tmp_path / "elsewhere", trajectory_files())
    (tmp_path / "data").mkdir()
    (tmp_path / "data/traj-0").symlink_to(tmp_path / "elsewhere/traj-0")
    (tmp_path / "data/loop").symlink_to(tmp_path / "data")
    assert [file.path.name for file in from_paths([tmp_path / "data"])] == ["questions.jsonl", "turns.jsonl"]
