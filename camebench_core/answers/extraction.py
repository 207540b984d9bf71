"""Finds the items that a reply gives as its answer, and where they stand in it."""

import re
from dataclasses import replace
from typing import NamedTuple

from camebench_core.answers.abstention import abstains
from camebench_core.answers.items import answer_items, lexicon
from camebench_core.answers.prose.answer_type import answer_type
from camebench_core.answers.prose.candidates import Candidate
from camebench_core.answers.prose.choice import choose
from camebench_core.answers.reply import labelled, spoken
from camebench_core.answers.splitting import is_structured, list_pieces
from camebench_core.answers.vocabulary import is_filler, is_label, words_of
from camebench_core.domains.travel import PLAN_SLOT
from camebench_core.model import Question, Trajectory
from camebench_core.scoring import Item
from camebench_core.text.item_search import is_denied
from camebench_core.text.names import Lexicon
from camebench_core.text.numbers import sole_value
from camebench_core.text.sentences import sentence_spans
from camebench_core.text.words import Span, plain, trimmed

_LONG = 1200
_ENDS = 300
_LONGEST_TERSE = 1000
_PUNCTUATED = re.compile(r"[.!?]\s|[:|*~<>—–→❌✗]| - |\((?!\d{4}|n\.)")
_MARKED = re.compile(r"~~|[❌✗?]")
_LEAD_IN = re.compile(r"(?:(?:based on|according to|from|looking at)\b[^,.]{0,60}|sure|well|okay)[,!]\s+", re.I)
_RESULT_KEY = re.compile(r'"(?:response|result|output|prediction|final)"\s*:\s*(?:"([^"]*)"|(\[[^\]]*\]|[\d.]+))', re.I)
_REMARK_KEY = re.compile(r'"(?:thought|reason|explan|rationale|note|confidence|reject|comment)\w*"\s*:', re.I)
_KEY = re.compile(r'"([^\W\d][^"]{0,60})"\s*:')
_POINTS_BACK = re.compile(r"\W*(?:\w+ ){1,3}above\W*")
_STRAY = re.compile(r"[A-Z][\w ]*")
_CONCLUSION = re.compile(r"(?:So|Thus|Therefore|Hence),? (?:it|the answer)(?: is|'s| must be) (.+?)\.?$")
_OPENING_ANSWER = re.compile(r"(?:Based on [^,]*, t|T)he answer is (.+?)\.?$")
_SECOND_THOUGHTS = ("Wait", "wait,", "Actually", "Correction", "I meant", "answer is", "final choice")
_NEGATION = re.compile(r"\b(?:not|never|without)\b|n['’]t\b")
_CLOSING_SENTENCE = re.compile(r"\n\n[A-Z](?:[^\s;]* ){6}[^\n;]*[a-z][.!]$| (?:was|were) [^\n]*; [^\n;]*[a-z]\.$")
_FENCED = re.compile(r"```\w*\n\s*([\[{].*?)\s*```", re.S)


class Extracted(NamedTuple):
    items: tuple[Item, ...]
    parts: tuple[Span, ...]
    unclear: bool = False


def extract_answer(question: Question, reply: str, gold: tuple[Item, ...], trajectory: Trajectory) -> Extracted:
    """No items for a reply that abstains or says nothing."""
    known, said = lexicon(trajectory), spoken(reply)
    answer = labelled(reply, said) or _data_in(reply, said)
    span = answer if answer and not _POINTS_BACK.fullmatch(reply, *answer) else said
    text = reply[slice(*span)]
    if text == question.gold or _is_terse(text, known, gold):
        items = answer_items(text, gold, trajectory)
        return Extracted(items if any(map(_is_known, items)) or not _abstains(text, question) else (), (span,))
    if len(text) >= _LONG and (declared := _declared_at_an_end(reply, span, gold, trajectory)):
        return declared
    choice = choose(plain(reply), list(sentence_spans(reply, *span)), known, answer_type(question.text, gold))
    if choice is None:
        return Extracted((), (span,)) if _abstains(text, question) else _unrecognised(reply, span, known)
    distinct: dict[object, Candidate] = {}
    for mention in choice.mentions:
        distinct.setdefault((mention.candidate.item.slot, mention.meaning), mention.candidate)
    found = distinct.values()
    items = tuple(replace(each.item, text=reply[each.start : each.end]) for each in found)
    return Extracted(items, tuple(dict.fromkeys((each.start, each.end) for each in found)) or (span,), choice.unclear)


def _abstains(text: str, question: Question) -> bool:
    """Even if it names the gold in passing: whether it gives it as its answer is settled here."""
    return abstains(text, replace(question, gold=None))


def _data_in(reply: str, said: Span) -> Span | None:
    """JSON in a code block, and in an object the value that stands for the answer under another name."""
    fenced = _FENCED.search(reply, *said) if "```" in reply else None
    start, end = fenced.span(1) if fenced else said
    keyed = _RESULT_KEY.search(reply, start, end) if reply.startswith("{", start) else None
    return keyed.span(keyed.lastindex or 0) if keyed else (start, end) if fenced else None


def _is_terse(text: str, known: Lexicon, gold: tuple[Item, ...]) -> bool:
    """Whether it is nothing but its items, which are then counted as the authors' harness counts them."""
    if is_structured(text):
        # Under different keys stand different things, such as a hotel and its rating, unless they are a plan's slots.
        keys = set(_KEY.findall(text)) - {"plan"}
        is_a_plan = any(item.slot for item in gold) and all(PLAN_SLOT.match(f"{key}:") for key in keys)
        is_a_record = len(keys) > 1 and not is_a_plan
        return not (is_a_record or _REMARK_KEY.search(text)) and all(
            len(piece) < 200 and _is_item(piece, known, in_list=True) for _, piece in list_pieces(text, known)
        )
    if len(text) > _LONGEST_TERSE or _CLOSING_SENTENCE.search(text):
        return False
    if any(item.slot for item in gold):
        return _is_terse_plan(text, known)
    if ":" in text:
        return known.exactly(text) is not None
    return all(_is_item(piece, known, in_list=";" in text) for _, piece in list_pieces(text, known))


def _is_terse_plan(text: str, known: Lexicon) -> bool:
    for number, segment in enumerate(map(str.strip, text.split(";"))):
        if slot := PLAN_SLOT.match(segment):
            places = list_pieces(segment[slot.end() :].replace(" and ", ","), known)
            if ":" in segment[slot.end() :] or not all(_is_item(place, known, in_list=True) for _, place in places):
                return False
        elif not number or not _STRAY.fullmatch(segment) or is_filler(words_of(segment)[0]) or known.mentions(segment):
            return False
    return True


def _is_item(piece: str, known: Lexicon, *, in_list: bool) -> bool:
    if known.exactly(piece) or sole_value(piece) is not None:
        return not _MARKED.search(piece)
    if _PUNCTUATED.search(piece) or not is_label(piece, in_list=in_list):
        return False
    mentions = known.mentions(piece, typos=False)
    if not mentions:
        return in_list or (len(piece.split()) <= 4 and not re.search(r"\d(?!\d*\))", piece))
    rest = words_of(piece[: mentions[0].start] + " " + piece[mentions[0].end :])
    return len(mentions) == 1 and len(rest) <= 1 and not any(is_filler(word) or word.endswith("ed") for word in rest)


def _declared_at_an_end(reply: str, span: Span, gold: tuple[Item, ...], trajectory: Trajectory) -> Extracted | None:
    """A long reply that closes with "So it is A", or opens with "The answer is A", needs no further reading."""
    start, end = span
    closing = max(reply.rfind(". ", start, end - 1) + 2, reply.rfind("\n", start, end) + 1, start)
    declared = _CONCLUSION.match(reply, closing, end)
    if not declared and not any(cue in reply[end - _ENDS : end] for cue in _SECOND_THOUGHTS):
        declared = _OPENING_ANSWER.match(reply, *next(sentence_spans(reply, start, end)))
    if not declared or not _is_terse(declared[1], lexicon(trajectory), gold):
        return None
    items = answer_items(declared[1], gold, trajectory)
    return Extracted(items, (declared.span(1),)) if items and all(map(_is_known, items)) else None


def _is_known(item: Item) -> bool:
    return bool(item.name) or item.value is not None


def _unrecognised(reply: str, span: Span, known: Lexicon) -> Extracted:
    """A reply that puts no name or number forward is one item: its first statement."""
    start, end = labelled(reply, span, stated=True) or span
    lead_in = _LEAD_IN.match(reply, start, end)
    first = next(sentence_spans(reply, lead_in.end() if lead_in else start, min(end, start + 400)), None)
    if first is None or not any(map(str.isalnum, reply[slice(*first)])):
        return Extracted((), (span,))
    start, end = trimmed(reply, *first)
    text = reply[start:end]
    mistyped = [] if known.mentions(text, typos=False) else known.mentions(text)
    name = mistyped[0].name if len(mistyped) == 1 and not is_denied(text, mistyped[0].start) else None
    may_refuse = end < span[1] or len(text.split()) > 6
    return Extracted((Item(text, name=name),), ((start, end),), may_refuse and bool(_NEGATION.search(reply, *span)))
