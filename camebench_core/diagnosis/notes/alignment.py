"""Ties a note to the turns that it came from: by their ids, by quotation, or by the rare words that they share."""

import re
from collections.abc import Mapping
from datetime import date

import numpy as np
from msgspec.structs import replace

from camebench_core.caching import derived
from camebench_core.diagnosis.notes.turn_index import turn_index
from camebench_core.diagnosis.terms import terms
from camebench_core.model import Trajectory
from camebench_core.multimap import multimap
from camebench_core.runs.notes import Note
from camebench_core.text.dates import dates_in, without_dates
from camebench_core.text.sentences import sentences
from camebench_core.text.words import padded, tokens

_OPENING_WORDS = 4
_WORDS_IN_A_QUOTATION = 8
_LEAST_SHARE = 0.35
_OTHER_DAY_WEIGHT = 0.55
_OTHER_SPEAKER_WEIGHT = 0.6
_TIE_RATIO = 0.9
_MOST_TURNS = 3
_LEAST_RARE_TERMS = 2
_LONGEST_LABEL = 60
_ID = re.compile(r"\b[A-Z]\d+:\d+\b|\b[\w-]*turn[-_]\d+\b")
_AROUND_SPEECH = re.compile(r'\n|: |, "| [(\[]')
_ATTACHMENT = re.compile(r"\n\[[^\n]*\]$")


def align(note: Note, trajectory: Trajectory) -> Note:
    named = [note.turn_id] if note.turn_id else note.covers or _ID.findall(note.text)
    by_id = [position for turn_id in named if (position := trajectory.locate(turn_id)) is not None]
    if by_id:
        turn_id = trajectory.turn_ids[by_id[0]] if note.turn_id else note.turn_id
        whole = _whole_among(by_id, note, trajectory) if trajectory.turns else []
        return replace(note, turn_id=turn_id, turns=tuple(dict.fromkeys(by_id)), tie="quoted", verbatim=tuple(whole))
    if not trajectory.turns:
        return note
    if copied := cut_from(note.text, trajectory):
        copied = _likeliest(copied, [], note, trajectory)  # one that is cut within its caption is still whole
        return replace(note, turns=tuple(copied), tie="quoted", verbatim=tuple(_whole_among(copied, note, trajectory)))
    whole = _quoted_whole(note, trajectory)
    is_dialogue = 2 * sum(len(trajectory.turns[position].utf8) for position in whole) > len(note.text)
    found = _cut_turns(note, trajectory, whole) if is_dialogue else _by_words(note, trajectory)
    tie = "quoted" if all(is_quoted or position in whole for position, is_quoted in found.items()) else "matched"
    turns = tuple(dict.fromkeys([*whole, *found]))
    return replace(note, turns=turns, tie=tie, verbatim=tuple(whole)) if turns else note


def cut_from(text: str, trajectory: Trajectory) -> list[int]:
    """The turns that open with all of this text and continue. None do where it is also the whole of a turn."""
    for said in dict.fromkeys((text, _unlabelled(text))):
        opening = tokens(said[:160])[: _OPENING_WORDS + 1]
        alike = _openings(trajectory).get(tuple(opening[:-1])) if len(opening) > _OPENING_WORDS else None
        if alike:
            spaced = padded(said)
            turns = {position: padded(trajectory.turns[position].text) for position in alike}
            if found := [position for position, turn in turns.items() if turn.startswith(spaced.rstrip())]:
                return [] if any(spaced in (turns[each], _said(trajectory, each)) for each in found) else found
    return []


def is_firmly_tied(note: Note, turn: int, trajectory: Trajectory) -> bool:
    """Whether a note names or quotes this turn, or shares many words with it and not as many with any other."""
    if note.tie == "quoted" or turn in note.verbatim or not trajectory.turns:
        return True
    index = turn_index(trajectory)
    for statement in statements(note.text):
        sought = terms(without_dates(statement)) - index.names
        shared = index.shared(sought)
        is_best = (shared >= shared[turn] * _TIE_RATIO).sum() == 1
        if is_best and shared[turn] >= min(_LEAST_SHARE * index.weight(sought), _LEAST_RARE_TERMS * index.rarest):
            return True
    return False


def statements(text: str) -> list[str]:
    """A summary's lines and sentences, each of which may come from another turn."""
    return [part for sentence in sentences(text) for part in sentence.split("; ") if part.strip()]


def is_excerpt(note: Note, turn: str) -> bool:
    """Whether all of a note, after any speaker's label, is one stretch of this turn."""
    return _runs_through(_unlabelled(note.text), turn)


def _unlabelled(text: str) -> str:
    label, _, said = text.partition(": ")
    return said if said and len(label) < _LONGEST_LABEL else text


def _day(note: Note, trajectory: Trajectory) -> date | None:
    """The session's day that its stamp names or, for a stamp in a form that we don't know, its text."""
    sessions = turn_index(trajectory).on_day
    if note.time and note.time.date() in sessions:
        return note.time.date()
    return next((day.first for day in dates_in(note.text) if day.days == 1 and day.first in sessions), None)


def _said(trajectory: Trajectory, position: int) -> str:
    """A turn's words without its image's caption, which each system writes in its own way."""
    return padded(_ATTACHMENT.sub("", trajectory.turns[position].text))


@derived
def _openings(trajectory: Trajectory) -> Mapping[tuple[str, ...], list[int]]:
    openings = (tokens(_ATTACHMENT.sub("", turn.text)[:160])[:_OPENING_WORDS] for turn in trajectory.turns)
    return multimap((tuple(opening), position) for position, opening in enumerate(openings) if opening)


def _whole_among(positions: list[int], note: Note, trajectory: Trajectory) -> list[int]:
    fitting = [position for position in positions if len(trajectory.turns[position].utf8) < 3 * len(note.text)]
    spaced = padded(note.text) if fitting else ""
    return [position for position in fitting if _said(trajectory, position) in spaced]


def _quoted_whole(note: Note, trajectory: Trajectory) -> list[int]:
    """In the note's order. A turn of very few words has to stand alone, as after "Speaker:"."""
    openings, words = _openings(trajectory), tokens(note.text)
    spaced = f" {' '.join(words)} "
    sought = set(zip(*(words[skip:] for skip in range(_OPENING_WORDS)), strict=False))
    sought.update(tuple(tokens(said)) for said in _AROUND_SPEECH.split(note.text) if len(said) < 60)
    opened = (position for opening in sought & openings.keys() for position in openings[opening])
    alike = multimap((said, position) for position in opened if (said := _said(trajectory, position)) in spaced)
    # A turn that is only a piece of a longer one was not quoted for itself.
    own = [said for said in alike if spaced.count(said) > sum(other.count(said) for other in alike if other != said)]
    sure = [alike[said][0] for said in own if len(alike[said]) == 1]
    return [at for said in sorted(own, key=spaced.index) for at in _likeliest(alike[said], sure, note, trajectory)]


def _likeliest(alike: list[int], sure: list[int], note: Note, trajectory: Trajectory) -> list[int]:
    """Of turns with the same words, those beside the note's other turns or at its time; else all of them."""
    turns = trajectory.turns
    beside = [position for position in alike if position - 1 in sure or position + 1 in sure]
    timed = [index for index in alike if (time := turns[index].time) and time.replace(tzinfo=None) == note.time]
    return beside or timed or alike


def _cut_turns(note: Note, trajectory: Trajectory, whole: list[int]) -> dict[int, bool]:
    """A chunk of dialogue that is cut by length begins and ends within a turn."""
    quoted = [padded(trajectory.turns[position].text) for position in whole]
    lines = note.text.splitlines()
    found: dict[int, bool] = {}
    for line in (lines[0], lines[-1]) if len(lines) > 1 else ():
        if not any(text[:40] in padded(line) or padded(line) in text for text in quoted):
            found |= {turn: True for turn, is_quoted in _sources(line, None, "", trajectory).items() if is_quoted}
    return found


def _by_words(note: Note, trajectory: Trajectory) -> dict[int, bool]:
    day, parts = _day(note, trajectory), statements(note.text)
    found: dict[int, bool] = {}
    for statement in parts:
        for position, is_quoted in _sources(statement, day, note.speaker, trajectory).items():
            found[position] = is_quoted or found.get(position, False)
    if found and len(parts) > 1 and (copied := _excerpted(note, trajectory)):
        return dict.fromkeys(copied, True)
    if len(parts) > _MOST_TURNS and day:  # a session's summary, whose strays are false matches
        session = set(turn_index(trajectory).on_day[day])
        if 2 * len(session & found.keys()) > len(found):
            return {position: is_quoted for position, is_quoted in found.items() if position in session}
    return found


def _excerpted(note: Note, trajectory: Trajectory) -> list[int]:
    """The turn of which a note is a cut copy. Its sentences, taken one by one, may also stand in other turns."""
    uncut = terms(" ".join(_unlabelled(note.text).split()[1:-1]))
    holding = turn_index(trajectory).holding_all(uncut)
    copied = [position for position in holding if is_excerpt(note, trajectory.turns[position].text)]
    return _likeliest(copied, [], note, trajectory)


def _sources(statement: str, day: date | None, speaker: str, trajectory: Trajectory) -> dict[int, bool]:
    """The turns that hold most of a statement's weight, and whether each is quoted."""
    index = turn_index(trajectory)
    sought = terms(without_dates(statement)) - index.names
    shared, whole = index.shared(sought), max(index.weight(sought), index.rarest)
    stamped = index.on_day.get(day, []) if day and len(index.on_day) > 1 else []
    scores = shared * index.length_weight
    if (role := speaker_of(statement, speaker, trajectory)) is not None:
        scores *= np.where(index.spoken_by[role], 1, _OTHER_SPEAKER_WEIGHT)
    by_words = int(scores.argmax())
    if _runs_through(statement.partition(": ")[2] or statement, trajectory.turns[by_words].text):
        return {by_words: True}
    scores[stamped] /= _OTHER_DAY_WEIGHT
    best = int(scores.argmax())
    rivals = (scores >= scores[best] * _TIE_RATIO).nonzero()[0]
    least = _LEAST_SHARE * whole * (_OTHER_DAY_WEIGHT if best in stamped else 1)
    is_clear = len(rivals) <= _MOST_TURNS and shared[best] >= least
    found = sorted(map(int, rivals), key=lambda position: -scores[position]) if is_clear else []
    # A note that is revised keeps its words and gets a new stamp, or takes in what a later turn says.
    if shared[by_words] >= max(_LEAST_SHARE * whole, shared[best] + index.rarest / 2):
        found.append(by_words)
    for _ in range(_MOST_TURNS):
        sought = sought.difference(*(index.terms_at(position) for position in found))
        if index.weight(sought) < _LEAST_RARE_TERMS * index.rarest:
            break
        shared = index.shared(sought)
        if shared.max() < max(_LEAST_RARE_TERMS * index.rarest, index.weight(sought) / 4):
            break
        found.append(int((shared * index.length_weight).argmax()))
    return dict.fromkeys(found, False)


def speaker_of(statement: str, speaker: str, trajectory: Trajectory) -> str | None:
    """The note's own speaker, else the first one that it names."""
    text = f"{speaker} {statement}".lower().replace("_", " ")
    named = [(at, role) for role in trajectory.roles if (at := text.find(role.lower().replace("_", " "))) >= 0]
    return min(named)[1] if named else None


def _runs_through(said: str, turn: str) -> bool:
    words = tokens(said)[:-1]  # the last may be cut
    return len(words) >= _WORDS_IN_A_QUOTATION - 1 and " ".join(words) in padded(turn)
