"""Plain text as notes: numbered items, bullets, dated lines and chunks of dialogue, under any headings."""

import re
from collections.abc import Iterator
from datetime import date, datetime
from functools import lru_cache
from itertools import groupby

from camebench_core.caching import derived
from camebench_core.diagnosis.notes.alignment import cut_from
from camebench_core.model import Trajectory
from camebench_core.runs.notes import Note
from camebench_core.text.dates import read_stamp, without_dates

_LABEL = r"(?:note|memory|fact|chunk|passage|doc(?:ument)?|result|episode|item|context|excerpt|snippet|source)"
_NUMBER = (
    rf"(?:#+ |--+ )?(?:\[(?:{_LABEL} ?)?(\d{{1,4}})\]|(\d{{1,4}})[.)](?= )"
    rf"|{_LABEL} #?(\d{{1,4}})\b[:.]?|#(\d{{1,4}})\b)(?: --+$)? *"
)
_NUMBERED = re.compile(_NUMBER, re.I)
_NUMBERED_LINE = re.compile(rf"\n{_NUMBER}", re.I | re.M)
_QUOTED = re.compile(r'\s*"([^"]*)",?\s*')
_BULLET = re.compile(r"\s*[-*•] +")
_RULE = re.compile(r"\s*(?:[-=*_#~]{3,}|</?[\w -]{1,40}>|```\w*|[\[\]{},]+)?\s*")
_HEADING = re.compile(r"\s*(?:#+ .*|[-=]{2,} .* [-=]{2,}|\*\*[^*]+\*\*:?|[^.!?:]{1,80}:|<\w+ [^<>]*>)\s*")
_OPENING_STAMP = re.compile(r"\[([^\[\]]{6,70})\]:?\s*|\(([^()]{6,70})\):?\s*|(.{6,45}?)(?:: | [-–—|] )")
_CLOSING_REMARK = re.compile(r"[(\[]([^()\[\]]{4,300})[)\]]\.?$|----TIMESTAMP:(.{8,30})$")
_NAMED_VALUE = re.compile(r"([A-Za-z_ ]{2,24}): (.*)")
_STAMP_WORDS = re.compile(
    r"\b(?:as|of|on|at|from|to|in|the|and|utc|t|present|now|session|conversation|chat|date[ds]?|time(?:stamp)?|when|range"
    r"|event|valid|created|mentioned|recorded|occurred|(?:mon|tues?|wed(?:nes)?|thu(?:rs)?|fri|sat(?:ur)?|sun)(?:day)?)"
    r"\b|[\W\d]",
    re.I,
)


def split_text(text: str, trajectory: Trajectory) -> list[Note]:
    """The trajectory tells who speaks, and which line breaks lie within a turn."""
    text = text.strip()
    if "\n" not in text:
        return [_note(_unmarked(text))] if text else []
    if cut_from(text, trajectory):
        return [Note(text)]
    text = f"\n{text}"
    marks = _numbering(text, _inner_lines(trajectory))
    if not marks:
        return list(_by_lines(text, trajectory))
    ends = [*(mark.start() for mark in marks[1:]), len(text)]
    notes = list(_by_lines(text[: marks[0].start()], trajectory)) if marks[0].start() else []
    for mark, end in zip(marks, ends, strict=True):
        item = text[mark.end() : end].strip()
        first, _, rest = item.partition("\n")
        if rest and _ends_list(first, rest.lstrip().partition("\n")[0], trajectory):
            notes += [_note(first), *_by_lines(rest, trajectory)]
        elif item:
            notes.append(_note(item))
    return notes


def _ends_list(item: str, following: str, trajectory: Trajectory) -> bool:
    """Whether a heading or a tag after a one-line item starts another section, and is not the item's own."""
    is_section = _HEADING.fullmatch(following) or _RULE.fullmatch(following)
    is_inner = hash(following.strip()) in _inner_lines(trajectory)
    return bool(is_section) and not is_inner and _kind(item, trajectory) == "note"


@derived
def _inner_lines(trajectory: Trajectory) -> frozenset[int]:
    """Hashes of the lines that continue a turn, such as a list in an assistant's reply. None of them starts a note."""
    return frozenset(hash(line.strip()) for turn in trajectory.turns for line in turn.text.split("\n")[1:] if line)


def _numbering(text: str, inner: frozenset[int]) -> list[re.Match[str]]:
    """The marks that count the notes: those of the first one's style, unless bullets or dates came before."""
    marks: list[re.Match[str]] = []
    for mark in _NUMBERED_LINE.finditer(text):
        if marks and mark.lastindex != marks[0].lastindex:
            continue
        end = text.find("\n", mark.end())
        if hash(text[mark.start() : end if end >= 0 else None].strip()) not in inner:
            marks.append(mark)
    before = text[: marks[0].start()].splitlines() if marks else ()
    return [] if any(_BULLET.match(line) or _stamp_alone(line) for line in before) else marks


def _by_lines(text: str, trajectory: Trajectory) -> Iterator[Note]:
    """A date that heads a block holds until the next heading; one further down is that block's alone."""
    headed: datetime | None = None
    for block in _blocks(text, _inner_lines(trajectory)):
        stamps = [_stamp_alone(line) for line in block]
        time = headed if stamps[0] or sum(map(bool, stamps)) != 1 else next(filter(None, stamps))
        for kind, lines in groupby(block, key=lambda line: _kind(line, trajectory)):
            if kind == "stamp":
                time = _stamp_alone(list(lines)[-1])
                headed = time if stamps[0] else headed
            elif kind == "heading":
                headed = headed if stamps[0] else None
                time = time if any(stamps) else None
            elif kind == "dialogue":
                yield from (_note("\n".join(chunk), time) for _, chunk in groupby(lines, key=_own_day))
            else:
                yield from (_note(_unmarked(line), time) for line in lines)


def _own_day(line: str) -> date | None:
    """Lines of dialogue that are stamped with different days are no one chunk."""
    opening = _OPENING_STAMP.match(line)
    stamp = _stamp_alone(opening[opening.lastindex or 0]) if opening else None
    return stamp.date() if stamp else None


def _unmarked(line: str) -> str:
    """Without its bullet or number, or the quotes that it has in a printed list."""
    if mark := _BULLET.match(line) or _NUMBERED.match(line):
        return line[mark.end() :]
    return quoted[1] if (quoted := _QUOTED.fullmatch(line)) else line


def _blocks(text: str, inner: frozenset[int]) -> list[list[str]]:
    """Lines between blank lines, rules and tags. What continues a turn or a bullet stays with its first line."""
    blocks: list[list[str]] = []
    gap = "\n"
    for line in text.splitlines():
        is_rule = _RULE.fullmatch(line)
        last = blocks[-1][-1] if blocks else ""
        hangs = not gap and line[:1].isspace() and _BULLET.match(last) and not _BULLET.match(line)
        if last and line.strip() and (hash(line.strip()) in inner or (hangs and not is_rule)):
            blocks[-1][-1] += f"\n{gap}{line}"
        elif is_rule:
            gap = "\n"
            continue
        elif gap:
            blocks.append([line])
        else:
            blocks[-1].append(line)
        gap = ""
    return blocks


def _kind(line: str, trajectory: Trajectory) -> str:
    if _stamp_alone(line):
        return "stamp"
    if _BULLET.match(line):
        return "note"
    if _HEADING.fullmatch(line) or _NUMBERED.fullmatch(line):
        return "heading"
    return "dialogue" if any(f"{role.lower()}:" in line[:80].lower() for role in trajectory.roles) else "note"


def _stamp_alone(text: str) -> datetime | None:
    """The time, if the text is a stamp or a dated heading and says nothing else."""
    return _stamp(text) if len(text) < 120 else None


@lru_cache(maxsize=8192)
def _stamp(text: str) -> datetime | None:
    stamp = read_stamp(text)
    if stamp is None:
        return None
    says_more = _STAMP_WORDS.sub("", without_dates(stamp[1]).replace("_", " ")) and not _HEADING.fullmatch(text)
    return None if says_more else stamp[0]


@lru_cache(maxsize=65536)
def _note(text: str, time: datetime | None = None) -> Note:
    """A note without the stamp and the remarks, such as "(tags: work)", that open or close it."""
    fields: list[tuple[str, str]] = []
    text = text.strip()
    first, _, rest = text.partition("\n")
    if rest and (stamp := _stamp_alone(first)):
        time, text = stamp, rest.strip()
    elif (opening := _OPENING_STAMP.match(text)) and (stamp := _stamp_alone(opening[opening.lastindex or 0])):
        time, text = stamp, text if rest else text[opening.end() :]
    while remark := _CLOSING_REMARK.search(text, max(1, len(text) - 310)):
        said = remark[1] or remark[2]
        if stamp := _stamp_alone(said):
            time = stamp
        elif remark[0][0] == "(" and (named := _NAMED_VALUE.fullmatch(said)):
            fields.insert(0, (named[1], named[2]))
        else:
            break
        text = text[: remark.start()].rstrip()
    if time is None and rest:
        time = next(filter(None, map(_stamp_alone, rest.splitlines())), None)
    return Note(text, fields=tuple(fields), time=time)
