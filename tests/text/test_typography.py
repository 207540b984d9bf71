import pytest

from camebench_core.text.item_search import affirms, finder, states
from camebench_core.text.words import fold


@pytest.mark.parametrize(
    ("typeset", "typed"),
    [
        *((f"Long{dash}term", "long-term") for dash in "\u2010\u2011\u2012\u2013\u2014\u2212"),
        *((f"day{space}1", "day 1") for space in "\u00a0\u2009\u202f"),
        ("“Orla’s ‘ferry’”", "\"orla's 'ferry'\""),
        ("immi\u00adgra\u200btion", "immigration"),
    ],
)
def test_what_models_typeset_folds_to_what_people_type(typeset, typed):
    assert fold(typeset) == "".join(map(fold, typeset)) == typed


@pytest.mark.parametrize(
    ("text", "item", "found"),
    [
        ("We liked Bel\u2011Air\u00a0Inn a lot", "Bel-Air Inn", "Bel\u2011Air\u00a0Inn"),
        ("Try Orla's Place", "Orla’s Place", "Orla's Place"),
        ("the Obama White\u2011House (2016) report", "ObamaWH (2016)", "Obama White\u2011House (2016)"),
        ("the rating—4.5—is fair", "4.5", "4.5"),
        ("你的是蓝色的皮划艇吗", "蓝色的皮划艇", "蓝色的皮划艇"),
        ("我住在Elm Court Hotel里", "Elm Court Hotel", "Elm Court Hotel"),
    ],
)
def test_an_item_is_found_however_it_is_typeset(text, item, found):
    assert [text[start:end] for start, end in finder(item).spans(text)] == [found]


def test_typeset_spaces_and_hyphens_hide_no_meaning():
    assert not states("on day\u00a03 and Day\u20113", "3")
    assert not affirms("not\u00a0Elm Court Hotel", "Elm Court Hotel")
