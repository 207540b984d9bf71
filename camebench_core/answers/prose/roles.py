"""What a reply does with a candidate: rules it out, names it in passing, or puts it forward."""

import re
from enum import IntEnum

from camebench_core.answers.abstention import says_unknown
from camebench_core.answers.prose.answer_type import AnswerType, topics_in
from camebench_core.answers.prose.candidates import OTHER_NAME, SUBJECT
from camebench_core.answers.prose.mentions import Mention

Role = IntEnum("Role", "DENIED OFF_TOPIC REJECTED REPLACED DISCUSSED POSSIBLE STATED CHOSEN FINAL DECLARED")
"""From the weakest claim to be the answer to the strongest."""

_CHOOSE = (
    r"(?:chose|choos|choice|pick|select|book|reserv|settl|decid|decision|opt(?:ed|s)|took|confirm|winner|won\b"
    r"|landed on|(?:went|go|going|gone|stuck) (?:with|for)|locked|commit|agreed|prefer|kept|finali[sz]|ended up)"
)
_DISCUSS = (
    r"(?:consider|discuss|propos|mention|suggest(?:ed|ion)|rais|option|candidate|alternative|contender|compar|inquir"
    r"|floated|recommended|look\w* (?:at|into)|ask\w* about|c[ao]mes? (?:up|down)|br(?:ought|ings) up|weigh|shortlist"
    r"|explored|interest|talked|between §|among\b)"
)
_REPLACE = r"(?:replac|supersed|overr[iu]|overturn|swap|cancel|abandon|drop|scrap|ditch|revers|outdated)"
_REJECT = r"(?:reject|rul\w+ out|discard|declin|pass\w* (?:on|over)|turn\w* down|skip|dismiss|set aside|lost|beat)"
_CHANGE = r"(?:switch|chang|mov|updat|revis|correct|revert|swap|replac|supersed)\w*"
_NOT = r"(?:\b(?:not|never|neither|nor|no longer|cannot)\b|n't\b)(?! (?:only|just|hesitat|wait|mistaken|surprising))"
# The small words that may stand between a cue and its candidate, before it and after it.
_UP_TO = r":?(?: (?:an?|at|in|on|of|to|with|for|as|\w+ly|both|either|stay|staying|visit|earlier|choice|[@¤]))* ?§"
_THEN = (
    r"§[^\w§]*(?:(?:which|that|but|and|though|it|this|they|the|user|was|were|is|got|has|had|been|later|then|also"
    rf"|\w+ly|{_DISCUSS}\w*),? )*"
)
_AGAINST = {
    Role.REJECTED: re.compile(
        rf"(?:{_NOT}(?: \w+){{0,2}} {_CHOOSE}\w*|\b(?:{_REJECT}\w*|against|over|(?<!other )than|instead of|unlike"
        rf"|versus|vs\.?|near|prefer\w* to)(?: \w+ing)?){_UP_TO}|❌|{_THEN}(?:{_REJECT}|too \w|decided against it"
        rf"|(?:\w+ )?\w*{_NOT}(?: \w+){{0,2}} (?:{_CHOOSE}|final|make the cut))"
    ),
    Role.DENIED: re.compile(
        rf"{_NOT}(?: (?:be|been|\w+ed|use|cite|include|count)\b)*{_UP_TO}"
        r"|\b(?:exclud|omit|except|left out|inconsistent)[^§]*§"
        rf"|§(?: \w+){{0,2}}? ?{_NOT}(?!.* (?:chang|replac))|§\? no|{_THEN}(?:wrong|incorrect|excluded|left out)"
    ),
    Role.REPLACED: re.compile(
        rf"\b(?:{_REPLACE}\w*+(?! (?:it )?(?:by|with|for)\b)|in place of|{_CHANGE} (?:\w+ ){{0,3}}from){_UP_TO}"
        rf"|{_THEN}{_REPLACE}\w*(?<!ing)(?:\W*$| (?:by|with|for|in|it|out|after|when|later)\b)"
    ),
}
_EARLIER = re.compile(
    r"\b(?:initial|(?:at |was )first|first(?= \w+ed| cho| pick| §)|original|earlier|previous|former|at one point"
    r"|briefly|tentativ|intermediate)"
)
_FINAL = re.compile(
    rf"\b(?:final|ultimate|in the end|ended up|eventual|latest|most recent|now\b|in favou?r of|{_CHANGE}.* (?:to|for|by"
    r"|with) §)"
)
_DECLARED = re.compile(
    r"\b(?:(?<!long )(?<!possible )answers?|conclusion|verdict|in summary|in short|(?:correct|right) \w+)\b"
    rf"(?:(?: [^\s§]+){{0,6}}?(?::| is\b| are\b| be\b))?{_UP_TO}|§ (?:is|are) (?:\w+ ){{1,2}}answer"
    rf"|^\W*(?:so|thus|therefore|hence)\b,?(?: +(?:it|is|it's|must|should|be))* ?{_UP_TO}"
)
_POSSIBLE = re.compile(
    r"(?:\b(?:could|might|may)(?: \w+){0,2} (?:be|been)|\b(?:or|maybe|perhaps|possibly|alternatively|unless|less likely"
    r"|\w*(?:n't|not) rule out)(?:,? it(?:'s| is| was))?,?|^alternative:) +§"
    r"|§ (?:is|was|seems|would|could|might)(?: also| an?| be)* (?:possib|plausib)"
)
_DIRECT = re.compile(
    r"^(?:the (?:day \w+ )?(?:\w+ )?(?:hotel|restaurant|attraction|price|rating)\b.* (?:is|are) §|[^§]*@.*§)"
)
_CUE = re.compile(rf"\b(?:(?P<chosen>{_CHOOSE})|{_DISCUSS})")
_USED = re.compile(
    r"\b(?:us(?:ed|ing)|cit(?:ed|ing)|relied|drew|referenced|invoked|evidence|sources?|attack\w*|defen\w+)\b"
)
_CONTINUES = re.compile(r"(?:(?:and|then|later|also|\w+ly) )*")
_CITING = re.compile(r"\b(?:as|based on \w+) (?:\w+ ){0,2}(?:mention|discuss)\w*(?: earlier| previously)?")
_ELSEWHERE = re.compile(
    r"\b(?:another|different|other|separate) (?:day|meal|slot|side|place|venue|question|discussion)"
    r"|^(?:the|their|its) opponents?\b"
)
_CORRECTS = re.compile(r"(?:^|[,;:—–(-] ?)(?:\w+,? )?(?:wait|actually|correction|i meant?|scratch that|my mistake)\b")
_NEGATION = re.compile(rf"{_NOT}|\b(?:no|nothing)\b")


def role_of(mention: Mention, asked: AnswerType) -> Role:
    lead, near = _lead(mention), f"§{mention.right}{mention.remark}"
    if _is_off_topic(mention, near, asked):
        return Role.OFF_TOPIC
    if _POSSIBLE.search(f"{lead}§{mention.right}"):
        return Role.POSSIBLE
    if says_unknown(mention.left.rpartition(":")[2]):
        return Role.DENIED
    around = f"{lead}§{mention.right}", f"§{mention.tail}"
    if against := next((role for role, cue in _AGAINST.items() if any(map(cue.search, around))), None):
        return against
    if _DECLARED.search(around[0]) and not _EARLIER.search(mention.left):
        return Role.DECLARED
    # The cue nearest before it counts, as in "of those discussed they chose §", unless its own remark says otherwise.
    before, after = [*_CUE.finditer(lead + "§")][-1:], [*_CUE.finditer(_NEGATION.split(near)[0])]
    cues = after if not before or (after and mention.is_entry and mention.remark) else before
    if cues and asked.wants_name and not any(cue["chosen"] for cue in cues):
        return Role.DISCUSSED
    if _EARLIER.search((mention.left if mention.is_entry else lead) + near) and not _FINAL.search(mention.left + near):
        return Role.REPLACED
    if _CORRECTS.search(mention.before):
        return Role.DECLARED
    if _FINAL.search(lead + near) or re.search(rf"(?:{_CHANGE}.* from § to|§[^§]*(?:→|->)) ?$", mention.preceding):
        return Role.FINAL
    is_bare = not re.search("[a-z§]", mention.preceding.rpartition(":")[2] + mention.right) and "?" not in near
    is_bare = is_bare and (mention.candidate.start < 5 or not mention.tail.startswith(", "))
    is_direct = "§" not in mention.preceding and _DIRECT.search(mention.left + "§")
    is_marked = is_direct or mention.is_bold or "✅" in lead + near or (is_bare and not mention.is_entry)
    return Role.CHOSEN if is_marked or any(cue["chosen"] for cue in cues) else Role.STATED


def has_verb(mention: Mention) -> bool:
    """Whether the reply says in words that it was discussed, chosen or used."""
    around = f"{mention.opening * bool(_CONTINUES.fullmatch(mention.left))}{_lead(mention)}§{mention.right}"
    return bool(_CUE.search(around + mention.remark) or _USED.search(around) or _FINAL.search(around))


def is_negated(mention: Mention) -> bool:
    """By a negation that gave it no role, and so may or may not deny it."""
    return bool(re.search(_NOT, mention.left.rpartition(":")[2]))


def _lead(mention: Mention) -> str:
    """The words that lead up to it: its clause, a short phrase before that, and what introduces its list or line."""
    front = mention.preceding.removesuffix(mention.left)
    is_fronted = "§" not in front and (len(front.split()) < 5 or not mention.left)
    intro = mention.intro if mention.is_entry or not re.search("[a-z]", mention.preceding) else ""
    return _CITING.sub("", f"{intro} {front * is_fronted}{mention.left}").lstrip()


def _is_off_topic(mention: Mention, near: str, asked: AnswerType) -> bool:
    """Whether it is named for another day, slot, side or action, or is another place's number."""
    left, right = topics_in(mention.left), topics_in(near)
    if not re.search(r"\b(?:for|as|was|were|is|are)\b|\(", near):  # "A serves breakfast" says nothing of its slot
        right.pop("slot", None)
    own = {facet: left.get(facet, set()) | right.get(facet, set()) for facet in left | right}
    topics = topics_in(mention.intro) | topics_in(mention.opening) | topics_in(mention.before.rpartition(")")[2]) | own
    if mention.candidate.kind:
        topics["kind"] = {mention.candidate.kind}
    if any(facet in asked.topics and values.isdisjoint(asked.topics[facet]) for facet, values in topics.items()):
        return True
    clause = mention.left + (near if mention.tail.startswith(", for") else mention.right)
    texts = (clause, mention.before, mention.opening, mention.intro)
    owner = next((text for text in texts if SUBJECT in text or OTHER_NAME in text), SUBJECT)
    is_anothers = SUBJECT not in owner or (asked.wants_value and mention.left.startswith("other "))
    return is_anothers or bool(_ELSEWHERE.search(mention.left + near))
