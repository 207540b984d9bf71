"""Cuts a statement into runs of candidates, such as "A, B or C", each with the words around it."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from camebench_core.answers.prose import cues
from camebench_core.answers.prose.vocabulary import words_of

CANDIDATE, ASKED_NAME, OTHER_NAME = "§", "@", "¤"
"""What stands for names and numbers in a masked statement, so that no word of a name is taken for a cue."""
_SHORT_CLAUSE = 5
_REACH = 160
"""Words further from a candidate say nothing about it."""
_OPENS_CLAUSE = ",;()[]|—– -"


class Setting(NamedTuple):
    members: range
    """Which of the statement's candidates."""
    opening: str
    """The statement up to the run."""
    before: str
    """All since the previous run."""
    front: str
    """A short phrase that opens its clause, as in "At first, …"."""
    left: str
    right: str
    """Its own clause, on each side."""
    tail: str
    """What follows its clause, up to that of the next run."""


def settings(masked: str, *, ranges: bool) -> Iterator[Setting]:
    """With `ranges`, "§ to §" is one run."""
    gaps = masked.split(CANDIDATE)
    clauses = [_clauses(gap) for gap in gaps]
    for members in _runs(gaps, clauses, ranges):
        first, stop = members.start, members.stop
        *earlier, left = clauses[first]
        front = ""
        if left.startswith(":"):  # a label or a lead-in belongs to what it introduces
            left = earlier.pop() + left
        for clause in reversed(earlier[bool(first) :]):
            if len(f"{clause} {front}".split()) > _SHORT_CLAUSE and (front or words_of(left)):
                break
            front = f"{clause} {front}"
        right, *rest = clauses[stop]
        yield Setting(
            members=members,
            opening=CANDIDATE.join(gaps[: first + 1]),
            before=gaps[first],
            front=front[-_REACH:],
            left=left.lstrip(_OPENS_CLAUSE)[-_REACH:],
            right=right.rstrip(".! ")[:_REACH],
            tail="".join(rest if stop + 1 == len(gaps) else rest[:-1])[:_REACH],
        )


def _clauses(text: str) -> list[str]:
    """Each with the mark or the word that opens it."""
    starts = [0, *(hit.start() for hit in cues.BOUNDARY.finditer(text))]
    return [text[start:end] for start, end in zip(starts, [*starts[1:], len(text)], strict=True)]


def _runs(gaps: list[str], clauses: list[list[str]], ranges: bool) -> Iterator[range]:
    first = 0
    for index, gap in enumerate(gaps[1:], 1):
        if index == len(gaps) - 1 or not (cues.JOINT.fullmatch(gap) or (ranges and cues.RANGE.fullmatch(gap))):
            joints = range(first + 1, index)
            cut = _hidden_boundary(gaps, joints, clauses[first][-1][-_REACH:]) if joints else None
            yield from (range(first, cut), range(cut, index)) if cut else (range(first, index),)
            first = index


def _hidden_boundary(gaps: list[str], joints: range, left: str) -> int | None:
    """In "They chose A, and B was dropped" and in "Not B, A", what looks like a list is two clauses."""
    last, after, has_lead = gaps[joints[-1]].strip(), gaps[joints.stop], bool(words_of(left))
    is_aside = bool(cues.DENIES.search(left) or cues.DROPS.search(left) or cues.AMONG.search(left))
    if is_aside and gaps[0] == left and not re.match(r" ?[,;:—–]| but\b", after):
        commas = [index for index in joints if gaps[index] in (", ", "; ")]
        if commas:
            return commas[-1] if cues.AMONG.search(left) else commas[0]
    if is_aside and len(joints) == 1 and last in (",", ";", "-", "–", "to"):
        return joints[-1]
    verb = cues.VERB_FOLLOWS.match(after)
    if not verb or cues.IS_ANSWER.match(after) or re.search(r"\bn?or\b|/", last):
        return None
    if last == "," or (verb["singular"] and (has_lead or last.startswith((",", ";")))):
        return joints[-1]
    semicolons = [index for index in joints if ";" in gaps[index]]
    if len(semicolons) == 1:
        return semicolons[0]
    # After other commas, ", and" only ends a list.
    ands = [index for index in joints if gaps[index].startswith(", and") and gaps[index - 1] != ", "]
    return ands[0] if ands and has_lead else None
