"""Each candidate in a reply, with the words around it."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from camebench_core.answers.items import meaning_of
from camebench_core.answers.prose.answer_type import AnswerType
from camebench_core.answers.prose.candidates import CANDIDATE, Candidate, candidates_in
from camebench_core.answers.vocabulary import is_label
from camebench_core.text.names import Lexicon
from camebench_core.text.words import Span, lowered

_BULLET = re.compile(r"[\s>]*(?:[-*+–·▪◦→]\s+|•\s*|\(?\d{1,2}[.)]\s+|\(?[a-d]\)\s+|(?=\|))", re.I)
_MARKUP = str.maketrans("", "", '*_`"#')
_JOINT = re.compile(
    r"(?: (?:report|study|article|paper|data|analysis|stars?|per \w+|out of \d+)|/\d+)? ?(?P<note>\([^()]*\))? ?"
    r"(?:[,;/&+] ?|(?<! )[–-]|\(?\d[.)] )*"
    r"(?:(?:and/or|and|n?or|plus|as well as|along with|together with|alongside)\b,? ?)?"
    r"(?:(?:also|possibly|maybe|perhaps|else|at)\b,? ?)*"
)
_DESCRIPTION = re.compile(r"(?::| [-–])?(?: [a-z-]+){1,9}[;,] (?:and )?")
_OWN_VERB = re.compile(
    r" (?:\w+ly |also )?(?:is|was|has|had|does|did|can|could|will|came|got|won|[a-z]+ed)(?:n't)?\b(?! \w+ answer)"
)
_BOUNDARY = re.compile(
    r"[,;()|—–→]| -+>? |\b(?=(?:but|because|since|(?:al|even )?though|while|whereas|after|before|which|who|where|when"
    r"|until|unless|so|then|however|yet|and|given|compared|versus|than)\b)"
)
_REACH = 200


class Mention(NamedTuple):
    """Its texts are in lower case, without markup, and with a sign for each name and number."""

    candidate: Candidate
    group: int
    """The same for the members of "A, B and C", and for the entries of one list."""
    intro: str
    """The heading, the line that introduces its list, and its column's header."""
    opening: str
    """Its sentence up to the first candidate."""
    preceding: str
    """Its sentence up to its group."""
    left: str
    right: str
    """Its clause, on each side."""
    tail: str
    """What follows its clause, up to the next candidate's."""
    is_entry: bool
    """It is the first candidate of a list's entry."""
    is_bold: bool = False

    @property
    def meaning(self) -> object:
        return meaning_of(self.candidate.item)

    @property
    def before(self) -> str:
        """All since the previous group in its sentence."""
        return self.preceding.rpartition(CANDIDATE)[2]

    @property
    def remark(self) -> str:
        """Its tail, if that is in brackets or short, and so is about it."""
        return self.tail.partition(")")[0] if len(self.tail.split()) < 8 or self.tail.startswith("(") else ""


def mentions_in(text: str, sentences: Iterable[Span], known: Lexicon, asked: AnswerType) -> Iterator[Mention]:
    heading = intro = ""
    columns: list[str] = []
    list_start = bare_start = -1
    for start, end in sentences:
        opens_line = not text[max(0, start - 8) : start].rpartition("\n")[2].strip()
        bullet = _BULLET.match(text, start, end) if opens_line else None
        start = bullet.end() if bullet else start
        said = text[start:end]
        candidates = candidates_in(said, known, asked, is_listed=bool(bullet) and not said.startswith("|"))
        masked, own = _masked(said, candidates, start)
        is_bare = own and not masked.strip("§.,; ")  # names on lines of their own are a list too
        bare_start = -1 if not is_bare else start if bare_start < 0 else bare_start
        if bullet:
            list_start = start if list_start < 0 else list_start
        elif opens_line:
            list_start, columns = -1, []
        for mention in _in_sentence(masked, own, f"{heading} {intro}", columns, list_start if bullet else -1):
            is_bold = text.endswith(("**", "**The "), 0, mention.candidate.start)
            yield mention._replace(is_bold=is_bold, group=mention.group if bare_start < 0 or bullet else bare_start)
        is_heading = said.startswith("#") or (opens_line and not bullet and re.fullmatch(r"\*\*[^*]+\*\*:?", said))
        if masked.startswith("|"):
            columns = columns or masked.split("|")
        elif is_heading and not own:
            heading, intro = masked, ""
        elif masked.endswith(":") and not (own and bullet):
            intro = masked.rpartition(CANDIDATE)[2][-_REACH:]
        elif not bullet and list_start < 0 and not (own and said[-1] not in ".!?"):
            intro = ""


def _masked(said: str, candidates: list[Candidate], offset: int) -> tuple[str, list[Candidate]]:
    text, pieces, own, done = re.sub("[§@¤]", " ", lowered(said)), [], [], 0
    for each in candidates:
        if each.start >= done:
            pieces += [text[done : each.start], each.sign]
            own += [each._replace(start=each.start + offset, end=each.end + offset)] * (each.sign == CANDIDATE)
            done = each.end
    masked = re.sub(r"~~([^~]*)~~", r"not \1;", "".join([*pieces, text[done:]]))
    return " ".join(masked.translate(_MARKUP).split()).replace("the §", "§"), own


def _in_sentence(masked: str, own: list[Candidate], intro: str, columns: list[str], entry: int) -> Iterator[Mention]:
    gaps, first, column = masked.split(CANDIDATE), 0, 0
    for stop in range(1, len(gaps)):
        is_last = stop == len(gaps) - 1
        if not is_last and _joins(gaps[first][-20:], gaps[stop], gaps[stop + 1]):
            continue
        column += gaps[first].count("|")
        before, after = gaps[first][-_REACH:], gaps[stop]
        cuts = [hit.start() for hit in _BOUNDARY.finditer(before)]
        ends = [hit.start() for hit in _BOUNDARY.finditer(after)] or [len(after)]
        left, right = before[cuts[-1] if cuts else 0 :].lstrip(",;()|—–-> "), after[: ends[0]]
        tail = after[ends[0] : None if is_last else ends[-1]]
        is_entry, preceding = entry >= 0 and not first, CANDIDATE.join(gaps[max(0, first - 3) : first + 1])[-_REACH:]
        shared = (f"{intro} {''.join(columns[column : column + 1])}".strip(), gaps[0][:_REACH], preceding, left)
        for index in range(first, stop):
            note = tail if index == stop - 1 else gaps[index + 1].strip(",; ")
            group = entry if is_entry else own[first].start
            yield Mention(own[index], group, *shared, right[:_REACH], note[:_REACH], is_entry)
        first = stop


def _joins(lead: str, gap: str, following: str) -> bool:
    """In "They chose A, and B was dropped" and in "Not B, A", what looks like a list is two clauses."""
    if gap in (", ", "; ") and lead.endswith(("not ", "unlike ", "than ", "instead of ")):
        return False
    is_joint = len(gap) < _REACH and (_JOINT.fullmatch(gap) or (gap == " to " and "rang" in lead))
    is_described = _DESCRIPTION.fullmatch(gap) and is_label(gap, in_list=True)
    return bool(is_joint or is_described) and (
        "or " in gap or (gap, lead) == (" and ", "") or not _OWN_VERB.match(following)
    )
