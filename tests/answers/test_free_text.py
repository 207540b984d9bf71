import json

import pytest

from camebench_core.answers.abstention import declines
from camebench_core.answers.free_text import FreeText
from camebench_core.answers.reply import conclusion
from camebench_core.formats import locomo as locomo_format
from camebench_core.formats import longmemeval
from camebench_core.grading.benchmark_metrics import own_figures
from camebench_core.grading.judge.prompts import judge_requests
from camebench_core.model import Question
from tests.support.builders import benchmark_of, graded, graded_path

ASKED = Question("q", "single-hop", "What did Orla plant by the shed?", "quince", FreeText())
GARDEN = benchmark_of(
    {
        "locomo.json": json.dumps(
            [
                {
                    "sample_id": "conv-1",
                    "conversation": {
                        "session_1": [{"speaker": "Orla", "dia_id": "D1:1", "text": "I planted a quince."}]
                    },
                    "qa": [
                        {"question": ASKED.text, "answer": "quince", "category": 4},
                        {"question": "What did Bram plant by the shed?", "adversarial_answer": "quince", "category": 5},
                    ],
                }
            ]
        ).encode()
    }
)


@pytest.mark.parametrize(
    ("reply", "concluded"),
    [
        ("<think>Maybe a pear, let me see.</think>a quince", "a quince"),
        ("A pear, perhaps.\n</think>\n\na quince", "a quince"),
        ("a quince <think>or was it a pear?</think>", "a quince"),
        ("<think>A pear? Or", ""),
        ("<think>A pear? No.</think>", ""),
        ("Step 1: she has a pear.\n\n**FINAL ANSWER:** a quince\n\nExplanation: she said so.", "a quince"),
        ("## Final answer\na quince", "a quince"),
        ('{"reasoning": "No pear.", "answer": "a quince"}', "a quince"),
        ("Based on the conversation, the answer is a quince. Let me know if you need more!", "a quince."),
        ("She got no answer: the shop was shut.", "She got no answer: the shop was shut."),
        ("To answer this, note that she planted a quince.", "To answer this, note that she planted a quince."),
    ],
)
def test_the_conclusion_of_a_reply(reply, concluded):
    assert conclusion(reply) == concluded


@pytest.mark.parametrize(
    "reply",
    [
        "The context does not provide this information.",
        "The conversation does not say.",
        "I don’t have enough information.",
        "Not in memories.",
        "No relevant memories found.",
        "No date given.",
        "Unknown — no memories available",
        "That isn't covered in the notes I was given.",
        "I'm sorry, but I couldn't find anything about that. Could you tell me more?",
        "It's impossible to tell from these excerpts.",
        "There's no way to know.",
        "I'm not sure.",
        "You never told me that.",
        "I can't recall.",
        "The transcript is silent on this.",
        "None of the retrieved memories mention a shed.",
        "This cannot be determined from the given context.",
        "The information is unavailable.",
        "The memories don't say what Orla planted. They only mention that she repainted a ferry.",
        "Orla has a garden. However, what she planted by the shed is not stated.",
        "Orla has a garden. There is no mention of a shed. Therefore, I cannot provide an answer. Please ask on!",
        "Since the notes never mention a shed, I can't say.",
        "对话中没有提到。",
        "There is no information on what she planted for Mrs. Lee.",
    ],
)
def test_an_abstention_is_known_in_any_wording(reply):
    assert declines(reply, ASKED)


@pytest.mark.parametrize(
    "reply",
    [
        "The context does not say, but it was probably a pear.",
        "The conversation doesn't explicitly state it. However, it mentions that she bought a pear tree.",
        "I don't know for sure. A pear.",
        "Although it is not mentioned directly, she planted a pear.",
        "Not specified; my best guess is a pear.",
        "I'm not sure, maybe a pear?",
        "A pear. No other plants are mentioned.",
        "A pear, although the exact date is not given in the memories.",
        "Since there is no conflicting information, I conclude that it was a pear.",
        "Nothing.",
        "No, she planted a pear.",
        "She didn't know what to plant.",
        "A tree of unknown origin",
    ],
)
def test_a_hedge_that_goes_on_to_answer_is_an_answer(reply):
    assert not declines(reply, ASKED)


def test_thinking_is_neither_graded_nor_sent_to_the_judge():
    reply = "<think>Maybe a pear or a plum, let me see.</think>She said so. Final answer: quince"
    evaluation = graded([{"question": ASKED.text, "prediction": reply}], GARDEN)
    (asking,) = judge_requests(evaluation.run).values()
    assert (evaluation.summary.f1, evaluation.results[0].grade.answer.graded_text) == (1, "quince")
    assert json.loads(asking.prompt.user)["answer"] == "She said so. Final answer: quince"


def test_an_answer_after_a_think_block_gets_full_marks():
    row = {"question": ASKED.text, "prediction": "<think>Maybe a pear or a plum, let me see.</think>quince"}
    assert graded([row], GARDEN).summary.f1 == 1


def test_a_chinese_answer_that_holds_the_gold_scores():
    row = {"question_id": "z1", "question_type": "single-session-user", "answer": "蓝色的皮划艇"}
    assert graded([row | {"hypothesis": "你的是蓝色的皮划艇"}]).summary.f1 == pytest.approx(0.8)


def test_an_abstention_is_right_only_where_one_is_due():
    rows = [
        {"question": question.text, "prediction": "I don't have enough information."}
        for question in GARDEN.trajectories["conv-1"].questions
    ]
    assert [(result.status, result.f1) for result in graded(rows, GARDEN).results] == [("abstained", 0), ("correct", 1)]


@pytest.mark.parametrize("rules", [FreeText(), locomo_format.RULES])
def test_text_without_spaces_is_scored_by_its_characters(rules):
    question = Question("q", "single-hop", "?", "蓝色的皮划艇", rules)
    assert rules.overlap(question, "你的是蓝色的皮划艇。").f1 == pytest.approx(2 * 6 / (6 + 9))


@pytest.mark.parametrize(
    ("kind", "gold", "answer", "f1"),
    [
        ("single-hop", "Painting and hikes", "She paints, the hiking!", 2 * 2 / (2 + 3)),
        ("open-domain", "Likely yes; he plays the banjo", "yes", 2 / 3),
        ("multi-hop", "oboe, banjo", "an old oboe, flute", (2 / 3 + 0) / 2),
        ("temporal", "as is", "I, a", 0),
        ("single-hop", "dying skies", "die sky", 1),
    ],
)
def test_locomo_has_its_own_f1(kind, gold, answer, f1):
    assert locomo_format.RULES.overlap(Question("q", kind, "?", gold, locomo_format.RULES), answer).f1 == pytest.approx(
        f1
    )


def test_locomos_f1_is_the_one_that_its_scripts_record(samples, locomo):
    recorded, ours = (
        graded_path(samples / "locomo/runs/locomo10_qa.json", locomo, name) for name in ("recorded", "fuzzy")
    )
    pairs = [
        (a.f1, round(b.f1, 3))
        for a, b in zip(recorded.results, ours.results, strict=True)
        if a.question.type != "adversarial"
    ]
    assert (len(pairs), [pair for pair in pairs if pair[0] != pair[1]]) == (152, [])
    assert round(ours.summary.f1, 4) == 0.3189


@pytest.mark.parametrize(
    ("run", "at_least", "judged_right"),
    [("zep_locomo_grades", 67, 4), ("memobase_eval_0710_3000", 35, 1), ("mem0_conv42", 36, 0)],
)
def test_real_abstentions_are_seldom_answers_that_a_judge_accepted(samples, locomo, run, at_least, judged_right):
    results = graded_path(samples / f"locomo/runs/{run}.json", locomo).results
    statuses = [result.status for result in results if result.grade.answer.abstained]
    assert statuses.count("abstained") >= at_least
    assert statuses.count("correct") <= judged_right


@pytest.mark.parametrize(
    ("kind", "question_id", "rule"),
    [
        ("multi-session", "a", "only part of the facts"),
        ("temporal-reasoning", "a", "off by one"),
        ("knowledge-update", "a", "earlier states"),
        ("single-session-preference", "a", "need not meet every point"),
        ("temporal-reasoning", "a_abs", "information is missing"),
    ],
)
def test_longmemevals_judge_has_rules_by_type(kind, question_id, rule):
    row = {
        "question_id": question_id,
        "question_type": kind,
        "question": "?",
        "answer": "3 days",
        "hypothesis": "4 days",
    }
    (asking,) = judge_requests(graded([row]).run).values()
    assert rule in asking.prompt.system
    assert ("off by one" in asking.prompt.system) == (rule == "off by one")


def test_longmemeval_has_three_accuracies():
    one, other, *_ = longmemeval.QUESTION_TYPES
    rows = [
        {
            "question_id": name,
            "question_type": kind,
            "hypothesis": "x",
            "answer": "y",
            "autoeval_label": {"label": right},
        }
        for name, kind, right in [("a", one, True), ("b", one, True), ("c_abs", one, False), ("d_abs", other, True)]
    ]
    figures = own_figures([result.grade for result in graded(rows).results])
    assert [(figure.key, figure.value, figure.questions) for figure in figures] == [
        ("overall", 3 / 4, 4),
        ("mean_of_types", pytest.approx((2 / 3 + 1) / 2), 4),
        ("abstention", 1 / 2, 2),
    ]
    assert own_figures([result.grade for result in graded(rows, grader="fuzzy").results]) == []
