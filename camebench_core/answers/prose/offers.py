"""What a reply's statements name, each run of candidates with the stance taken on it."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from camebench_core.answers.prose import cues
from camebench_core.answers.prose.asked import Asked
from camebench_core.answers.prose.candidates import Offered, candidates_in
from camebench_core.answers.prose.settings import ASKED_NAME, CANDIDATE, OTHER_NAME
from camebench_core.answers.prose.stances import Layout, Stance, stances
from camebench_core.answers.prose.statements import Statement
from camebench_core.answers.prose.vocabulary import is_label
from camebench_core.text.names import Lexicon
from camebench_core.text.words import lowered

_SIGNS = re.compile(f"[{CANDIDATE}{ASKED_NAME}{OTHER_NAME}]")
_OFFERED_BEFORE = re.compile(
    r"(?:§\W*(?:or|and/or)(?: \w+ly| maybe| perhaps)?|§[*_]* ?[,/;]|answer(?: is|:)|\b(?:chose|picked|booked|be|at))"
    r"[\s*_\"]*$"
)
_OFFERED_AFTER = re.compile(r"[*_\"]*(?:\W*$|[,;/]| or | and | [-–—(])")
_PIECE = re.compile(r"[^;\s](?:[^;]*[^;\s.])?")
_ENDS_ITEM = re.compile(r"[*_\" ]*(?:$|[-–—(|])")


class Offer(NamedTuple):
    candidates: list[Offered]
    """With their places in the whole reply."""
    stance: Stance
    statement: Statement
    corrects: bool
    """It takes back what came before."""
    opens_reply: bool

    @property
    def is_known(self) -> bool:
        return any(candidate.is_known for candidate in self.candidates)

    @property
    def is_count(self) -> bool:
        """Whole numbers with no sign, which are more often a turn or a count than a price or a rating."""
        return all(candidate.is_whole for candidate in self.candidates)

    @property
    def is_firm(self) -> bool:
        """Whether it answers even in a reply that says that it can't tell."""
        is_named = self.stance.is_declared and not all(candidate.is_faint for candidate in self.candidates)
        return not self.stance.is_aside and (self.is_known or is_named)


def offers_in(text: str, statements: Iterable[Statement], known: Lexicon, asked: Asked) -> list[Offer]:
    offers: list[Offer] = []
    corrects = False
    for number, statement in enumerate(statements):
        said = text[statement.start : statement.end]
        found, masked = _masked(said, statement, known, asked)
        if not found:
            corrects = corrects or bool(offers and cues.CORRECTS.search(lowered(said[:40])))
            continue
        layout = Layout(statement.kind, _intro(statement.intro, known, asked), statement.columns, not offers)
        for stance in stances(masked, layout, asked):
            corrects = bool(offers) and (corrects or stance.corrects)
            opens = not number and not offers and statement.kind == "sentence"
            members = stance.setting.members
            offers.append(Offer(found[members.start : members.stop], stance, statement, corrects, opens))
            corrects = corrects and (stance.is_ruled_out or stance.is_aside)
    return offers


def _masked(said: str, statement: Statement, known: Lexicon, asked: Asked) -> tuple[list[Offered], str]:
    """A statement's candidates, and its text in lower case with a sign in place of each name and number."""
    text = _SIGNS.sub(" ", lowered(said))
    kept, masked, done = [], "", 0
    for candidate, sign in _signs(said, statement, known, asked):
        start, end = candidate.start, candidate.end
        before = masked + text[done:start]
        if start >= done and not (candidate.is_faint and not _is_offered(before, text[end:], statement)):
            masked, done = before + sign, end
            if sign == CANDIDATE:
                kept.append(candidate._replace(start=start + statement.start, end=end + statement.start))
    return kept, masked + text[done:]


def _signs(said: str, statement: Statement, known: Lexicon, asked: Asked) -> Iterator[tuple[Offered, str]]:
    found = candidates_in(said, known, asked)
    if asked.wants_name and not asked.is_plan and (";" in said if found else statement.kind in ("item", "line")):
        found = list(_with_phrases(said, found))
    for candidate in found:
        if candidate.name and asked.is_about(candidate.name):
            yield candidate, ASKED_NAME
        else:
            yield candidate, OTHER_NAME if candidate.name and not asked.wants_name else CANDIDATE


def _with_phrases(said: str, found: list[Offered]) -> Iterator[Offered]:
    """A phrase that is listed as the names are, on a line or between semicolons, is offered as they are."""
    for piece in _PIECE.finditer(said):
        within = [each for each in found if piece.start() <= each.start < piece.end()]
        is_phrase = ":" not in piece[0] and any(map(str.isalpha, piece[0])) and is_label(piece[0], in_list=True)
        yield from [Offered(*piece.span())] if is_phrase and not any(each.is_known for each in within) else within


def _is_offered(before: str, after: str, statement: Statement) -> bool:
    if not before.strip('*_"| '):
        return after.startswith((" or ", "/")) or (statement.block >= 0 and bool(_ENDS_ITEM.match(after)))
    return bool(_OFFERED_BEFORE.search(before[-40:]) and _OFFERED_AFTER.match(after))


def _intro(text: str, known: Lexicon, asked: Asked) -> str:
    """Without its names, whose words are no cues."""
    if not text.strip():
        return ""
    for start, end, name in reversed(known.spelled_in(text)):
        sign = ASKED_NAME if asked.is_about(name) else "" if asked.wants_name else OTHER_NAME
        text = text[:start] + sign + text[end:]
    return " ".join(re.sub(r"[*_`#]", "", lowered(text)).split())
