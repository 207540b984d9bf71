from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

from camebench_core.answers.item_lists import ItemLists
from camebench_core.answers.matching import match_items
from camebench_core.model import Question, Trajectory, Turn
from tests.support.builders import benchmark_of, graded_path, result_of

ENTITIES = (
    "Elm Court Hotel", "Elm Court Hostel", "Elm Court Hotel Annex", "Café Río Lodge", "Hotel A", "Hotel B",
    "Salt and Pepper Museum", "Harvard (2025)", "Harvard (2024)", "ObamaWH (2016)", "CSIS (2023)", "CSIC (2023)",
)  # fmt: skip
PLAN = "Stay at Elm Court Hotel; Lunch at Café Río Lodge; Visit Salt and Pepper Museum and Old Mill"


def match(gold, answer, entities=ENTITIES):
    question = Question("q", "type_4" if gold.startswith("Stay") else "type_1", "?", gold, ItemLists())
    return match_items(question, answer, Trajectory("t", (question,), (Turn("t", "user", b"", entities=entities),)))


@pytest.mark.parametrize(
    ("gold", "answer"),
    [
        ("Café Río Lodge", "the CAFE RIO  lodge."),
        ("Café Río Lodge", "Cafe\u0301 Ri\u0301o Lodge"),
        ("Café Río Lodge", "CafeRio Lodge"),
        ("Café Río Lodge", "Cafe Rio Logde"),
        ("Elm Court Hotel", "The final hotel for Day 1 is **Elm Court Hotel**"),
        ("Hotel A, Hotel B", "The hotels are:\n1. Hotel B\n2. Hotel A"),
        ("Hotel A, Hotel B", "- Hotel A\n• Hotel B"),
        ("Hotel A, Hotel B", "Hotel A and Hotel B"),
        ("Hotel A", "I don't know if it was booked but they chose Hotel A"),
        ('["Hotel A; Hotel B"]', "['Hotel B', 'Hotel A']"),
        ('["Hotel A", "Hotel B"]', '```json\n["Hotel A", "Hotel B"]\n```'),
        ("$76.22", "76.22"),
        ("$76.22", "It costs about USD 76.22 for 2 people"),
        ("$1,250.00", "€1250"),
        ("4.5", "4.5 out of 5"),
        ("4.5", "4.5/5 stars"),
        ("2.0", "2"),
        ("2.0", "2 of 5 stars"),
        ("2.0", "2.0 on a 1-5 scale"),
        ("Hotel A, Hotel B", "1. Hotel A 2. Hotel B"),
        ("Hotel A", '{"answer": "Hotel A", "confidence": 0.9}'),
        ("Elm Court Hotel", "Elm Court Hotel and Spa"),
        ("CSIS (2023); Harvard (2025)", "(CSIS, 2023); Harvard, 2025"),
        (PLAN, "Hotel - Elm Court Hotel\nCafé Río Lodge for lunch\nVisit - Old Mill and Salt and Pepper Museum"),
        ("Harvard (2025)", "Harvard (2025) report"),
        ("Harvard (2025)", "Harvard 2025"),
        ("ObamaWH (2016)", "Obama White House (2016)"),
        ("PaloAlto (2024)", "Palo Alto Networks (2024) report"),
        ("CFR (2024)", "Council on Foreign Relations (2024)"),
        ("HowardLaw (n.d.)", "Howard University Law School (n.d.)"),
        ("N/A", "n/a"),
        (PLAN, "stay at the elm court hotel, lunch at Cafe Rio Lodge, and visit Old Mill, Salt & Pepper Museum."),
        (
            PLAN,
            "Day 1:\n- **Hotel:** Elm Court Hotel\n- Lunch: Café Río Lodge\n- Visit Old Mill; Salt and Pepper Museum",
        ),
    ],
)
def test_what_is_forgiven(gold, answer):
    assert match(gold, answer).score.f1 == 1


@pytest.mark.parametrize(
    ("gold", "answer"),
    [
        ("$184.83", "84.83"),
        ("$76.22", "$76.23"),
        ("4.5", "45"),
        ("4.5", "-4.5"),
        ("5", "4.5 out of 5"),
        ("1", "The 1st hotel of Day 1"),
        ("Harvard (2025)", "Harvard (2024)"),
        ("Harvard (2025)", "Harvard (2026)"),
        ("Harvard (2025)", "Harvard"),
        ("ObamaWH (2016)", "Obama White House (2015)"),
        ("CSIS (2023)", "CSIC (2023)"),
        ("EIG (2024)", "AIG (2024)"),
        ("Elm Court Hotel", "Elm Court Hostel"),
        ("Elm Court Hotel", "Elm Court Hosel"),
        ("Elm Court Hotel", "the Elm Court Hotel Annex"),
        ("Elm Court Hotel Annex", "Elm Court Hotel"),
        ("Elm Court Hotel", "Elm Court Hotel 2"),
        ("Elm Court Hotel", "not the Elm Court Hotel"),
        ("Hotel A", "Hotel B"),
        ("Hotel A", "Hotel C"),
        ("Hotel A", "The user did not choose Hotel A"),
        ("Hotel A", "I don't know whether it was Hotel A"),
        ("Hotel A", "I cannot tell if the user chose Hotel B or Hotel A."),
        ("CSIS (2023)", "CSIS (2023a)"),
        ("2.0", "Restaurant #2"),
        ("Hotel A", "Hotel"),
        ("Hotel A", ""),
        (PLAN, "Stay at Café Río Lodge; Lunch at Elm Court Hotel"),
    ],
)
def test_what_is_never_matched(gold, answer):
    assert match(gold, answer).pairs == ()


@pytest.mark.parametrize(
    ("gold", "answer", "precision", "recall"),
    [
        ("Hotel A", "Hotel A or Hotel B", "1/2", "1"),
        ("Hotel A", "Hotel A or The Grand Mirage", "1/2", "1"),
        ("4.5", "4.5 or 3.7", "1/2", "1"),
        ("Hotel A", "Hotel A/Hilton", "1/2", "1"),
        ("CSIS (2023); Harvard (2025)", "CSIS (2023) and Pew (2020) and Harvard (2025)", "2/3", "1"),
        ("Hotel A", "Hotel A; Hotel A", "1/2", "1"),
        ("Hotel A; Hotel B; Elm Court Hotel", "Hotel B, Nowhere", "1/2", "1/3"),
        (PLAN, "Stay at Elm Court Hotel; Dinner at Café Río Lodge; Visit Old Mill", "2/3", "2/4"),
    ],
)
def test_items_are_counted_one_to_one(gold, answer, precision, recall):
    score, precision, recall = match(gold, answer).score, Fraction(precision), Fraction(recall)
    assert (score.precision, score.recall, score.f1) == pytest.approx(
        (precision, recall, 2 * precision * recall / (precision + recall))
    )


def test_the_match_says_which_matched_which():
    found = match("Hotel A, Hotel B", "Nowhere; hotel b")
    assert (found.pairs, [*map(str, found.omitted)], [*map(str, found.extra)]) == (((1, 1),), ["Hotel A"], ["Nowhere"])


@pytest.mark.parametrize(
    ("answer", "status"),
    [
        ("Question not answerable", "abstained"),
        ("I don’t know.", "abstained"),
        ("N/A", "abstained"),
        ("The conversation does not specify.", "abstained"),
        ("", "wrong"),
        ("Unknown Pleasures Inn", "wrong"),
    ],
)
def test_an_abstention_is_told_from_a_wrong_answer(answer, status):
    result = result_of(benchmark_of(), "hotel", answer)
    assert (result.status, result.f1) == (status, 0)


NAMES = st.lists(st.sampled_from(ENTITIES), unique=True, max_size=6)


@given(
    NAMES.filter(bool),
    NAMES,
    st.sampled_from(["; ", ", ", "\n- ", " or "]),
    st.sampled_from([str, str.upper, str.lower]),
)
def test_lists_of_known_names_score_as_sets(gold, answer, separator, case):
    found = match("; ".join(gold), case(separator.join(answer)))
    assert (len(found.pairs), len(found.answer)) == (len(set(gold) & set(answer)), len(answer))


@given(st.integers(0, 10**7), st.integers(0, 10**7))
def test_numbers_match_only_when_equal(gold, answer):
    assert match(f"${gold / 100:,.2f}", f"about {answer / 100}").score.f1 == (gold == answer)
    assert match(f"${gold / 100:,.2f}", f"about {gold / 100}").score.f1 == 1


@given(st.text(max_size=60), st.text(max_size=60))
def test_any_text_gives_a_one_to_one_match_and_matches_itself(gold, answer):
    pairs = match(gold, answer).pairs
    assert len({g for g, _ in pairs}) == len({a for _, a in pairs}) == len(pairs)
    own = match(gold, gold)
    assert len(own.pairs) == len(own.gold)


def test_the_fuzzy_grader_agrees_with_the_real_judge(samples):
    def differing(name):
        judge, fuzzy = (graded_path(samples / "runs" / name, grader=grader).results for grader in ("recorded", "fuzzy"))
        return [
            (a.key.id[:8], round(a.f1, 4), b.f1) for a, b in zip(judge, fuzzy, strict=True) if abs(a.f1 - b.f1) > 1e-6
        ]

    assert differing("stitch-traj-9") == []
    assert differing("stitch-traj-8") == [("53d2e61e", 0.8, 1.0)]


def test_a_known_name_keeps_its_comma():
    found = match("Salt, Smoke & Co, Hotel A", "salt, smoke & co", ("Salt, Smoke & Co", "Hotel A"))
    assert (len(found.gold), found.pairs) == (2, ((0, 0),))
