import json
from random import Random

import pytest

from benchmarks.diagnosis_accuracy import labelled_failures, shares
from camebench_core.diagnosis.outcome import STAGE_OF
from camebench_core.formats.loading import open_paths
from tests.diagnosis.harbour import APRIL, ASKED, MARCH, MAY, SESSIONS, failure, harbour, row
from tests.support.builders import graded, graded_path, jsonl, question_rows

OBOE, BANJO = "Bram practises the oboe.", "Bram took up the banjo."
REPAINTED, SAILED = (f"Orla: {said}" for _, said in (SESSIONS[MARCH][0], SESSIONS[APRIL][4]))


def marked(text, spans):
    return [text[start:end] for start, end in spans]


@pytest.mark.parametrize(
    ("question", "answer", "notes", "stage", "reason"),
    [
        ("colour", "Red", None, "unknown", None),
        ("colour", "Red", [OBOE], "retrieval", "not_seen"),
        ("colour", "Red", ["Orla repainted the old ferry."], "memory", "detail_lost"),
        ("colour", "Red", ["Orla repainted the old ferry red."], "memory", "detail_changed"),
        ("colour", "Red", ["Orla repainted the old ferry teal."], "reader", "had_enough"),
        ("colour", "Teal or red", [OBOE], "unknown", None),
        ("instruments", "The oboe", [OBOE], "retrieval", "not_seen"),
        ("instruments", "The oboe", [BANJO], "reader", "had_enough"),
        ("planted", "A pear", ["Orla owns 3 kites now."], "memory", "detail_lost"),
        ("when", "Yesterday", [f"{MARCH}: Orla repainted the ferry yesterday."], "reader", "had_enough"),
        ("when", "In May", ["Orla repainted the ferry on 9 March 2021."], "reader", "had_enough"),
        ("when", "Yesterday", ["Orla repainted the ferry yesterday."], "memory", "date_lost"),
        ("when", "Yesterday", [REPAINTED], "memory", "date_lost"),
        ("when", "Yesterday", [f"[{MARCH}] {REPAINTED}"], "reader", "had_enough"),
        ("when", "10 March 2021", [f"{MARCH}: Orla repainted the ferry."], "memory", "detail_lost"),
        ("when", "2 May 2026", [f"{MARCH}: Orla repainted the ferry on 2 May 2026."], "memory", "date_changed"),
        ("when", "I don't know", ["Orla repainted the ferry (event_time: 2021-03-09)"], "reader", "had_enough"),
        ("when", "1 March 2021", ["Orla repainted the ferry (event_time: 2021-03-01)"], "memory", "date_changed"),
        ("sailed", "I don't know", [f"{APRIL}: Orla sailed around the island."], "reader", "had_enough"),
        ("april", "I don't know", ["Orla planted a quince on 2 May 2026."], "memory", "date_changed"),
        ("between", "3 days", [REPAINTED, SAILED], "memory", "date_lost"),
        ("between", "3 days", [f"[{MARCH}] {REPAINTED}", f"[{APRIL}] {SAILED}"], "reader", "had_enough"),
        ("between", "0 days", [f"[2026-01-05] {REPAINTED}", f"[2026-01-05] {SAILED}"], "memory", "date_lost"),
        ("between", "3 days", [f"[{MARCH}] {REPAINTED}"], "retrieval", "not_seen"),
        ("when", "10 March 2021", [f"{MARCH}: Orla recently repainted the ferry."], "memory", "detail_lost"),
        ("chess", "In June", [f"{MAY}: Bram enters the chess ladder at the library."], "unknown", None),
        ("chess", "In June", ["Bram entered the library's chess ladder (2021-05-19)"], "reader", "had_enough"),
        ("goat", "6 May 2021", ["Orla got a goat (event_time: 2021-05-06)"], "unknown", None),
        ("month", "In June", [f"{MAY}: Orla got a goat."], "unknown", None),
        ("goats", "One", ["Orla: I got a goat two weeks ago."], "retrieval", "not_seen"),
        ("den", "A sofa", ["Bram -- has -- den"], "memory", "detail_lost"),
        ("den", "A sofa", ["Bram -- has -- den", "hammock -- is -- woven"], "unknown", None),
        ("den", "A sofa", ["Bram has a hammock woven from blue rope."], "reader", "had_enough"),
        ("festival", "No", [BANJO], "unknown", None),
        ("festival", "No", ["Orla owns 3 kites."], "retrieval", "not_seen"),
    ],
)
def test_the_stage_and_its_reason(question, answer, notes, stage, reason):
    found = failure(row(question, answer, notes)).stage
    assert (found.name, found.reason) == (stage, reason)


@pytest.mark.parametrize(
    ("question", "said"),
    [
        ("colour", "The reader needed “teal” from turn D1:1,"),
        ("kites", "The reader needed turn D2:1 for the gold's “three”,"),
    ],
)
def test_only_a_turns_own_words_are_quoted_as_from_it(question, said):
    assert failure(row(question, "None of that", [OBOE])).stage.message.startswith(said)


def test_a_reader_that_was_given_nothing():
    result = failure(row("colour", "Red", []), row("instruments", "x", [OBOE]))
    assert (result.stage.name, result.stage.reason, result.seen) == ("retrieval", "saw_nothing", ())
    assert (result.basis, result.estimated_recall, result.answer_turn_recall) == ("matched", 0, None)


@pytest.mark.parametrize(
    ("error", "stage", "reason"),
    [("No turns or memory snippets found for question", "retrieval", "saw_nothing"), ("Timed out", "unknown", None)],
)
def test_the_harness_records_an_empty_retrieval_as_an_error(error, stage, reason):
    failed = {"question": question_rows()[0], "success": False, "error_message": error}
    answers = json.dumps({"dataset_name": "traj-0", "question_answer_generation_results": [failed]})
    (result,) = graded({"run/answers.json": answers.encode()}).results
    assert (result.stage.name, result.stage.reason) == (stage, reason)


def test_the_proof_marks_the_detail_in_the_turn_and_what_the_note_has_instead():
    result = failure(row("when", "2 May 2026", [OBOE, f"{MARCH}: Orla repainted the ferry on 2 May 2026."]))
    (proof,) = result.stage.proofs
    assert marked(result.trajectory.turns[proof.turn].text, proof.turn_spans) == ["yesterday"]
    assert (marked(proof.note.text, proof.note_spans), proof.given) == (["2 May 2026"], True)


@pytest.mark.parametrize(
    ("stored", "stage", "reason", "words"),
    [
        (None, "retrieval", "not_seen", "look alike"),
        (BANJO, "memory", "never_stored", "never stored"),
        ("Orla repainted the ferry teal.", "retrieval", "not_retrieved", "stored, but not retrieved"),
        ("Orla repainted the ferry.", "memory", "detail_lost", "not retrieved either"),
    ],
)
def test_the_store_tells_never_stored_from_not_retrieved(stored, stage, reason, words):
    found = failure(row("colour", "Red", [OBOE]), store=stored and [{"text": OBOE}, {"text": stored}]).stage
    assert (found.name, found.reason, found.proofs[0].given) == (stage, reason, False)
    assert words in found.message


def test_a_note_that_reached_another_question_was_stored():
    stage = failure(row("colour", "Red", [OBOE]), row("when", "x", ["Orla repainted the ferry teal."])).stage
    assert (stage.reason, stage.proofs[0].note.text) == ("not_retrieved", "Orla repainted the ferry teal.")


def test_a_fact_that_only_an_uncited_turn_states_is_not_the_readers_fault():
    result = failure(row("locker", "In the basement", turn_ids=["D1:5"]))
    assert (result.stage.name, result.answer_turn_recall, result.ids(result.needed)) == ("retrieval", 1, ("D1:7",))
    assert "only uncited turn D1:7 states “Pier Nine”" in result.stage.message
    assert failure(row("locker", "In the basement", turn_ids=["D1:5", "D1:7"])).stage.name == "reader"


@pytest.mark.parametrize(
    ("question", "answer", "kind", "words"),
    [
        ("when", "That isn't in my memories.", "abstained", ""),
        ("when", "Yesterday", "unresolved_date", "“Yesterday” is relative"),
        ("when", "She did it on March 10, 2021.", "session_date", "in turn D1:1"),
        ("when", "2021-03-30", "other_date", "3 weeks after"),
        ("when", "Yesterday, as of 10 March 2021", "unexplained", ""),
        ("when", "March 9th, 2021", "grader_disagrees", ""),
        ("sailed", "In early 2020", "other_date", "before"),
        ("between", "About three weeks", "other_date", "5 days less"),
        ("kites", "She had two on 4 April 2021", "wrong_count", "2 where the gold is 3"),
        ("kites", "3", "grader_disagrees", ""),
        ("instruments", "He plays the oboe.", "omitted", "“banjo”, stated in turn D2:2"),
        ("instruments", "The banjo and the oboe", "grader_disagrees", ""),
        ("instruments", "The oboe, the banjo and the tuba", "unexplained", ""),
        ("planted", "Orla planted rhubarb. My notes are clear on this.", "other_turn", "Bram says in turn D2:6"),
        ("planted", "Orla planted rhubarb in 2021. It grew tall and tasted sour.", "other_turn", "turn D2:6"),
        ("planted", "Not a quince", "unexplained", ""),
        ("planted", "A pear tree", "unexplained", ""),
    ],
)
def test_the_cause(question, answer, kind, words):
    (cause,) = failure(row(question, answer)).causes
    assert cause.kind == kind
    assert words in cause.message


def test_no_turn_is_named_for_words_that_turns_elsewhere_have_too(monkeypatch):
    assert failure(row("planted", "Rhubarb")).causes[0].kind == "other_turn"
    monkeypatch.setitem(SESSIONS, MARCH, [*SESSIONS[MARCH][:2], ("Orla", "I planted rhubarb."), *SESSIONS[MARCH][3:]])
    assert failure(row("planted", "Rhubarb")).causes[0].kind == "unexplained"


def test_a_cited_turn_is_not_another_turn(monkeypatch):
    monkeypatch.setitem(ASKED, "planted", (*ASKED["planted"][:2], ["D2:1", "D2:6"]))
    assert failure(row("planted", "Rhubarb")).causes[0].kind == "unexplained"


@pytest.fixture(scope="module")
def locomo(samples):
    return open_paths([str(samples / "locomo/locomo10.json")])


def test_the_labelled_failures_are_diagnosed_well_enough(samples, locomo):
    found = [part / whole for part, whole in shares(list(labelled_failures(samples / "locomo", locomo))).values()]
    assert all(share >= least for share, least in zip(found, (0.8, 0.9, 0.5, 0.5, 0.65, 0.85), strict=False)), found


@pytest.mark.parametrize(
    ("run", "counts"), [("zep_locomo_grades", range(22, 31)), ("memobase_eval_0710_3000", range(4))]
)
def test_zep_often_gives_the_sessions_date_and_memobase_hardly_ever(samples, locomo, run, counts):
    results = graded_path(samples / f"locomo/runs/{run}.json", locomo).results
    assert sum(result.causes[0].kind == "session_date" for result in results if result.failed) in counts


def test_any_jumble_is_diagnosed_with_proofs_that_lie_within_their_texts():
    said = [text for turns in SESSIONS.values() for _, text in turns]
    marks = [
        "\n",
        "\n\n",
        "\n- ",
        "\n[1] ",
        "\n2. ",
        "\n# ",
        ": ",
        "(",
        ")",
        "{",
        '"',
        "<A>",
        "Orla: ",
        "猫",
        "İ",
        "D1:1",
    ]
    pieces = [*said, *(text[:20] for text in said), *marks * 2, MARCH, "2 May 2026", "last week", "3", "no"]
    random = Random(0)

    def jumble(most):
        return " ".join(random.choices(pieces, k=random.randrange(most)))

    for _ in range(25):
        rows = [row(name, jumble(4), [jumble(8) for _ in range(random.randrange(4))]) for name in ASKED]
        store = {"run/store.jsonl": jsonl([{"text": jumble(4) or "x"}])} if random.random() < 0.5 else {}
        for result in graded({"run/answers.jsonl": jsonl(rows), **store}, harbour()).results:
            assert len(result.causes) == 1
            assert result.stage.name == STAGE_OF.get(result.stage.reason, "unknown")
            for proof in result.stage.proofs:
                assert all(marked(result.trajectory.turns[proof.turn].text, proof.turn_spans))
                assert not proof.note or all(marked(proof.note.text, proof.note_spans))
                assert not (proof.note and proof.given) or proof.note in result.seen


def test_a_weak_tie_does_not_blame_the_memory(samples, locomo):
    results = graded_path(samples / "locomo/runs/mem0_conv42.json", locomo).results
    assert [each.stage.name for each in results if each.key.id in ("q-f15932fe", "q-486418e6")] == ["retrieval"] * 2


def test_a_note_that_fits_two_turns_alike_is_blamed_for_neither(monkeypatch):
    assert failure(row("den", "A sofa", ["Bram has a den."])).stage.reason == "detail_lost"
    monkeypatch.setitem(SESSIONS, MAY, [*SESSIONS[MAY], ("Bram", "My den gets a little cold in the winter.")])
    assert failure(row("den", "A sofa", ["Bram has a den."])).stage.name == "unknown"
