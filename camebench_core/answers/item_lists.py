"""The rules for answers that are lists of names and numbers. The method is the harness's; the wording is ours."""

import json
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from camebench_core.answers.abstention import declines
from camebench_core.answers.free_text import JUDGE_ROLE
from camebench_core.answers.matching import match_items
from camebench_core.answers.reply import conclusion, normalised, spoken
from camebench_core.model import Question, Trajectory
from camebench_core.scoring import Figure, Item, Match, Prompt, Score, Verdict
from camebench_core.text.names import name_key
from camebench_core.text.numbers import sole_value

_PAIRS = (
    "\nUse each gold item and each answer item at most once. Reply with one JSON object and nothing else:\n"
    '{"reason": "<one or two sentences>", "matches": [{"gold": <number>, "answer": <number>}]}\n'
    "Give an empty list if nothing matches."
)
_ITEM_LIST = (
    JUDGE_ROLE
    + "It holds a question, numbered gold items and numbered answer items. Find the gold items that the answer "
    "covers. An answer item covers a gold item when both mean the same thing or value, whatever the spelling, case, "
    "abbreviation, currency sign or surrounding words. A different number, year or entity doesn't cover it, and nor "
    "does a pointer such as 'the second hotel'." + _PAIRS
)
_TRAVEL_PLAN = (
    JUDGE_ROLE
    + "It holds a question and two travel plans, gold and answer, as numbered items. Each item has a slot (stay, "
    "breakfast, lunch, dinner or visit) and a place. An answer item covers a gold item only when the slot is the same "
    "and the place is the same, whatever its spelling. The right place in another slot is wrong." + _PAIRS
)
_WHOLE_REPLY = (
    JUDGE_ROLE
    + "It holds a question, numbered gold items and a model's reply. First list the items that the reply gives as its "
    "answer, without regard to the gold. Leave out what it rules out, takes back or names only in passing. List both "
    "of two candidates that it leaves open, and nothing if it declines to answer. Then give each item the number of "
    "the gold item that means the same thing or value, whatever the spelling, or 0 if none does. In a travel plan, an "
    "item is a slot with its place, and both must agree. Use each gold number at most once. Reply with one JSON object "
    'and nothing else:\n{"reason": "<one or two sentences>", "items": [{"item": "<text>", "gold": <number>}]}'
)


class ItemLists:
    offline_measure = judged_measure = "F1"
    ids_are_unique = False

    def listed_gold(self, question: Question) -> str | None:
        return question.gold

    def match(self, question: Question, answer: str | None, trajectory: Trajectory) -> Match:
        return match_items(question, answer, trajectory)

    def abstained(self, question: Question, answer: str, match: Match) -> bool:
        answer = normalised(answer)
        if not match.gold:
            return declines(conclusion(answer), question)
        return not match.answer and any(map(str.isalpha, answer[slice(*spoken(answer))]))

    def flat_score(self, share: float) -> Score:
        return Score(share, share, share)

    def offline_score(self, question: Question, answer: str, match: Match) -> Score:
        return match.score

    def prompt(self, question: Question, answer: str, match: Match) -> Prompt:
        data: dict[str, Any] = {"question": question.text}
        for side, items in (("gold", match.gold), ("answer", match.answer)):
            data[side] = [{"number": number, "item": str(item)} for number, item in enumerate(items, 1)]
        if match.unclear:
            data["answer"] = answer[slice(*spoken(answer))]
            return Prompt(_WHOLE_REPLY, json.dumps(data, ensure_ascii=False), (len(match.gold), 0), finds_items=True)
        system = _TRAVEL_PLAN if any(item.slot for item in match.gold) else _ITEM_LIST
        return Prompt(system, json.dumps(data, ensure_ascii=False), (len(match.gold), len(match.answer)))

    def judged(self, match: Match, verdict: Verdict) -> tuple[Score, Match]:
        paired = replace(match, pairs=verdict.pairs, unclear=False)
        if verdict.found is not None:
            known = {name_key(str(item)): item for item in (*match.gold, *match.answer)}
            items = (known.get(name_key(text)) or Item(text, value=sole_value(text)) for text in verdict.found)
            paired = replace(paired, answer=tuple(items), parts=())
        return paired.score, paired

    def own_figures(self, scored: Sequence[tuple[Question, Score]]) -> list[Figure]:
        return []
