import json

import pytest

from camebench_core.results.evaluation import retrieval_of
from tests.support.builders import benchmark_of, ids, jsonl, run_of


def misses(question, k=None, files=None, **row):
    run = run_of({"run.jsonl": jsonl([{"question_id": question, **row}]), **(files or {})}, benchmark_of())
    return next(result for result in retrieval_of(run, k=k).results if result.key.id == question).misses


@pytest.mark.parametrize(
    ("question", "row", "kinds"),
    [
        ("hotel", {"turn_ids": ids(2)}, ["next_to_hit", "reference"]),
        ("hotel", {"turn_ids": ids(4, 10)}, ["same_partition"]),
        ("hotels", {"turn_ids": ids(5)}, ["outranked", "no_shared_word"]),
        ("hotel", {"turn_ids": ids(10), "cut_turn_ids": ids(1)}, ["cut"]),
        ("hotel", {"turn_ids": ids(10, 5, 1), "k": 2}, ["cut"]),
        ("hotel", {"turn_ids": [], "context_tokens": 0}, ["nothing_retrieved"] * 2),
    ],
)
def test_each_missed_turn_has_one_kind(question, row, kinds):
    assert list(misses(question, **row).missed.values()) == kinds


def test_a_turn_that_the_store_lacks_was_never_stored():
    notes = [{"text": "The user takes the first hotel.", "turn_id": ids(10)[0]}]
    found = misses("hotel", files={"store.jsonl": jsonl(notes)}, memory_snippets=[json.dumps(notes[0])])
    assert found.missed == {0: "never_stored"}


def test_each_retrieved_turn_has_one_kind_by_the_labels():
    assert list(misses("hotel", turn_ids=ids(1, 7, 4, 8, 5)).retrieved.values()) == [
        *("needed", "overruled", "same_entity", "wrong_entity", "unrelated")
    ]
