"""Finds the items that a reply gives as its answer, and where they stand in it."""

import re
from dataclasses import replace

from camebench_core.answers.abstention import abstains
from camebench_core.answers.items import answer_items, lexicon
from camebench_core.answers.prose.asked import asked_by
from camebench_core.answers.prose.choosing import WHOLE_PLAN, chosen
from camebench_core.answers.prose.offers import offers_in
from camebench_core.answers.prose.skimming import glances
from camebench_core.answers.prose.statements import statements
from camebench_core.answers.prose.vocabulary import is_chatter, is_label, words_of
from camebench_core.answers.reply import labelled, spoken
from camebench_core.answers.splitting import is_structured, list_pieces
from camebench_core.domains.travel import PLAN_SLOT
from camebench_core.model import Question, Trajectory
from camebench_core.scoring import Item
from camebench_core.text.finding import is_denied
from camebench_core.text.names import Lexicon, name_key
from camebench_core.text.values import sole_value
from camebench_core.text.words import Span, plain, trimmed

Located = tuple[tuple[Item, ...], tuple[Span, ...]]
_LONGEST_TERSE = 1000
_PUNCTUATED = re.compile(r"[.!?]\s|[:|*~<>—–→❌✗]| - |\((?!\d{4}|n\.)")
_MARKED = re.compile(r"~~|[❌✗?]")
_LEAD_IN = re.compile(r"(?:(?:based on|according to|from|looking at)\b[^,.]{0,60}|sure|well|okay)[,!]\s+", re.I)
_RESULT_KEY = re.compile(r'"(?:response|result|output|prediction|final)"\s*:\s*(?:"([^"]*)"|(\[[^\]]*\]|[\d.]+))', re.I)
_REMARK_KEY = re.compile(r'"(?:thought|reason|explan|rationale|note|confidence|reject|comment)\w*"\s*:', re.I)
_POINTS_BACK = re.compile(r"\W*(?:\w+ ){1,3}above\W*")
_STRAY = re.compile(r"[A-Z][\w ]*")
_FENCED = re.compile(r"```\w*\n\s*([\[{].*?)\s*```", re.S)


def locate(question: Question, reply: str, gold: tuple[Item, ...], trajectory: Trajectory) -> Located:
    """No items for a reply that abstains or says nothing."""
    known, said = lexicon(trajectory), spoken(reply)
    answer = labelled(reply, said) or _data_in(reply, said)
    span = answer if answer and not _POINTS_BACK.fullmatch(reply, *answer) else said
    text = reply[slice(*span)]
    if _is_terse(text, known, gold):
        items = answer_items(text, gold, trajectory)
        is_recognised = any(item.name or item.value is not None for item in items)
        return items if is_recognised or not _abstains(text, question) else (), (span,)
    if located := _in_prose(question, reply, span, gold, known):
        return located
    return ((), (span,)) if _abstains(text, question) else _unrecognised(reply, span, known)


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
        return not _REMARK_KEY.search(text) and all(
            len(piece) < 200 and _is_item(piece, known, in_list=True) for _, piece in list_pieces(text, known)
        )
    if len(text) > _LONGEST_TERSE:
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
        elif not number or not _STRAY.fullmatch(segment) or is_chatter(words_of(segment)[0]) or known.mentions(segment):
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
    return len(mentions) == 1 and len(rest) <= 1 and not any(is_chatter(word) or word.endswith("ed") for word in rest)


def _in_prose(question: Question, reply: str, span: Span, gold: tuple[Item, ...], known: Lexicon) -> Located | None:
    asked, text = asked_by(question.text, gold), plain(reply)
    for places in glances(text, *span, asked):
        picked = chosen(offers_in(text, statements(text, *span, places), known, asked), asked)
        firm = [offer for _, offer in picked if offer.is_firm]
        if not firm and _abstains(reply[slice(*span)], question):
            return None
        is_whole = not asked.is_plan or len({slot for slot, _ in picked}) >= WHOLE_PLAN
        if is_whole and any(offer.stance.firmness > 0 or offer.statement.block >= 0 for offer in firm):
            break
    if not picked:
        return None
    items: dict[object, Item] = {}
    for slot, offer in picked:
        for start, end, name, value, *_ in offer.candidates:
            key = slot, name or (name_key(text[start:end]) if value is None else value)
            items.setdefault(key, Item(reply[start:end], slot, name, value))
    parts = sorted({(offer.candidates[0].start, offer.candidates[-1].end) for _, offer in picked})
    return tuple(items.values()), tuple(parts)


def _unrecognised(reply: str, span: Span, known: Lexicon) -> Located:
    """A reply that puts no name or number forward is one item: its first statement."""
    start, end = labelled(reply, span, stated=True) or span
    lead_in = _LEAD_IN.match(reply, start, end)
    first = next(statements(reply, lead_in.end() if lead_in else start, min(end, start + 400)), None)
    if first is None or not any(map(str.isalnum, reply[first.start : first.end])):
        return (), (span,)
    start, end = trimmed(reply, first.start, first.end)
    text = reply[start:end]
    mistyped = [] if known.mentions(text, typos=False) else known.mentions(text)
    name = mistyped[0].name if len(mistyped) == 1 and not is_denied(text, mistyped[0].start) else None
    return (Item(text, name=name),), ((start, end),)
