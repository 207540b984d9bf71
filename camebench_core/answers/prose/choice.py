"""Which of the things that a reply names it gives as its answer, and whether that is clear."""

import re
from dataclasses import replace
from typing import NamedTuple

from camebench_core.answers.abstention import SOFTENED, says_unknown
from camebench_core.answers.prose.answer_type import AnswerType
from camebench_core.answers.prose.mentions import Mention, mentions_in
from camebench_core.answers.prose.roles import Role, has_verb, is_negated, role_of
from camebench_core.answers.prose.slots import SLOT, slotted
from camebench_core.text.names import Lexicon
from camebench_core.text.plans import ATTRACTION
from camebench_core.text.words import Span, lowered

_LATER = re.compile(r"\b(?:later|then|afterwards?|subsequently|instead|however|but|until|turn \d+)\b")
_ADDS = re.compile(r"^and |\b(?:also|as well|addition\w*|another|plus|second)\b")
_DOUBTS = re.compile(
    r"\b(?:likely|possib\w+|guess|could|might|would|or|not|exact|answer|stands|does|so)\b|it(?:'s| is)"
)
_GUESSES = re.compile(
    r"\b(?:likely|probabl|presum|guess|infer|suggests|impl[yi]|seems|appears|assum|think|believe|refers)"
)
_TAKES_BACK = re.compile(r"\b(?:wait|actually),|\b(?:correction|second thought|(?<!never )changed \w+ mind|cancell?ed)")
_CANNOT = re.compile(r"\b(?:can't|cannot|unable|impossible)\b")
_MAY_REFUSE = re.compile(r"\b(?:unfortunately|sorry|no(?! other)|neither|only (?:see|has|describes|mentions)|ends)\b")
Roles = dict[Mention, Role]


class Choice(NamedTuple):
    """No mentions for a reply that abstains."""

    mentions: list[Mention]
    unclear: bool


def choose(text: str, sentences: list[Span], known: Lexicon, asked: AnswerType) -> Choice | None:
    """None where the reply puts nothing forward, and doesn't seem to decline either."""
    roles = {each: role_of(each, asked) for each in mentions_in(text, sentences, known, asked)}
    if sure := {each.group for each, role in roles.items() if each.candidate.is_sure and role > Role.OFF_TOPIC}:
        roles = {each: role for each, role in roles.items() if each.group in sure or _is_credible(each, role)}
    choice = _plan(roles) if asked.is_plan else None
    if choice is None:
        said = [lowered(text[start:end]) for start, end in sentences]
        choice = _final(roles, asked.wants_many or asked.is_plan) if asked.counts == "final" else _all(roles, asked)
        if (at := next((at for at, sentence in enumerate(said) if says_unknown(sentence)), None)) is not None:
            choice = _despite_refusal(text, sentences[at], choice, roles, asked)
        elif not choice.mentions:
            choice = _in_passing(" ".join(said), roles)
    if not choice or not choice.mentions:
        return choice
    spelled = {each.meaning for each in roles if each.candidate.is_sure}
    guessed = [each for each in choice.mentions if each.meaning not in spelled]
    # A shortened name is a guess, and so is an unknown name that is taken in place of a known one.
    passes_over = any(each.candidate.is_sure and role >= Role.STATED for each, role in roles.items())
    is_guess = any(each.candidate.item.name for each in guessed) or (passes_over and guessed == choice.mentions)
    takes_back = _TAKES_BACK.search(lowered(text[choice.mentions[-1].candidate.end : sentences[-1][1]]))
    return Choice(choice.mentions, choice.unclear or is_guess or bool(takes_back))


def _is_credible(mention: Mention, role: Role) -> bool:
    """Capitals alone make no rival to a known name, nor a whole number to a price: they must stand as an answer."""
    clause, candidate = mention.left + mention.right, mention.candidate
    if candidate.is_sure or candidate.item.name or role == Role.POSSIBLE:
        return True
    is_listed = mention.is_entry and ":" not in clause
    is_placed = is_listed or SLOT.search(clause) or _DOUBTS.search(mention.before + clause)
    is_put_forward = role >= Role.CHOSEN and (re.search("[a-z]", clause) or candidate.start < 3)
    return candidate.item.value is None and bool(is_placed or is_put_forward or _ADDS.search(clause))


def _final(roles: Roles, many: bool) -> Choice:
    """The strongest claim. It is unclear if that is taken back, or if a rival is left unexplained."""
    if not (standing := [each for each, role in roles.items() if role >= Role.POSSIBLE]):
        return Choice([], False)
    top = max(roles.values())
    equals = [each for each in standing if roles[each] == top]
    moves_on = top == Role.DECLARED or (top >= Role.CHOSEN and bool(_LATER.search(equals[-1].before)))
    best = equals[-1] if moves_on else equals[0]

    def belongs(each: Mention) -> bool:
        if each.group == best.group:
            return roles[each] == top or not each.is_entry or (many and roles[each] >= Role.CHOSEN)
        continues = each.left == "and " and each.right.startswith((" in ", " for ", " on ", " as "))
        is_added = many and _ADDS.search(each.left + each.right) and (roles[each] > Role.STATED or continues)
        return each.group > best.group and (bool(is_added) or roles[each] == Role.POSSIBLE)

    def is_open(rival: Mention) -> bool:
        if rival.group < best.group:
            is_weaker = roles[rival] < top and (top > Role.CHOSEN or " is " not in rival.left)
            return top <= Role.STATED or not (is_weaker or (moves_on and roles[rival] < Role.DECLARED))
        has_claim = roles[rival] >= Role.CHOSEN or top <= Role.STATED or (many and rival.left == "and ")
        return has_claim or any(cue.search(rival.before + rival.right) for cue in (_LATER, _ADDS, _DOUBTS))

    chosen = list(filter(belongs, standing))
    given = {each.meaning for each in chosen}
    dropped = (each for each, role in roles.items() if role in (Role.REJECTED, Role.REPLACED))
    doubts = (
        any(is_open(each) for each in standing if each.meaning not in given),
        len(given) > 1 and any(roles[each] == Role.POSSIBLE for each in chosen),
        len(given) > 1 and not many and (best.is_entry or len(chosen) < len(standing) or "," in best.tail),
        len(given) > 1 and any(re.search("the (?:former|latter)", each.tail) for each in chosen),
        top < Role.FINAL and any(each.meaning in given and each.group > best.group for each in dropped),
        top <= Role.STATED and len(roles) > len(chosen) and "(" in best.before.rpartition(")")[2],
    )
    return Choice(chosen, any(doubts) or is_negated(best))


def _all(roles: Roles, asked: AnswerType) -> Choice:
    """All that the reply says were discussed, used or at some point chosen."""
    left_out = (Role.REJECTED, Role.DISCUSSED) if asked.counts == "chosen" else ()
    if not (standing := [each for each, role in roles.items() if role > Role.OFF_TOPIC and role not in left_out]):
        return Choice([], False)
    declared = [each for each in standing if roles[each] == Role.DECLARED]
    main = (declared or [each for each in standing if roles[each] > Role.STATED or has_verb(each)] or standing)[0]
    listed = {each.meaning for each in declared or standing if each.group == main.group}
    others = [each for each in standing if each.meaning not in listed]
    # What stands outside the main list surely belongs only if both are said to have been discussed, chosen or used.
    is_open = has_verb(main) and not declared
    added = {each.meaning for each in others if is_open and has_verb(each)}
    doubtful = [each for each in others if each.meaning not in added and (is_open or roles[each] > Role.REPLACED)]
    likely = [each for each in doubtful if roles[each] > Role.STATED or each.left.startswith(("and ", "then "))]
    given = listed | added | {each.meaning for each in likely if is_open}
    chosen = [each for each in standing if each.meaning in given]
    is_reasoning = any(each.is_entry and roles[each] == Role.REJECTED and each.left for each in chosen) or (
        chosen[-1].group != main.group and not has_verb(chosen[-1]) and chosen[-1].left.endswith((" is ", " are "))
    )
    return Choice(chosen, bool(doubtful) or is_reasoning or is_negated(main))


def _plan(roles: Roles) -> Choice | None:
    slots: dict[str, Roles] = {}
    for mention, slot in slotted(roles):
        candidate = mention.candidate._replace(item=replace(mention.candidate.item, slot=slot))
        slots.setdefault(slot, {})[mention._replace(candidate=candidate)] = roles[mention]
    loose = slots.pop("", {})
    choices = [_final(own, slot == ATTRACTION) for slot, own in slots.items()]
    chosen = sorted((each for choice in choices for each in choice.mentions), key=lambda each: each.candidate.start)
    placed = {each.meaning for each in chosen}
    is_left_over = any(role >= Role.STATED and each.meaning not in placed for each, role in loose.items())
    is_open = any(each.unclear or not each.mentions for each in choices)
    return Choice(chosen, is_left_over or is_open) if chosen else None


def _despite_refusal(text: str, refusal: Span, choice: Choice, roles: Roles, asked: AnswerType) -> Choice:
    """A reply that says that it can't tell abstains, whatever it names in passing, unless it answers after all."""
    (start, end), first = refusal, next(iter(choice.mentions), None)
    guesses = _GUESSES.search(lowered(text[start : (first.candidate.end if first else end) + 200]))
    if first is None:
        named = [each for each, role in roles.items() if role == Role.DISCUSSED]
        return Choice(named[-1:], True) if guesses and named else choice
    is_firm = roles[first] >= Role.CHOSEN or asked.counts == "named"
    if not says_unknown(lowered(text[start : first.candidate.start])):  # the answer came first
        if _CANNOT.search(lowered(text[start:end])) and roles[first] < Role.CHOSEN and not guesses:
            return Choice([], True)
        return Choice(choice.mentions, choice.unclear or not (is_firm or asked.wants_value))
    if guesses or roles[first] == Role.DECLARED:
        return choice
    return Choice(choice.mentions if is_firm or SOFTENED.search(lowered(text[start:end])) else [], True)


def _in_passing(said: str, roles: Roles) -> Choice | None:
    """For a reply that puts nothing forward. To name a thing may be its way of answering."""
    is_sentence = len(said.split(maxsplit=5)) > 5
    if is_sentence and _MAY_REFUSE.search(said):
        return Choice([], True)
    best = max(roles, key=roles.__getitem__, default=None)
    if best is None or roles[best] in (Role.DENIED, Role.REJECTED):
        return None
    guess = [each for each in roles if (each.group, roles[each]) == (best.group, roles[best])]
    return Choice(guess, is_sentence or len(guess) < len(roles))
