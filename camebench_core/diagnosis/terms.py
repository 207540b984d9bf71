"""A text's terms: the stems of the words that carry its meaning."""

from collections.abc import Collection
from functools import lru_cache
from itertools import chain

from camebench_core.text.numbers import NUMBER_WORDS, in_digits
from camebench_core.text.words import Span, stem, tokens, words

_FUNCTION_WORDS = """
a about above after again ago all almost along already also always am an and another any anyone anything are aren around
as at away back be because been before being between both but by can could couldn d did didn do does doesn doing don
done down during each either else even ever every for from get gets getting got had hadn has hasn have haven having he
her here hers herself him himself his how i if in including into is isn it its itself just kind like likely ll lot lots
m many may me might more most much must my myself nd no nor not now of off oh ok okay on once only onto or other others
our ours ourselves out over own quite rd re really s same she should so some someone something st still such t th than
that the their theirs them themselves then there these they thing things this those though through to too type types
kinds under until up upon us ve very was wasn way we well were weren what when where whether which while who whom whose
why will with within without would wouldn yeah yes yet you your yours yourself
"""
_REPORTING_WORDS = """
according acknowledges asked asks believes considers described describes expressed expresses expressing finds mentioned
mentions noted notes noting remarks said say says stated states tells thinks told
"""
_STOP_WORDS = frozenset((_FUNCTION_WORDS + _REPORTING_WORDS).split())
_IRREGULAR = """
went:go gone:go made:make took:take taken:take gave:give given:give saw:see seen:see met:meet won:win ran:run
wrote:write written:write bought:buy brought:bring felt:feel found:find lost:lose began:begin begun:begin ate:eat
drew:draw drawn:draw taught:teach built:build kept:keep left:leave sent:send spent:spend sold:sell paid:pay sang:sing
swam:swim flew:fly drove:drive came:come chose:choose chosen:choose broke:break broken:break children:child kid:child
kids:child mom:mother mum:mother dad:father twice:2 pic:photo pics:photo picture:photo pictures:photo image:photo
favourite:favorite fave:favorite
"""
_SAME_AS = dict(pair.split(":") for pair in _IRREGULAR.split())


@lru_cache(maxsize=16384)
def terms(text: str) -> frozenset[str]:
    return frozenset(chain.from_iterable(map(_terms_in_piece, set(text.split()))))


def has_term(folded: str, term: str) -> bool:
    """`term in terms(text)` for a folded text, of which it reads only the words that begin as the term does."""
    for opening in _openings(term):
        at = folded.find(opening)
        while at >= 0:
            end = folded.find(" ", at)
            if term in _terms_in_piece(folded[folded.rfind(" ", 0, at) + 1 : end if end >= 0 else None]):
                return True
            at = folded.find(opening, at + 1)
    return False


@lru_cache(maxsize=256)
def _openings(term: str) -> list[str]:
    """A stem may differ from its word in the last two letters, and a number by its commas."""
    own = term[0] if term[0].isdigit() else term[: max(len(term) - 2, min(len(term) - 1, 3), 1)]
    spelled = [word for word in NUMBER_WORDS if term.isdecimal() and (len(term) > 1 or in_digits(word) == term)]
    return [own, *spelled, *(word for word, same in _SAME_AS.items() if stem(same) == term)]


def spans_of(sought: Collection[str], text: str) -> tuple[Span, ...]:
    """Where a text has these terms. Neighbours make one span."""
    spans: list[Span] = []
    for word in words(text):
        if _term(in_digits(word.folded)) in sought:
            joins = spans and word.start - spans[-1][1] < 12 and not terms(text[spans[-1][1] : word.start])
            spans.append((spans.pop()[0] if joins else word.start, word.end))
    return tuple(spans)


@lru_cache(maxsize=262144)
def _terms_in_piece(piece: str) -> tuple[str, ...]:
    """Splitting at spaces and looking each piece up is several times faster than a pattern over a whole text."""
    return tuple(filter(None, map(_term, tokens(in_digits(piece)))))


def _term(word: str) -> str:
    return "" if word in _STOP_WORDS else stem(_SAME_AS.get(word, word).replace(",", ""))
