"""Answers that are an error's text: scripts often write `str(exception)` where the reply would be."""

import re
from dataclasses import replace

from camebench_core.formats.entries import Prediction
from camebench_core.model import Question
from camebench_core.text.words import shorten

_ERROR_TEXT = re.compile(
    r"""\s*(?:
      Traceback\ \(most\ recent\ call\ last\)
    | (?i:error\ code:\ [45]\d\d\ -\ )
    | [\[<(](?i:(?:\w+[ _])?(?:error|exception))(?:[\]>)]|:)
    | (?i:(?:(?:an?|api|llm|model|generation|request|http)[ _])?(?:error|exception)
        (?:\ (?:occurred|generating|during|calling|processing|while|in)\b[\w ]{0,40})?):\s*\S
    | (?:\w+\.)*[A-Z]\w+(?:Error|Exception|Timeout)(?::\ \S|\()
    | \{\s*["']error["']:\s*["'{]
    | [45]\d\d\ (?:Client|Server)\ Error:
    | (?:ERROR|(?i:request\ timed\ out|connection\ error|error\ generating\ (?:answer|response)))\.?\s*$
    )""",
    re.X,
)


def with_error_text(question: Question, prediction: Prediction) -> Prediction:
    """A failed generation, unless the question asks about an error or the run's own judge accepted the text."""
    if prediction.error or not _ERROR_TEXT.match(answer := prediction.answer or ""):
        return prediction
    is_accepted = prediction.recorded is not None and prediction.recorded.f1 >= 0.5
    if is_accepted or re.search("error|exception", question.gold or "", re.I):
        return prediction
    # The answer stays, since reviews and verdicts are stored under it.
    lines = answer.strip().splitlines()
    return replace(prediction, error=shorten(lines[-1] if "Traceback" in lines[0] else lines[0], 300))
