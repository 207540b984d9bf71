"""Turns the verdicts of formats 1 and 2, which lie under the hash of a prompt, into judged answers.

That takes the run, so it happens when the run is opened: the prompts that an older release may have sent are tried.
"""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain, combinations, islice, product

import msgspec

from camebench_core.answers.free_text import FreeText
from camebench_core.answers.item_lists import ItemLists
from camebench_core.answers.items import answer_items, gold_items, lexicon
from camebench_core.answers.reply import conclusion
from camebench_core.caching import derived
from camebench_core.files.sources import fingerprint
from camebench_core.grading.grades import Answer
from camebench_core.grading.judge.endpoint import Judge
from camebench_core.grading.judge.grader import answers_id
from camebench_core.grading.judge.prompts import JudgedAnswer, JudgeRequest, answer_id, gradable, judge_requests
from camebench_core.grading.judge.store import VerdictStore
from camebench_core.model import Rules, Trajectory
from camebench_core.runs.run import Run
from camebench_core.scoring import Item, Match, Prompt, Verdict, WholeMatch
from camebench_core.text.numbers import numbers_in
from camebench_core.text.plans import SLOTS

_FINISHED = 0.8
"""A run with fewer verdicts than this was stopped early, and a guess may find the verdict on another run's answer."""
_MOST_GUESSES = 1500
_CAPITALISED = re.compile(r"[A-Z][\w'’-]*(?: (?:of |the |& )*[A-Z][\w'’-]*)*(?: \(\d{4}\))?")
Stored = Mapping[str, tuple[int, str]]
"""By key: a verdict's place in the order of arrival, and its JSON."""


def convert_verdicts(run: Run, store: VerdictStore, run_id: str | None = None) -> None:
    """Once for each run. Format 1's are converted only for a run in the app, which has an id, as only it shows them."""
    if not store.db.read("SELECT 1 FROM verdicts WHERE old_format AND NOT failed LIMIT 1"):
        return
    opened = fingerprint((repr(run_id), *(request.answer_id for request in judge_requests(run).values())))
    if store.db.read("SELECT 1 FROM converted_runs WHERE id = ?", opened):
        return

    def stored(judge: Judge, up_to_format: int) -> Stored:
        query = "SELECT * FROM verdicts WHERE url = ? AND model = ? AND old_format BETWEEN 1 AND ? AND NOT failed"
        rows = store.db.read(query, judge.url, judge.model, up_to_format)
        return {row["key"]: (row["number"], row["verdict"]) for row in rows}

    converted = {}
    if run_id is not None:
        # Format 1 doesn't say which runs were judged. One that was kept later must have all of its verdicts.
        is_later = store.db.read("SELECT 1 FROM runs WHERE id = ? AND id NOT IN format_1_runs", run_id)
        for row in store.db.read("SELECT DISTINCT url, model FROM verdicts WHERE old_format = 1 AND NOT failed"):
            judged = _of_format_1(run, Judge(*row), stored(Judge(*row), 1))
            if judged and not (is_later and _sent(run) - judged.keys()):
                converted[Judge(row["url"], row["model"], variant="release 1.0")] = judged
    for row in store.db.read("SELECT url, model FROM format_2_judged_runs WHERE answers = ?", answers_id(run)):
        converted[Judge(*row)] = _of_format_2(run, Judge(*row), stored(Judge(*row), 2))
    for judge, judged in converted.items():
        store.save(judge, {}, judged)
        store.note_judged(judge, answers_id(run))
    store.db.write("INSERT OR IGNORE INTO converted_runs VALUES (?)", opened)


def _of_format_1(run: Run, judge: Judge, stored: Stored) -> dict[str, JudgedAnswer]:
    """Without its benchmark, a run's own fields say whether it holds lists, and 1.0 knew fewer of them."""
    is_alone = not any(trajectory.turns for trajectory in run.trajectories.values())
    for other_rules in (False, True)[: 1 + is_alone]:
        requests = (request for each in gradable(run) for request in asked_by_1_0(each, other_rules=other_rules))
        if found := _found(requests, judge, stored):
            return {answer: judged for _, answer, judged in found}
    return {}


def _of_format_2(run: Run, judge: Judge, stored: Stored) -> dict[str, JudgedAnswer]:
    requests = judge_requests(run)
    found = _found(requests.values(), judge, stored)
    judged = {answer: each for _, answer, each in found}
    lacking = [answer for answer in gradable(run) if requests[answer.key].answer_id not in judged]
    guesses = [fits for answer in lacking if (fits := _found(asked_by_1_1(answer), judge, stored))]
    if not guesses or len(judged) + len(guesses) < _FINISHED * len(_sent(run)):
        return judged
    # Of several verdicts that fit, the run's own is the last that had arrived by the time each answer had one.
    end = max(number for number, _, _ in (*found, *(fits[0] for fits in guesses)))
    chosen = ([fit for fit in fits if fit[0] <= end][-1] for fits in guesses)
    return judged | {answer: each for _, answer, each in chosen}


def _found(requests: Iterable[JudgeRequest], judge: Judge, stored: Stored) -> Sequence[tuple[int, str, JudgedAnswer]]:
    """Those that have a verdict, in the order of its arrival."""
    found = []
    for request in requests:
        if isinstance(request.prompt, Prompt) and (row := stored.get(judge.key_of(request.prompt))):
            found.append((row[0], request.answer_id, request.judged(msgspec.json.decode(row[1], type=Verdict))))
    return sorted(found, key=lambda each: each[0])


def _sent(run: Run) -> set[str]:
    return {request.answer_id for request in judge_requests(run).values() if isinstance(request.prompt, Prompt)}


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
