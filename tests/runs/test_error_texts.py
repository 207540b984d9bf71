import pytest

from tests.support.builders import benchmark_of, graded, harness_files, result_of


@pytest.mark.parametrize(
    "text",
    [
        "Error code: 429 - {'error': {'message': 'Rate limit reached'}}",
        "ERROR: Request timed out.",
        'Traceback (most recent call last):\n  File "a.py", line 1\nKeyError: 3',
        "openai.RateLimitError: slow down",
        "[ERROR] no reply",
        "Error generating answer: connection reset",
        "An error occurred while calling the model: 503",
        "Request timed out.",
    ],
)
def test_an_error_text_is_a_failed_generation_in_any_format(text):
    result = result_of(benchmark_of(), "hotel", text)
    assert (result.status, result.f1, result.prediction.answer) == ("error", 0, text)
    assert graded(harness_files({"hotel": (text, 0, [1])}), benchmark_of()).results[0].status == "error"


@pytest.mark.parametrize(
    "text",
    [
        "The booking failed with Error code: 429 - too many guests.",
        "Error Bay Inn",
        "An error in the booking made them choose Elm Court Hotel.",
        "Errors: none. Elm Court Hotel",
        "A ValueError: that is what she saw.",
    ],
)
def test_an_answer_that_mentions_an_error_stays_an_answer(text):
    assert result_of(benchmark_of(), "hotel", text).status != "error"


def test_an_error_text_can_be_the_gold():
    row = {"question": "What did my script print?", "gold": "KeyError: 3", "prediction": "KeyError: 3"}
    assert graded([row]).summary.f1 == 1
