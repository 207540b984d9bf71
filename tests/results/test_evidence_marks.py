import pytest

from camebench_core.results.evidence_marks import EvidenceMarks
from tests.diagnosis.harbour import failure, row
from tests.support.builders import benchmark_of, graded_path, ids, result_of


@pytest.mark.parametrize(
    ("question", "note", "stage", "turn", "notes"),
    [
        ("colour", "Orla repainted the old ferry teal.", "reader", "found", ["needed"]),
        ("colour", "Orla repainted the old ferry.", "memory", "lacking", ["faulty"]),
        ("when", "Orla likes teal.", "retrieval", "missed", []),
    ],
)
def test_the_marks_follow_the_stage(question, note, stage, turn, notes):
    result = failure(row(question, "Red", [note]))
    marks = EvidenceMarks(result)
    assert result.reached == [0]
    assert (result.stage.name, marks.turns[0], list(marks.notes.values())) == (stage, turn, notes)


def test_a_turn_that_was_retrieved_and_then_cut_from_the_context_is_not_marked_as_found():
    result = result_of(benchmark_of(), "hotel", "Birch Bay Inn", turn_ids=ids(1, 10), memory_snippets=["Nice"])
    assert (result.stage.name, EvidenceMarks(result).turns[0]) == ("retrieval", "lacking")


@pytest.mark.parametrize(
    ("question", "answer", "shown"),
    [("colour", "I don't know", []), ("colour", "Red", []), ("kites", "Two", ["wrong_count"])],
)
def test_a_cause_that_adds_nothing_is_left_out(question, answer, shown):
    result = failure(row(question, answer, ["Bram practises the oboe."]))
    assert result.causes
    assert [cause.kind for cause in EvidenceMarks(result).causes] == shown


@pytest.mark.parametrize("run", ["mem0_conv42.json", "ironmem_conv26.json"])
def test_no_mark_on_a_real_run_contradicts_its_stage(samples, locomo, run):
    for result in graded_path(samples / "locomo/runs" / run, locomo).results:
        marks, stage = EvidenceMarks(result), result.stage
        if stage and stage.name == "reader":
            assert not {"missed", "lacking"} & {*marks.turns.values(), *marks.notes.values()}
        elif stage and stage.name != "unknown" and stage.proofs:
            assert marks.turns[stage.proofs[0].turn] in ("missed", "lacking")
