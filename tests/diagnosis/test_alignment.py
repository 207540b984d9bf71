import json
from datetime import date
from random import Random

import pytest

from camebench_core.diagnosis.notes import memory
from camebench_core.diagnosis.notes.memory import Memory, memories
from camebench_core.diagnosis.terms import has_term, terms
from camebench_core.text.words import fold
from tests.diagnosis.harbour import APRIL, MARCH, SESSIONS, failure, harbour, row
from tests.support.builders import graded

FERRY, QUINCE = "Orla repainted the ferry teal.", "Orla planted a quince."


def seen(*snippets):
    trajectory = harbour().trajectories["conv-1"]
    texts = tuple(snippet if isinstance(snippet, str) else json.dumps(snippet) for snippet in snippets)
    return Memory(trajectory, {"q": texts}, []).seen("q")


@pytest.mark.parametrize(
    "snippets",
    [
        [f"[1] {FERRY} (as of {MARCH})  (tags: boats)\n[2] {QUINCE} (as of {APRIL})"],
        [f"Memories of Orla:\n1. {FERRY} [2021-03-10]\n\nMemories of Bram:\n1. {QUINCE} [2021-04-04]"],
        [f"Note 1\nDate: 2021-03-10\n{FERRY}\n\nNote 2\nDate: 2021-04-04\n{QUINCE}"],
        [f"{MARCH}: {FERRY}\n{APRIL}: {QUINCE}"],
        [f"## Session 1 (10 March 2021)\n\n- {FERRY}\n\n## Session 2 (4 April 2021)\n\n- {QUINCE}"],
        [f"{FERRY}\nTime: 2021/03/10 (Wed) 13:00\n---\n{QUINCE}\nTime: 2021/04/04 (Sun) 14:00"],
        [
            f"# The facts\n<FACTS>\n  - {FERRY} (event_time: 2021-03-10T13:00:00Z)\n"
            f"  - {QUINCE} (Date range: 2021-04-04 14:00:00 - present)\n</FACTS>"
        ],
        ["Memories:\n" + json.dumps([f"{MARCH}: {FERRY}", f"{APRIL}: {QUINCE}"], indent=2)],
        [[f"[{MARCH}] {FERRY}", f"[{APRIL}] {QUINCE}"]],
        [{"memory": FERRY, "timestamp": MARCH, "score": 0.9}, {"body": QUINCE, "metadata": {"time": 1617544800}}],
        [
            {
                "count": 2,
                "edges": [{"fact": FERRY, "valid_at": "2021-03-10"}, {"fact": QUINCE, "valid_at": "2021-04-04"}],
            }
        ],
    ],
)
def test_notes_of_any_shape_come_out_alike(snippets):
    assert [(note.text, note.time.date(), note.turns, note.tie) for note in seen(*snippets)] == [
        (FERRY, date(2021, 3, 10), (0,), "matched"),
        (QUINCE, date(2021, 4, 4), (7,), "matched"),
    ]


def test_a_numbered_summary_keeps_its_own_sections_and_is_tied_to_each_turn():
    summary = "SUMMARY:\nOrla repainted the ferry.\n\nFACTS:\n- Bram practises the oboe.\nWHEN: 2021-03-10"
    first, second = seen(f"[1] {summary}\n[2] {QUINCE}")
    assert (first.text, first.time.day, first.turns, second.text) == (summary, 10, (0, 1), QUINCE)


def test_a_chunk_of_dialogue_is_one_note_and_a_list_within_a_turn_splits_nothing():
    chunks = [SESSIONS[APRIL][1:5], SESSIONS[MARCH][:2]]
    text = "\n\n".join(
        "\n".join([f"[{stamp}]", *(f"{speaker}: {said}" for speaker, said in chunk)])
        for stamp, chunk in zip((APRIL, MARCH), chunks, strict=True)
    )
    assert [(note.verbatim, note.tie, note.time.month) for note in seen(text)] == [
        ((8, 9, 10, 11), "quoted", 4),
        ((0, 1), "quoted", 3),
    ]


def test_turns_of_different_days_are_notes_of_their_own():
    lines = [f"[{stamp}] Orla: {SESSIONS[stamp][0][1]}" for stamp in (APRIL, MARCH)]
    assert [(note.verbatim, note.time.month) for note in seen("\n".join(lines))] == [((7,), 4), ((0,), 3)]


@pytest.mark.parametrize(
    ("snippet", "turns", "tie", "verbatim"),
    [
        ("Something about boats (D1:4)", (3,), "quoted", ()),
        ({"turn_id": "D1:2", "text": FERRY}, (1,), "quoted", ()),
        ("Bram: My sister opened a bakery in Tromsø. It sells card", (3,), "quoted", ()),
        ('Bram said, "my sister opened a bakery in Tromsø - it sells cardamom buns"', (3,), "quoted", (3,)),
        ("Orla: Good for you.", (2, 9), "quoted", (2, 9)),
        (f"{APRIL}: Orla: Good for you.", (9,), "quoted", (9,)),
        ({"subject": "Bram", "relation": "practises", "object": "oboe"}, (1,), "matched", ()),
        (
            "Bram plays the banjo at a folk club, and his sister runs a bakery with cardamom buns.",
            (3, 8),
            "matched",
            (),
        ),
        (f'{FERRY} Bram opened no bakery, and asked "where do you keep it?"', (0, 3, 5), "matched", (5,)),
        ("Bram planted something.", (12,), "matched", ()),
        ("Orla values friendship above all.", (), None, ()),
    ],
)
def test_how_a_note_is_tied(snippet, turns, tie, verbatim):
    (note,) = seen(snippet)
    assert (tuple(sorted(note.turns)), note.tie, note.verbatim) == (turns, tie, verbatim)


def test_a_note_is_aligned_once_whatever_its_rank_and_score(monkeypatch):
    aligned = []
    monkeypatch.setattr(memory, "align", lambda note, _: aligned.append(note.text) or note)
    rows = [
        row("when", "x", [{"memory": FERRY, "score": 0.9}, {"memory": QUINCE, "score": 0.2}]),
        row("planted", "x", [{"memory": QUINCE, "score": 0.7}]),
    ]
    pooled = memories(graded(rows, harbour()).run)["conv-1"]
    assert aligned == []
    assert [len(reached) for reached in pooled.notes.values()] == [1, 2]
    assert aligned == [FERRY, QUINCE]


def test_a_snippet_is_the_stored_note_with_its_text_but_the_reader_saw_only_that_text():
    store = [{"turn_id": "D2:1", "text": "A tree.", "entity": "quince"}, {"turn_id": "D1:1", "text": FERRY}]
    result = failure(row("planted", "A pear", ["A tree."]), store=store)
    assert [(note.turns, note.entity, len(reached)) for note, reached in result.memory.notes.items()] == [
        ((7,), "quince", 1),
        ((0,), "", 0),
    ]
    assert (result.stage.name, len(result.memory.unnoted)) == ("memory", 16)


def test_estimated_recall_is_kept_apart_from_recorded_recall():
    def figures(*notes, **more):
        result = failure(row("instruments", "x", *notes, **more))
        return result.basis, result.estimated_recall, result.answer_turn_recall

    assert figures(["Bram practises the oboe."]) == ("matched", 0.5, None)
    assert figures([SESSIONS[MARCH][1][1]]) == ("quoted", 0.5, None)
    assert figures(turn_ids=["D1:2"]) == ("turn_ids", None, 0.5)
    assert figures(["Bram practises the oboe."], turn_ids=["D1:1"]) == ("matched", None, 0)
    assert figures() == (None, None, None)


def test_scanning_finds_the_terms_that_indexing_does():
    words = [
        "went",
        "goes",
        "gone",
        "Cafés",
        "cat",
        "category",
        "three",
        "3",
        "1,250",
        "13",
        "happy",
        "possibility",
        "dying",
        "ties",
        "kids",
        "猫",
        "o'clock",
        "x-ray",
    ]
    random = Random(0)
    for _ in range(200):
        text = random.choice((" ", "\n", ", ")).join(random.sample(words, 4))
        assert {term for term in terms(" ".join(words)) if has_term(fold(text), term)} == terms(text)


@pytest.mark.parametrize("run", ["bm25_flan_t5", "minilm_flan_t5"])
@pytest.mark.parametrize("as_one_string", [False, True])
def test_the_text_of_retrieved_turns_gives_the_stages_that_their_ids_give(samples, real, run, as_one_string):
    turns = {turn.id: turn for trajectory in real.trajectories.values() for turn in trajectory.turns}
    rows = [json.loads(line) for line in (samples / f"runs/samples/{run}.jsonl").read_text().splitlines()]
    by_ids = [result.stage and result.stage.name for result in graded(rows, real).results]
    for each in rows:
        texts = [f"{turns[turn_id].role}: {turns[turn_id].text}" for turn_id in each.pop("turn_ids")]
        each["memory_snippets"] = ["\n".join(texts)] if as_one_string else texts
    assert [result.stage and result.stage.name for result in graded(rows, real).results] == by_ids


def test_a_cut_copy_credits_only_turns_that_open_with_it(real):
    for trajectory in real.trajectories.values():
        openings = [turn.text[:120] for turn in trajectory.turns]
        for note in Memory(trajectory, {"q": tuple(openings)}, []).seen("q"):
            assert note.turns == tuple(
                index for index, text in enumerate(openings) if text.strip() == note.text.strip()
            )


def test_an_opening_that_two_turns_share_counts_half_for_each(monkeypatch):
    twin = ("Orla", "I planted a quince by the shed, and later a pear.")
    monkeypatch.setitem(SESSIONS, APRIL, [*SESSIONS[APRIL], twin])
    shared, own = twin[1][:28], SESSIONS[APRIL][0][1][:45]
    recalls = [failure(row("planted", "x", notes)).estimated_recall for notes in ([shared], [own], [twin[1][:45]])]
    assert recalls == [0.5, 1, 0]
