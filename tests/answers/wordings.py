"""Invented wordings of chat models, from wordings.json.

{a} is the answer, {r} a rival that is only named, {q} the question. {bullets},
{numbered}, {rows} and {json} are the answer's items in those forms.
"""

import json
from pathlib import Path

from camebench_core.answers.items import gold_items

WORDINGS = json.loads(Path(__file__).with_suffix(".json").read_text(encoding="utf-8"))
"""By the kind of question that they fit; "any" fits all. "two_candidates" offers the rival too."""


def worded(wording, items, rival, question="", **more):
    """The reply that gives these items."""
    together = ", ".join(items[:-1]) + " and " * (len(items) > 1) + items[-1]
    return wording.format(
        a="; ".join(items) if items[0].startswith("Stay") else together,
        r=rival,
        q=question,
        count=len(items),
        json=json.dumps(items if len(items) > 1 else items[0]),
        bullets="\n".join(f"- {item}" for item in items),
        numbered="\n".join(f"{number}. **{item}**" for number, item in enumerate(items, 1)),
        described="\n".join(f"* **{item}** – first raised by the user, who liked it" for item in items),
        rows="\n".join(f"| {item} |" for item in items),
        numbered_rows="\n".join(f"| {number} | {item} |" for number, item in enumerate(items, 1)),
        **more,
    )


def replies(trajectory, wordings):
    """For each question and each wording of its kind: the wording, the question, a right reply and a wrong one.

    The wrong reply names the gold as its rival.
    """
    golds = {question.id: gold_items(question, trajectory) for question in trajectory.questions}
    for number, question in enumerate(trajectory.questions):
        gold = golds[question.id]
        is_value, is_plan = gold[0].value is not None, bool(gold[0].slot)
        own = [item.text for item in gold]
        pool = {item.text for items in golds.values() for item in items if (item.value is not None) == is_value}
        others = sorted(text for text in pool - set(own) if text.startswith("$") == own[0].startswith("$"))
        others = [text for text in others if text.endswith(")") == own[0].endswith(")")]
        rival = others[number % len(others)]
        wrong = [others[(number + step) % len(others)] for step in range(1, 1 + (len(own) if is_plan else 1))]
        kind = "plan" if is_plan else "value" if is_value else "list" if "List" in question.text else "name"
        subject = next((name for name in trajectory.entities if name in question.text), "")
        other = next(name for name in trajectory.entities if name != subject)
        for wording in (*wordings.get("any", ()), *wordings.get(kind, ())):
            made = []
            for texts, named in ((own, rival), (wrong, own[0])):
                slots = {item.slot: text for item, text in zip(gold, texts, strict=False) if is_plan}
                items = [str(item).replace(item.text, text) for item, text in zip(gold, texts, strict=False)]
                made.append(worded(wording, items, named, question.text, subject=subject, other=other, **slots))
            yield wording, question, *made
