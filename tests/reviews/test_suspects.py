from dataclasses import replace

import pytest

from camebench_core.experiments.run_scores import scores_of
from camebench_core.results.evaluation import Evaluation
from camebench_core.reviews.suspects import Suspects
from tests.support.builders import benchmark_of, graded


def reasons(evaluation, *others):
    result = next(each for each in evaluation.results if each.f1 is not None)
    return {each.reason: each.detail for each in Suspects(evaluation, *others).of(result)}


def free_text(gold, answer, **verdict):
    return graded([{"question": "Which instruments does Bram play?", "gold": gold, "prediction": answer, **verdict}])


@pytest.mark.parametrize(
    ("gold", "answer", "score", "expected"),
    [
        ("oboe and banjo", "oboe", 1, ["gold_absent"]),
        ("oboe and banjo", "He plays banjos, and the oboe too.", 1, []),
        ("oboe and banjo", "oboe", 0, []),
        ("oboe and banjo", "He plays the banjo and the oboe.", 0, ["gold_held"]),
        ("oboe and banjo", "<think>oboe and banjo?</think> The flute.", 0, []),
    ],
)
def test_a_free_text_verdict_is_held_against_the_gold(gold, answer, score, expected):
    assert list(reasons(free_text(gold, answer, llm_score=score))) == expected


@pytest.mark.parametrize(
    ("answer", "score", "expected"),
    [
        ("Elm Court Hotel", 1, {"gold_absent": "The answer lacks “Café Río Lodge”."}),
        ("Elm Court Hotel, Café Río Lodge", 1, {}),
        ("Elm Court Hotel, Café Río Lodge, Birch Bay Inn", 0.8, {}),
        ("Elm Court Hotel, Café Río Lodge", 0.5, {"gold_held": "Check whether the rest of the answer makes it wrong."}),
    ],
)
def test_a_lists_verdict_is_held_against_its_items(answer, score, expected):
    assert reasons(graded([{"id": "hotels", "prediction": answer, "f1": score}], benchmark_of())) == expected


def test_split_votes_are_suspect():
    judged = free_text("oboe", "an oboe", llm_score=1)
    voted = {key: replace(each, votes=(True, False, True)) for key, each in judged.run.predictions.items()}
    found = reasons(Evaluation(replace(judged.run, predictions=voted), judged.grader))
    assert found == {"split_votes": "2 of the judge's 3 votes passed it."}


@pytest.mark.parametrize(
    ("answer", "score", "is_suspect"), [("flute", 1, True), ("flute", 0, False), ("oboe", 1, False)]
)
def test_only_the_same_answer_graded_otherwise_in_another_run_is_suspect(answer, score, is_suspect):
    other = scores_of([free_text("oboe", answer, llm_score=score)])
    found = reasons(free_text("oboe", "flute", llm_score=0), (), [("theirs", other)])
    assert found == ({"runs_disagree": "The same answer is correct in theirs (recorded scores)."} if is_suspect else {})


def test_graders_that_disagree_are_suspect_and_more_reasons_come_first():
    rows = [
        {"id": "hotel", "prediction": "Birch Bay Inn", "f1": 0},
        {"id": "price", "prediction": "1250, or 88.10", "f1": 0.2},
        {"id": "hotels", "prediction": "Elm Court Hotel", "f1": 1},
    ]
    recorded, fuzzy = (graded(rows, benchmark_of(), grader) for grader in ("recorded", "fuzzy"))
    suspects = Suspects(recorded, [fuzzy])
    assert [result.key.id for result in suspects.among(recorded.results)] == ["hotels", "price"]
    assert [result.key.id for result in suspects.among(recorded.results, "gold_absent")] == ["hotels"]


def test_the_queue_holds_a_tenth_with_the_likeliest_first_and_no_answer_for_being_wordy():
    def row(number, question, gold, answer):
        return {"id": f"q{number}", "question": f"{question} ({number})", "gold": gold, "prediction": answer}

    wordy = ("What does Bram play?", "oboe", "From all that was said, it is clear that he plays the oboe rather well.")
    reworded = ("How did Bram feel?", "that it had all been worth the effort", "He was glad.")
    partial = ("What does Bram play?", "oboe, banjo", "The oboe.")
    misdated = ("When did Bram move?", "9 March 2021", "On 2 June 2021.")
    asked = [*[wordy] * 30, *[reworded] * 8, partial, misdated]
    rows = [{**row(number, *each), "llm_score": 1} for number, each in enumerate(asked)]
    recorded, fuzzy = (graded(rows, None, grader) for grader in ("recorded", "fuzzy"))
    suspects = Suspects(recorded, [fuzzy])
    assert [result.key.id for result in suspects.among(recorded.results)] == ["q39", "q38", "q30", "q31"]
    assert suspects.of(recorded.results[0]) == []
