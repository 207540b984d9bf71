"""Whether an answer declines to answer."""

import re

from camebench_core.model import Question
from camebench_core.text.finding import states
from camebench_core.text.words import fold

_ABSTENTION = re.compile(
    r"\W*(?:[ab]\) )?(?:(?:sorry|unfortunately|answer)\W+)?(?:(?:the |this )?question (?:is )?)?"
    r"(?:(?:not |un)answerable|cannot be answered|i (?:do not|don'?t) know|not mentioned|no information available"
    r"|not enough information|(?:i )?(?:cannot|can'?t) (?:answer|determine|tell)|(?:n/a|unknown|none|not "
    r"available)\W*$)"
    r"(?![^.]*\bbut\b)"
)
_SAYS_NOT_KNOWN = re.compile(
    r"\b(?:no (?:\w+ )?(?:information|mention|record)|not (?:\w+ )?(?:mentioned|specified|provided|stated|enough)"
    r"|(?:not|n't) (?:\w+ )?(?:mention|specify|know|have (?:any|enough|that) information)|never mentioned"
    r"|(?:cannot|can't|unable to) (?:be )?(?:determine|answer)|insufficient information|nothing in the "
    r"(?:conversation|context))"
)


def abstains(answer: str, question: Question) -> bool:
    """A plain refusal, or a conclusion that the facts are lacking. A remark on the way is not enough."""
    text = fold(answer).strip()
    if len(text) < 300 and _ABSTENTION.match(text):
        return True
    sentences = re.split(r"(?<=[.!?])\s+|\n+", text)
    opens_and_stays = len(text) < 600 and not re.search(r"\b(?:however|but|likely|probably)\b", text)
    for sentence in (sentences[-1], *sentences[:opens_and_stays]):
        if lacking := _SAYS_NOT_KNOWN.search(sentence):
            before = sentence[: lacking.start()]
            if not re.search(r"\b(?:al)?though\b", before) and not (question.trap and states(before, question.trap)):
                return question.expects_abstention or not (question.gold and states(answer, question.gold))
    return False


def declines(answer: str, question: Question) -> bool:
    """Abstains, and not merely because the gold itself reads like an abstention, as "Unknown" does."""
    gold_abstains = not question.expects_abstention and abstains(question.gold or "", question)
    return not gold_abstains and abstains(answer, question)
