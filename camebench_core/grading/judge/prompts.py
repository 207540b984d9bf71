"""Which answers the judge is asked about, and how its reply is read."""

import hashlib
import json
import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from camebench_core.caching import derived
from camebench_core.files.fields import Fields, as_id, as_truth
from camebench_core.grading.grades import Answer, answers, ungradable
from camebench_core.llm.template import Template
from camebench_core.model import Rules
from camebench_core.runs.run import QuestionKey, Run
from camebench_core.scoring import Item, Match, Prompt, Score, Verdict, WholeMatch
from camebench_core.text.thinking import without_thinking
from camebench_core.text.words import shorten

_NO_GOLD = "The conversation doesn't hold the answer, and a correct reply says so."
_LABEL = r"(yes|no|correct|incorrect|wrong|true|false)"
_LABELS = (
    re.compile(rf"\A\W*{_LABEL}(?![ \w])", re.I),
    re.compile(rf"(?:^|[:.>])[^\w\n]*{_LABEL}(?:\W|</\w+>)*\Z", re.I | re.M),
    re.compile(r"(?<![Nn]ot )(?<!NOT )\b(CORRECT|INCORRECT|WRONG)\b"),
)
"""At the start of a reply, at its end, or anywhere in capitals."""
_MOST_ITEMS = 100


def _object(**properties: Any) -> dict[str, Any]:
    return {"type": "object", "properties": properties, "required": list(properties), "additionalProperties": False}


def reply_schema(prompt: Prompt) -> dict[str, Any]:
    if prompt.sizes is None:
        return _object(reason={"type": "string"}, correct={"type": "boolean"})
    if prompt.finds_items:
        item = _object(item={"type": "string"}, gold={"type": "integer", "enum": list(range(prompt.sizes[0] + 1))})
        return _object(reason={"type": "string"}, items={"type": "array", "items": item, "maxItems": _MOST_ITEMS})
    gold, answer = (
        {"type": "integer", "enum": list(range(1, size + 1))} if 0 < size <= 100 else {"type": "integer"}
        for size in prompt.sizes
    )
    # Without a bound, a small model can repeat one pair until its time is up.
    matches = {"type": "array", "items": _object(gold=gold, answer=answer), "maxItems": min(prompt.sizes)}
    return _object(reason={"type": "string"}, matches=matches)


@dataclass(frozen=True, kw_only=True)
class JudgedAnswer(Verdict):
    """A verdict with the items that it was given on, and its score: no later change to reading replies affects it."""

    score: Score
    items: tuple[Item, ...] = ()
    gold_items: int = 0
    """Neither is set for an answer that was judged whole."""


@dataclass(frozen=True)
class JudgeRequest:
    """How one answer is put to a judge: as a prompt, or not at all because its score is evident."""

    answer_id: str
    rules: Rules
    match: Match
    prompt: Prompt | Score
    texts: tuple[str, str, str] = ("", "", "")
    """The question, the gold and the reply, for a template."""

    @property
    def is_whole(self) -> bool:
        """Whether the verdict is right or wrong, and not pairs of items."""
        return isinstance(self.prompt, Prompt) and self.prompt.sizes is None

    def under(self, template: Template | None) -> "JudgeRequest":
        if template is None or isinstance(self.prompt, Score):
            return self
        question, gold, reply = self.texts
        filled = template.fill({"question": question, "gold": gold, "answer": without_thinking(reply)})
        return replace(self, prompt=Prompt("", filled, None))

    def judged(self, verdict: Verdict) -> JudgedAnswer:
        if self.is_whole:
            return JudgedAnswer((), verdict.correct, verdict.reason, score=Score.verdict(bool(verdict.correct)))
        score, match = self.rules.judged(self.match, verdict)
        items, gold = ((), 0) if isinstance(match, WholeMatch) else (match.answer, len(match.gold))
        said = verdict.pairs, verdict.correct, verdict.reason
        return JudgedAnswer(*said, found=verdict.found, score=score, items=items, gold_items=gold)


def answer_id(answer: Answer) -> str:
    """Verdicts are stored by this, so it must never change. A run's benchmark helps to read it, so it counts too."""
    question, is_joined = answer.question, bool(answer.trajectory.turns)
    parts = (question.text, question.gold, question.expects_abstention, is_joined, answer.text)
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()


@derived
def judge_requests(run: Run) -> Mapping[QuestionKey, JudgeRequest]:
    return {
        answer.key: JudgeRequest(
            answer_id(answer),
            answer.question.rules,
            answer.match,
            answer.evident_score or answer.question.rules.prompt(answer.question, answer.text or "", answer.match),
            (answer.question.text, answer.question.gold or _NO_GOLD, answer.text or ""),
        )
        for answer in gradable(run)
    }


def gradable(run: Run) -> list[Answer]:
    return [answer for answer in answers(run) if answer.prediction and not ungradable(answer, answer.prediction)]


def read_verdict(reply: str, prompt: Prompt) -> Verdict:
    """A reply that is anything but a clear verdict is an error, never a score."""
    unreadable = Verdict(error=f"unreadable reply: {shorten(reply, 160)!r}")
    key = "correct" if prompt.sizes is None else "items" if prompt.finds_items else "matches"
    fields = _last_object(without_thinking(reply), key)
    reason = fields.text("reason").encode(errors="replace").decode()
    if prompt.sizes is None:
        correct = as_truth(fields.get("correct"))
        return unreadable if correct is None else Verdict(correct=correct, reason=reason)
    if not isinstance(matches := fields.get(key), list):
        return unreadable
    found, sizes = None, prompt.sizes
    if prompt.finds_items:
        found = tuple(Fields(each).text("item").encode(errors="replace").decode() for each in matches)
        if not all(found):
            return unreadable
        numbered = ({"gold": Fields(each).get("gold"), "answer": number} for number, each in enumerate(matches, 1))
        matches, sizes = [each for each in numbered if each["gold"] not in (0, "0", None)], (sizes[0], len(found))
    pairs: dict[int, int] = {}
    for match in matches:
        numbers = [as_id(Fields(match).get(side)) for side in ("gold", "answer")]
        if not all(
            re.fullmatch(r"[0-9]{1,6}", n) and 1 <= int(n) <= size for n, size in zip(numbers, sizes, strict=True)
        ):
            return Verdict(error=f"the reply pairs items that don't exist: {shorten(reply, 160)!r}")
        gold, answer = (int(number) - 1 for number in numbers)
        if gold not in pairs and answer not in pairs.values():
            pairs[gold] = answer
    return Verdict(tuple(sorted(pairs.items())), reason=reason, found=found)


def read_label(reply: str) -> Verdict:
    """The reply to a user's own prompt: a label in JSON or in plain text. Labels that disagree are no verdict."""
    said = without_thinking(reply)
    keys = ("correct", "is_correct", "label", "verdict", "grade", "result", "score")
    labels = {as_truth(_last_object(said, key).get(key)) for key in keys} - {None}
    words = (said, *(word for form in _LABELS for word in form.findall(said)))
    labels = labels or set(map(as_truth, words)) - {None}
    if len(labels) != 1:
        return Verdict(error=f"unreadable reply, with no one label such as yes or CORRECT: {shorten(reply, 160)!r}")
    return Verdict(correct=labels.pop(), reason=shorten(said, 600))


def _last_object(reply: str, key: str) -> Fields:
    """Servers without structured output wrap the object in prose or a code fence."""
    found = Fields(None)
    decoder = json.JSONDecoder(strict=False)
    position = 0
    while (start := reply.find("{", position)) >= 0:
        try:
            value, position = decoder.raw_decode(reply, start)
        except (ValueError, RecursionError):
            position = start + 1
            continue
        if Fields(value).has(key):
            found = Fields(value)
    return found
