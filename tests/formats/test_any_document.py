"""No document, however odd, ends in anything but a figure or a message."""

from contextlib import suppress

from hypothesis import given
from hypothesis import strategies as st

from camebench_core.files.sources import SourceFile
from camebench_core.problems import InputError
from camebench_core.runs.reading import previews
from tests.support import wild
from tests.support.builders import graded
from tests.support.wild import files, outcomes

KEYS = st.sampled_from(
    [
        *("question", "id", "question_id", "answer", "gold", "a_prediction", "b_prediction", "response", "correct"),
        *("judge", "votes", "score", "f1", "context", "retrieved", "turn_ids", "sessions", "evidence", "category"),
        *("results", "settings", "latency", "accuracy", "error", "columns", "data", "text", "0", "1", "", "a.b"),
    ]
)
CELLS = st.sampled_from(
    [
        *(
            None,
            True,
            False,
            0,
            1,
            0.5,
            -3,
            10**30,
            1e308,
            "",
            " ",
            "yes",
            "ERROR",
            "D1:1",
            "session_2",
            "²",
            "[",
            "[]",
        ),
        *(
            "{}",
            '{"label": "CORRECT"}',
            "['D1:1', 2]",
            "[1, {2}]",
            "50%",
            "conv-7",
            "Some words",
            outcomes()[0].question,
        ),
    ]
)
VALUES = st.recursive(CELLS, lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=5))
ROWS = st.dictionaries(KEYS, VALUES, max_size=6).map(lambda row: {"question": outcomes()[1].question} | row)


@given(st.dictionaries(KEYS, VALUES | st.lists(ROWS, max_size=3), max_size=4) | st.lists(ROWS, max_size=4))
def test_any_document_is_read_or_refused_with_a_message(document):
    given_files = [SourceFile.of(*file) for file in files(document).items()]
    for benchmark in (wild.locomo(), None):
        assert len(previews(given_files, {}, benchmark)) <= 1
        with suppress(InputError):
            assert 0 <= (graded(files(document), benchmark).summary.f1 or 0) <= 1
