"""The prompts in which an older release may have put an answer to a judge. Its verdict lies under the hash of one."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, combinations, islice, product

from camebench_core.answers.free_text import FreeText
from camebench_core.answers.item_lists import ItemLists
from camebench_core.answers.items import answer_items, gold_items, lexicon
from camebench_core.answers.reply import conclusion
from camebench_core.caching import derived
from camebench_core.grading.grades import Answer
from camebench_core.grading.judge.prompts import JudgeRequest, answer_id
from camebench_core.model import Rules, Trajectory
from camebench_core.scoring import Item, Match, WholeMatch
from camebench_core.text.numbers import numbers_in
from camebench_core.text.plans import SLOTS

_MOST_GUESSES = 1500
_CAPITALISED = re.compile(r"[A-Z][\w'’-]*(?: (?:of |the |& )*[A-Z][\w'’-]*)*(?: \(\d{4}\))?")


def asked_by_1_0(answer: Answer, *, other_rules: bool = False) -> Iterator[JudgeRequest]:
    """It split the whole reply, and had one prompt for all free text. `other_rules` swaps lists and free text."""
    if isinstance(answer.question.rules, ItemLists) == other_rules:
        yield _request(answer, FreeText(), WholeMatch((), (), ()))
        return
    trajectory = _as_lists(answer.trajectory) if other_rules else answer.trajectory
    gold = gold_items(trajectory.question[answer.question.id], trajectory)
    if answer.abstained and len(answer.text or "") >= 80:  # a long refusal was sent, with no items if it was recognised
        yield _request(answer, ItemLists(), Match(gold, (), ()))
    yield _request(answer, ItemLists(), Match(gold, answer_items(answer.text or "", gold, trajectory), ()))


def asked_by_1_1(answer: Answer) -> Iterator[JudgeRequest]:
    """Guesses, for a reply that is no longer read as it was then."""
    rules, reply, match = answer.question.rules, answer.text or "", answer.match
    if isinstance(match, WholeMatch):
        starts = (0, *(tag.end() for tag in re.finditer(r"(?:</\w+>|\|>|\[/\w+\]|^)\s*", reply)))
        for part in ((), *(((start, len(reply.rstrip())),) for start in starts[-9:])):
            yield _request(answer, rules, replace(match, judged_parts=part))
    else:
        for items in islice(_readings(answer), _MOST_GUESSES):
            yield _request(answer, rules, Match(match.gold, items, ()))


def _readings(answer: Answer) -> Iterator[tuple[Item, ...]]:
    """The reply split; today's items with one more or a few less; then any of the names or numbers, in their order."""
    gold, today, reply = answer.match.gold, answer.match.answer, answer.text or ""
    split = [answer_items(text, gold, answer.trajectory) for text in (reply, conclusion(reply))]
    yield from (*split, today)
    mentioned = _mentioned(answer)
    slots = SLOTS if any(item.slot for item in gold) else ("",)
    for size in range(len(today) - 1, max(0, len(today) - 3), -1):
        yield from islice(combinations(today, size), 100)
    for item, slot in product(mentioned, slots):
        if all(item.text != each.text for each in today):
            yield from ((*today[:place], replace(item, slot=slot), *today[place:]) for place in range(len(today) + 1))
    slot_of = {item.name or item.text: item.slot for item in chain(*split, gold, today)}
    mentioned = [replace(item, slot=slot_of.get(item.name or item.text, slots[0])) for item in mentioned]
    yield from (tuple(mentioned[start:end]) for start, end in combinations(range(len(mentioned) + 1), 2))
    for size in sorted(range(1, len(mentioned) + 1), key=lambda size: min(size, len(mentioned) + 1 - size)):
        yield from combinations(mentioned, size)


def _mentioned(answer: Answer) -> list[Item]:
    reply = answer.text or ""
    names = lexicon(answer.trajectory).mentions(reply)
    found = {(start, end): Item(reply[start:end], name=name) for start, end, name in names}
    for hit in _CAPITALISED.finditer(reply):
        is_word = " " not in hit[0] and reply[: hit.start()].rstrip(" *")[-1:] in ("", *".!?\n")
        if not is_word and not any(start < hit.end() and hit.start() < end for start, end, _ in names):
            found[hit.span()] = Item(hit[0])
    if any(item.value is not None for item in answer.match.gold):
        numbers = (value for value, _ in numbers_in(reply))
        found |= {(start, end): Item(reply[start:end], value=number) for number, start, end in numbers}
    return [found[span] for span in sorted(found)][-40:]


@derived
def _as_lists(trajectory: Trajectory) -> Trajectory:
    return replace(trajectory, questions=tuple(replace(each, rules=ItemLists()) for each in trajectory.questions))


def _request(answer: Answer, rules: Rules, match: Match) -> JudgeRequest:
    return JudgeRequest(answer_id(answer), rules, match, rules.prompt(answer.question, answer.text or "", match))
