"""A run's memory of one trajectory: its distinct notes, each aligned once, from its snippets and from its store."""

from collections.abc import Iterable, Mapping
from functools import cache, cached_property

from msgspec.structs import replace

from camebench_core.caching import derived
from camebench_core.diagnosis.notes.alignment import align
from camebench_core.diagnosis.notes.splitting import split_text
from camebench_core.files.fields import Fields
from camebench_core.files.records import parse_json
from camebench_core.model import Trajectory
from camebench_core.multimap import multimap
from camebench_core.runs.notes import Note, Tie, notes_in, without_retrieval_figures
from camebench_core.runs.run import Run


class Memory:
    """Nothing is split or aligned until it is asked for."""

    def __init__(self, trajectory: Trajectory, snippets: Mapping[str, tuple[str, ...]], store: list[str]) -> None:
        self.trajectory = trajectory
        self._snippets = snippets
        self.store = store
        self._aligned = cache(lambda note: align(note, trajectory))
        self._notes_in = cache(self._read)
        self.seen = cache(self._read_all)
        """What one question's reader was given, in rank order."""

    @property
    def is_whole(self) -> bool:
        """Whether the run's store is here, so that a turn without a note was never stored."""
        return bool(self.store)

    @property
    def sample(self) -> tuple[Note, ...]:
        """One question's notes, which show of what kind the run's are."""
        return self.seen(next(iter(self._snippets), ""))

    @cached_property
    def notes(self) -> Mapping[Note, list[str]]:
        """Every distinct note, with the ids of the questions that it reached."""
        reached = multimap((note, asked) for asked in self._snippets for note in dict.fromkeys(self.seen(asked)))
        # A store and a snippet dress the same note in different fields.
        shown = {(note.text, turn_id) for note in reached for turn_id in (note.turn_id, *note.covers)}
        unseen = (note for note in self._stored if (note.text, note.turn_id) not in shown)
        return reached | {self._aligned(note): [] for note in unseen}

    @cached_property
    def on_turn(self) -> Mapping[int, list[Note]]:
        """The notes that are tied to each turn, by its position."""
        return multimap((position, note) for note in self.notes for position in note.turns)

    @property
    def unnoted(self) -> list[int]:
        """The turns to which no note is tied."""
        return [position for position in range(len(self.trajectory.turn_ids)) if position not in self.on_turn]

    @cached_property
    def _stored(self) -> list[Note]:
        return [note for record in self.store for note in notes_in(record)]

    @cached_property
    def _stored_as(self) -> Mapping[str, list[Note]]:
        return multimap((note.text.strip(), note) for note in self._stored)

    def _read_all(self, question_id: str) -> tuple[Note, ...]:
        snippets = map(without_retrieval_figures, self._snippets.get(question_id, ()))
        return tuple(note for snippet in snippets for note in self._notes_in(snippet))

    def _read(self, snippet: str) -> tuple[Note, ...]:
        notes: list[Note] = []
        for note in notes_in(snippet):
            is_plain = note == Note(note.text) and note.text.strip() not in self._stored_as
            notes += split_text(note.text, self.trajectory) if is_plain else [note]
        return tuple(self._aligned(self._as_stored(note)) for note in notes)

    def _as_stored(self, note: Note) -> Note:
        """A snippet with a stored note's text is that note, and is on that note's turns."""
        same = self._stored_as.get(note.text.strip())
        if not same or note.turn_id or note.covers:
            return note
        stored, *others = [other for other in same if note.time and other.time == note.time] or same
        if others:
            named = (turn_id for other in same for turn_id in (other.turn_id, *other.covers) if turn_id)
            return replace(note, text=stored.text, covers=tuple(dict.fromkeys(named)))
        return replace(
            note,
            text=stored.text,
            turn_id=stored.turn_id,
            covers=stored.covers,
            entity=note.entity or stored.entity,
            hides_entity=not note.entity,
            speaker=note.speaker or stored.speaker,
            segment=note.segment or stored.segment,
        )


def usual_tie(notes: Iterable[Note]) -> Tie:
    ties = [note.tie for note in notes]
    return "quoted" if ties.count("quoted") > ties.count("matched") else "matched"


@derived
def memories(run: Run) -> Mapping[str, Memory]:
    """By trajectory, for those on which the run has snippets or a store."""
    snippets: dict[str, dict[str, tuple[str, ...]]] = {}
    for key, prediction in run.predictions.items():
        if prediction.snippets:
            snippets.setdefault(key.trajectory, {})[key.id] = prediction.snippets
    stores = multimap((_trajectory_of(record, run), record) for record in run.store)
    return {
        name: Memory(trajectory, snippets.get(name, {}), stores.get(name, []))
        for name, trajectory in run.trajectories.items()
        if name in snippets or name in stores
    }


def _trajectory_of(record: str, run: Run) -> str | None:
    """The trajectory that a stored record names, else the only one that has its turn, else the run's only one."""
    fields = Fields(parse_json(record))
    if named := fields.id("trajectory"):
        return named
    names = list(run.trajectories)
    if len(names) > 1:
        turn_ids = [turn_id for note in notes_in(record) for turn_id in (note.turn_id, *note.covers[:1]) if turn_id]
        names = [name for name in names if any(turn_id in run.trajectories[name].position for turn_id in turn_ids)]
    return names[0] if len(names) == 1 else None
