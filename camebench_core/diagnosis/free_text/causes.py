"""What is wrong with a free-text answer. Each rule answers only when dates, numbers or turns prove it."""

import re

import numpy as np

from camebench_core.diagnosis.case import Case
from camebench_core.diagnosis.notes.alignment import statements
from camebench_core.diagnosis.outcome import Cause, quoted
from camebench_core.diagnosis.terms import spans_of, terms
from camebench_core.text.dates import (
    Period,
    day_of,
    durations_in,
    fits,
    in_words,
    periods_meant,
    relative_phrases,
    relative_times_in,
    without_dates,
)
from camebench_core.text.item_search import states
from camebench_core.text.numbers import in_digits
from camebench_core.text.words import around, listed, shorten, tokens

_NEGATION_OR_HEDGE = re.compile(r"\b(?:not|no|never|neither|or|but|either|instead)\b|n['’]t\b")
_MOST_EXTRA_TERMS = 3
_MOST_RELATIVE_TIMES = 20
_LEAST_COPIED = 0.6
_NEAR = 2
_ABOUT_MEMORY = "answer based context conversation indicated information memory provided recently recorded specifically"
NO_RULE_APPLIES = Cause.of("unexplained", "No date, number or other turn shows what the answer was confused with.")


def text_causes(case: Case) -> tuple[Cause, ...]:
    """One cause, or none beyond the abstention itself."""
    if case.question.expects_abstention:
        return (_not_abstained(case),)
    return () if case.grade.answer.abstained else (_main_cause(case),)


def is_unexplained(case: Case) -> bool:
    return any(cause.kind == "unexplained" for cause in text_causes(case))


def _main_cause(case: Case) -> Cause:
    if agreeing(case):
        return Cause.of("grader_disagrees", "The answer holds all of the gold and nothing against it.")
    if case.needs.when:
        found = _date(case, case.needs.when)
    else:
        found = _duration(case) or _count(case) or _omitted(case) or _other_turn(case)
    if found:
        return found
    if len(case.needs.gold) > 3 and not case.lacking and states(case.reply, case.needs.gold):
        message = "The answer holds the gold word for word. Check whether the rest of it makes it wrong."
        return Cause.of("unexplained", message)
    return NO_RULE_APPLIES


def agreeing(case: Case) -> bool:
    """Whether the answer holds all of the gold, and no denial, hedge, further item or number."""
    gold, reply = case.needs.gold, case.reply
    hedges, due = (set(_NEGATION_OR_HEDGE.findall(text.lower())) for text in (reply, gold))
    if case.grade.answer.abstained or hedges != due:
        return False
    if when := case.needs.when:
        return set(periods_meant(reply)) == {when} and not relative_phrases(reply)
    extra = terms(reply) - terms(gold) - terms(case.question.text)
    adds = extra and ("," in reply or " and " in reply or any(term[0].isdigit() for term in extra))
    return bool(terms(gold)) and terms(gold) <= terms(reply) and len(extra) <= _MOST_EXTRA_TERMS and not adds


def _not_abstained(case: Case) -> Cause:
    trap = case.question.trap
    if case.grade.answer.abstained:
        message = "The answer says that something isn't known, and an abstention was due, yet it wasn't accepted."
        return Cause.of("unexplained", message)
    trapped = f" It took the trap, “{shorten(trap, 60)}”." if trap and states(case.reply, trap) else ""
    return Cause.of("did_not_abstain", f"The conversation doesn't hold the answer.{trapped}")


def _date(case: Case, gold: Period) -> Cause | None:
    due = quoted(case.needs.gold)
    if not case.dates_given and (relative := relative_phrases(case.reply)):
        message = f"{quoted(relative[0])} is relative, and the answer doesn't say to which day. The gold is {due}."
        return Cause.of("unresolved_date", message, case.ids(case.needed))
    if not case.dates_given or gives_date(case, gold):
        return None
    period = next(given for given in case.dates_given if given.gap(gold))
    for index in case.needed if case.turns else ():
        turn = case.turns[index]
        if turn.time and period == day_of(turn.time):
            spans = [named.span for named in relative_times_in(turn.text, turn.time)]
            message = f"{period} is when it was told, in {case.named([index])}, and not when it happened: {due}."
            return Cause.of("session_date", message, case.ids([index]), around(turn.text, spans))
    gap = (period.first - gold.first).days if period.days > 27 and gold.days > 27 else gold.gap(period)
    message = f"{quoted(period.words)} is {in_words(gap)} {'after' if gap > 0 else 'before'} the gold, {due}."
    return Cause.of("other_date", message, case.ids(case.needed))


def gives_date(case: Case, gold: Period) -> bool:
    """Whether the answer has the gold's date, outright or as "last week, as of 3 July", or nothing against it."""
    given, distinct = case.dates_given, dict.fromkeys(map(str.lower, relative_phrases(case.reply)))
    phrases = ". ".join(list(distinct)[:_MOST_RELATIVE_TIMES])
    anchored = [meant for period in given for meant in relative_times_in(phrases, period.first)]
    is_consistent = bool(given) and not any(period.gap(gold) for period in given)
    return is_consistent or any(fits(period, gold) for period in (*given, *anchored))


def _duration(case: Case) -> Cause | None:
    due, given = durations_in(case.needs.gold), durations_in(case.reply)
    is_asked = case.needs.asks_count or relative_phrases(case.needs.gold)
    if not (is_asked and due and given) or {span.days for span in due} & {span.days for span in given}:
        return None
    gap = given[-1].days - due[0].days
    message = f"“{given[-1].words}” is {in_words(gap)} {'more' if gap > 0 else 'less'} than the gold, “{due[0].words}”."
    return Cause.of("other_date", message, case.ids(case.needs.cited))


def _count(case: Case) -> Cause | None:
    if not case.needs.asks_count:
        return None
    asked = _numbers(case.question.text)
    due, given = _numbers(case.needs.gold), [n for n in _numbers(case.reply) if n not in asked]
    if not due or not given or given[0] in due or given[-1] in due:
        return None
    offered = given[0] if len(given) == 1 else "another number"
    kind = "other_date" if case.needs.asks_time_span else "wrong_count"
    return Cause.of(kind, f"The answer gives {offered} where the gold is {due[0]}.", case.ids(case.needs.cited))


def _numbers(text: str) -> list[str]:
    """In order, and without those of dates."""
    edges = [0, *(edge for period in periods_meant(text) for edge in period.span), len(text)]
    rest = " ".join(text[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True))
    found = (word if word != "once" else "1" for word in tokens(in_digits(rest)))
    return list(dict.fromkeys(term for word in found for term in terms(word) if term[0].isdigit()))


def _omitted(case: Case) -> Cause | None:
    lacking = case.lacking
    if not lacking or len(lacking) == len(case.needs.parts):
        return None
    stated = [fact for fact in case.needs.facts if fact.text in lacking and fact.turns]
    stating = [fact.turns[0] for fact in stated]
    where = f", stated in {case.named(stating)}" if stating else ""
    message = f"The answer lacks {listed([quoted(text) for text in lacking], 4)}{where}."
    text = case.turns[stating[0]].text if stated else ""
    quote = around(text, spans_of(stated[0].detail, text)) if text else None
    return Cause.of("omitted", message, case.ids(stating), quote)


def _other_turn(case: Case) -> Cause | None:
    needs, turns = case.needs, case.turns
    if not turns or not needs.cited or needs.is_opinion or len(case.lacking) < len(needs.parts):
        return None
    index = case.index
    given = terms(case.question.text) | index.names
    claims = (terms(without_dates(sentence)) - given - terms(_ABOUT_MEMORY) for sentence in statements(case.reply))
    claim, gold = next(filter(None, claims), frozenset()), terms(case.needs.gold) - given
    if not claim or 3 * len(claim & gold) > min(len(gold), len(claim)):
        return None
    source = _noted_in(case, claim)
    source = _stated_in(case, claim) if source is None else source
    stating = sorted({turn for fact in needs.facts for turn in fact.turns}) or needs.turns
    # What the turns around the answer say is the same matter, told less exactly.
    if source is None or source in needs.cited or any(abs(source - turn) <= _NEAR for turn in stating):
        return None
    shared = index.shared(claim)
    if max(shared[turn] for turn in stating) > max(index.weight(claim) / 3, shared[source] / 2):
        return None
    text, role = turns[source].text, turns[source].role
    is_others = needs.subjects and not terms(role) & needs.subjects
    speaker = f"what {role} says in {case.named([source])}" if is_others else f"what {case.named([source])} says"
    message = f"The answer is {speaker}; the gold is from {case.named(stating)}."
    return Cause.of("other_turn", message, case.ids([source, *stating]), around(text, spans_of(claim, text)))


def _noted_in(case: Case, claim: frozenset[str]) -> int | None:
    """The turn behind the best-ranked note that makes this claim."""
    index = case.index
    least, shared = _LEAST_COPIED * index.weight(claim), index.shared(claim)
    for note in case.seen or ():
        if note.turns and not note.verbatim and index.weight(claim & terms(note.text)) >= least:
            source = max(note.turns, key=lambda turn: shared[turn])
            if shared[source] >= least / 2:
                return source
    return None


def _stated_in(case: Case, claim: frozenset[str]) -> int | None:
    """The turn that makes this claim.

    Common words prove it if the reader had it, or if it is on the question's topic and no turn elsewhere has them.
    """
    index = case.index
    shared, on_topic = index.shared(claim), index.shared(case.needs.topic)
    on_topic[1:] = np.maximum(on_topic[1:], on_topic[:-1])  # a reply is on the topic of its question
    scores = (shared + on_topic / 4) * (shared >= _LEAST_COPIED * index.weight(claim))
    scores[case.reached] *= 1.25
    best = int(scores.argmax())
    is_alone = all(abs(np.flatnonzero(shared >= shared[best]) - best) <= _NEAR)
    is_proof = shared[best] >= 1.5 * index.rarest or best in case.reached or (on_topic[best] and is_alone)
    return best if scores[best] and is_proof else None
