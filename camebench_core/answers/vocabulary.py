"""The words that talk is made of, and that tell a sentence from a name."""

import re

from camebench_core.text.words import tokens

_LINKS = """
a about above according across after again against ago all along already also although always am among an and another
any anything anyway apart are around as at away back based be because been before behind being below besides best
better between both but by can cannot could d did didn do does doesn don done down during each earlier either else
enough even ever every except few first following for from further get given go going got had has have having he hence
her here him his how however i if in indeed instead into is isn it its just last later least less let like ll m many
may maybe me might more most much must my near neither never next no none nor not nothing now off on once one only
onto or other otherwise our out over own per perhaps plus quite rather re same second see seems several shall she
should since so some something still such t than that their them then there therefore these they third this those
though three through thus to together too two under unless unlike until up upon us ve versus very via vs was wasn we
well were what whatever when where whereas whether which while who whom whose why will with within without won would
yes yet you your
"""
_TALK = """
afternoon afterwards agent ah alright alternative alternatives analysis answer answers apologies assistant believe
bottom breakdown candidate candidates certain check cheers choice choices chose chosen clear conclusion confidence
context conversation correct correction course day decision decisions details easy end enjoy evening evidence
explanation final found glad good great guess happy hello help helps hey hi history hmm hope information itinerary key
know line list memories memory morning name names night nope note notes oh ok okay oops option options outcome overall
overview pick plan please point price question quick rating reason reasoning recap relevant response result results
right safe selection short sorry source sources status step steps summary sure thank thanks think timeline travel
travels trip turn turns update user verdict wait yeah yep
"""
_SLOTS = """
accommodation activities activity attraction attractions breakfast dinner hotel hotels lodging lunch meal meals
restaurant restaurants sightseeing stay visit
"""
_VERBS = """
are can chose could did didn does doesn had has have i is isn it may might no not or said should they user was wasn we
were will would you
"""
_VERBAL = frozenset(_VERBS.split())
_FILLER = frozenset((_LINKS + _TALK).split())
_COMMON = _FILLER | {"the", "of", "s", *_SLOTS.split()}
_POINTER = re.compile(r"the (?:\d+(?:st|nd|rd|th)|first|second|third) (?:hotel|restaurant|attraction)", re.I)


def words_of(text: str) -> list[str]:
    return [word for word in tokens(text.replace("&", " ")) if word.isalpha()]


def is_filler(word: str) -> bool:
    return word in _FILLER or (len(word) > 5 and word.endswith("ly"))


def is_common(word: str) -> bool:
    """Whether a capital on this word is no sign of a name."""
    return word in _COMMON or is_filler(word)


def is_label(text: str, *, in_list: bool) -> bool:
    """Whether this begins as an item does, and not as a sentence or a remark. In a list, it may be a long phrase."""
    first, *others = words_of(text[:80])[:4] or [""]
    if (others and text.istitle() and not is_common(others[-1])) or (in_list and _POINTER.match(text)):
        return True
    if is_filler(first) or others[:1] == ["the"] or (first.endswith(("ed", "ing")) and not text.istitle()):
        return False
    return not any(word in _VERBAL or (not in_list and is_filler(word)) for word in others)
