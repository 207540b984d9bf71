import pytest

from camebench_core.text.sentences import sentences


@pytest.mark.parametrize(
    "parts",
    [
        ["It was in 2023.", "Mrs. Lee said so!", "Really?"],
        ['She said "go."', "It costs $4.50, e.g. at noon."],
        ["1. See Siepr (n.d.) first.", "Then stop"],
    ],
)
@pytest.mark.parametrize("gap", [" ", "\n", " \n\n "])
def test_where_sentences_end(parts, gap):
    assert sentences(gap.join(parts)) == parts
