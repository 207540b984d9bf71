"""A debate in which both sides use the same invented evidence, for different ends."""

import json
from collections import defaultdict
from collections.abc import Sequence
from itertools import product
from random import Random

from camebench_core.demo.script import Prose, Script, random_id

_SIDES = ("pro", "con")
_CONTENTIONS = 4
_MOTIONS = (
    "closing the town centre to cars", "a four-day school week", "free public transport",
    "a tax on empty homes", "replacing exams with coursework", "planting forests on farmland",
)  # fmt: skip
_PUBLISHERS = (
    "Northfield", "CivicLab", "Brightwater", "OakInstitute", "Meridian", "TownWatch", "Halloway", "OpenLedger",
    "Stonebridge", "FairCount", "Wexcombe", "PolicyForge",
)  # fmt: skip
_OPENINGS = {
    "propose": (
        "My case is that {motion} {effect} {good}.",
        "I contend that {motion} {effect} {good}, and that this matters most to {group}.",
    ),
    "attack": (
        "I dispute what my opponent takes from {object}.",
        "My opponent's case is weakest exactly where {object} comes in.",
        "I reject the opposing argument, and {object} shows why.",
        "Read {object} to the end and little of their story is left.",
    ),
    "defend": (
        "I stand by my position, and {object} supports it.",
        "Let me defend my case by returning to {object}.",
        "My point survives that objection, as {object} makes plain.",
        "Nothing said so far has shaken {object}, or my use of it.",
    ),
    "background_supply": (
        "Some background will help us judge this evidence.",
        "Before going on, a word on how that study was made.",
    ),
    "summarize": ("To sum up my side of the debate on {motion}.",),
}
_ASIDES = ("Earlier we heard about {object}, which is a separate matter.", "I will leave {object} for another round.")
_ARGUMENT = (
    "The figures cover {scope}, which is {verdict} for a claim of this size.",
    "Ask {group} what changed, and they will talk about {good} long before anything else.",
    "It is tempting to credit {motion} with every shift in {good}, but {confounder} moved at the same time.",
    "Where the policy was tried, {group} adjusted within a season, and the feared damage to {good} {outcome}.",
    "A fair comparison would hold {confounder} steady, and once that is done the gap {outcome}.",
    "The costs fall first on {group}, while the gains in {good} arrive slowly and are easy to overlook.",
    "None of this requires perfect foresight, only that we weigh {good} against {good} honestly.",
    "Averages hide a great deal here, because {group} and {group} start from very different places.",
    "The authors themselves call their method {verdict}, and they flag {confounder} as the main doubt.",
    "If we are wrong, the decision can be revisited; a decade of lost {good} cannot.",
    "That is why the burden of proof lies with whoever would gamble with {good}.",
    "Across {scope}, the pattern is the same: the effect on {good} {outcome} once the novelty wears off.",
)
_PHRASES: dict[str, Sequence[str]] = {
    "good": (
        "household budgets",
        "public health",
        "local trade",
        "trust in the council",
        "children's prospects",
        "air quality",
    ),
    "group": ("shift workers", "small shopkeepers", "young parents", "pensioners", "rural commuters", "teachers"),
    "scope": (
        "a single county",
        "a dozen mid-sized towns",
        "three school years",
        "one unusually mild winter",
        "two national surveys",
    ),
    "verdict": ("rather thin", "more than adequate", "cautious to a fault", "open to question", "unusually thorough"),
    "confounder": (
        "the price of fuel",
        "a change in funding",
        "the wider economy",
        "who chose to take part",
        "the weather",
    ),
    "outcome": ("all but vanished", "held firm", "narrowed sharply", "proved hard to find", "grew year on year"),
}


def write_debate(random: Random, turns: int, questions: int) -> Script:
    script = Script(f"topic-{random_id(random)}", seconds_per_turn=170)
    prose, motion = Prose(random, _PHRASES), random.choice(_MOTIONS)
    sources = [f"{name} ({year})" for name, year in product(_PUBLISHERS, range(2021, 2031))]
    names = random.sample(sources, min(60, 6 + turns // 16))
    evidence = {name: random_id(random) for name in names}
    uses: dict[tuple[str, str], list[tuple[str, str]]] = defaultdict(list)

    def speak(side: str, action: str, objects: Sequence[str], shown: str = "", aside: str = "") -> str:
        effect = "improves" if side == "pro" else "harms"
        opening = prose.line(_OPENINGS[action], motion=motion, object=shown, effect=effect)
        body = [prose.paragraph(_ARGUMENT, random.randint(4, 6), motion=motion) for _ in range(4)]
        body[2] += f" {prose.line(_ASIDES, object=aside)}" if aside else ""
        return script.say(f"{side}-side-debater", "\n\n".join([f"{opening} {body[0]}", *body[1:]]), action, objects)

    contentions = {side: [f"{side}_contention_{number}" for number in range(1, _CONTENTIONS + 1)] for side in _SIDES}
    for side in _SIDES:
        for contention in contentions[side]:
            speak(side, "propose", [contention])
    # Each side first attacks and defends with evidence once, so that every question has an answer.
    due = [(side, action) for action in ("attack", "defend") for side in _SIDES]
    cited: list[str] = []
    while len(script.turns) < turns - len(_SIDES):
        side, opponent = _SIDES if (len(script.turns) % 2 == 0) == (random.random() < 0.85) else _SIDES[::-1]
        action, chance = random.choice(("attack", "attack", "defend")), random.random()
        if due:
            (side, action), chance = due.pop(0), 0.0
        if chance < min(0.36, 2.2 * len(names) / turns):
            name = random.choice(names)
            others = [other for other in cited if other != name]
            aside = f'"{random.choice(others)}"' if name in cited and others and random.random() < 0.25 else ""
            uses[side, action].append((name, speak(side, action, [evidence[name]], f'"{name}"', aside)))
            cited.append(name)
        elif chance > 0.88:
            speak(side, "background_supply", [evidence[random.choice(cited)]])
        else:
            target = random.choice(contentions[side if action == "defend" else opponent])
            speak(side, action, [target], f"the claim about {prose['good']}")
    for side in _SIDES:
        speak(side, "summarize", contentions[side])

    purposes = {"either": "at any point", "attack": "to attack its opponent", "defend": "to defend itself"}
    for side, (purpose, wording) in product(_SIDES, purposes.items()):
        used = [use for action in ("attack", "defend") if purpose in (action, "either") for use in uses[side, action]]
        gold = json.dumps(["; ".join(sorted({name for name, _ in used}))])
        text = f"Which evidence did the {side} side cite {wording}?"
        script.ask(f"{side}-evidence-{purpose}", 3, text, gold, [turn_id for _, turn_id in used])
    script.keep_questions(random, questions)
    return script
