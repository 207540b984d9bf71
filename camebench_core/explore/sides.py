"""Two partitions side by side. A trajectory without partitions, such as a debate, has its speakers as sides."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from camebench_core.caching import derived
from camebench_core.domains import travel
from camebench_core.explore.evidence import evidence_by_question
from camebench_core.explore.final_choices import is_uncertain, slot_checks
from camebench_core.model import Question, Step, Trajectory
from camebench_core.text.plans import SLOTS

OTHER_SLOT = "other"


@dataclass(frozen=True)
class SideEntry:
    """An entity in one row of the table. `state` is "final", "replaced", "uncertain" or empty."""

    entity: str
    turn: int
    state: str = ""
    decided: int | None = None


@dataclass(frozen=True)
class Side:
    name: str
    positions: list[int] = field(default_factory=list)
    rows: dict[str, list[SideEntry]] = field(default_factory=dict)
    """Candidates by slot or, where there are no slots, entities by action; each in the order raised."""
    steps: dict[str, list[Step]] = field(default_factory=dict)
    """What happened to each entity here."""
    questions: list[Question] = field(default_factory=list)


def side_kind(trajectory: Trajectory) -> str:
    has_sides = len(trajectory.partitions) > 1 or (trajectory.partitions and travel.candidates(trajectory))
    return "partition" if has_sides else "speaker"


@derived
def sides(trajectory: Trajectory) -> Mapping[str, Side]:
    by_partition = side_kind(trajectory) == "partition"
    found = {name: Side(name) for name in (trajectory.partitions if by_partition else trajectory.roles)}
    last: dict[str, Step] = {}
    for index, (turn, step) in enumerate(zip(trajectory.turns, trajectory.step_at, strict=True)):
        for name in turn.partitions if by_partition else filter(None, [turn.role]):
            found[name].positions.append(index)
            if last.get(name) is not step:
                last[name] = step
                # Two speakers can share a step, and each side links to its own turn in it.
                own = step if step.start == index else replace(step, start=index, role=turn.role)
                for entity in step.entities:
                    found[name].steps.setdefault(entity, []).append(own)
    for evidence in evidence_by_question(trajectory).values():
        for name in evidence.partitions if by_partition else {turn.role for turn in evidence.turns} - {""}:
            found[name].questions.append(evidence.question)
    for name, side in found.items():
        side.rows.update((by_partition and _by_slot(trajectory, name)) or _by_action(side.steps))
    return found


def row_names(left: Side, right: Side) -> list[str]:
    names = list({**left.rows, **right.rows})
    return sorted(names, key=lambda name: SLOTS.index(name) if name in SLOTS else len(SLOTS))


@derived
def recurrence(trajectory: Trajectory) -> Mapping[str, Mapping[str, list[Step]]]:
    """Each entity's steps on each side, the entities on most sides first."""
    found: dict[str, dict[str, list[Step]]] = {name: {} for name in trajectory.entities}
    for side in sides(trajectory).values():
        for entity, steps in side.steps.items():
            found[entity][side.name] = steps
    return dict(sorted(found.items(), key=lambda pair: -len(pair[1])))


@derived
def choices(trajectory: Trajectory) -> Mapping[tuple[str, str], str]:
    """By side and entity, the state of each entity that was chosen there; the surest, if it was for several slots."""
    entries = [(side.name, entry) for side in sides(trajectory).values() for row in side.rows.values() for entry in row]
    return {
        (name, entry.entity): state
        for state in ("replaced", "uncertain", "final")
        for name, entry in entries
        if entry.state == state
    }


def _by_slot(trajectory: Trajectory, partition: str) -> dict[str, list[SideEntry]]:
    """A slot that the gold asks for has its row even if no candidate was found for it."""
    rows: dict[str, list[SideEntry]] = {slot: [] for name, slot in slot_checks(trajectory) if name == partition}
    for candidate in travel.candidates(trajectory).get(partition, ()):
        state, decided = "", None
        if candidate.decisions:
            unsure = is_uncertain(trajectory, partition, candidate.slot)
            state = "uncertain" if unsure else "final" if candidate.is_final else "replaced"
            decided = candidate.decisions[-1]
        entry = SideEntry(candidate.entity, candidate.raised, state, decided)
        rows.setdefault(candidate.slot or OTHER_SLOT, []).append(entry)
    return rows


def _by_action(steps: Mapping[str, list[Step]]) -> dict[str, list[SideEntry]]:
    rows: dict[str, dict[str, SideEntry]] = {}
    pairs = ((entity, step) for entity, own in steps.items() for step in own)
    for entity, step in sorted(pairs, key=lambda pair: pair[1].start):
        rows.setdefault(step.action or OTHER_SLOT, {}).setdefault(entity, SideEntry(entity, step.start))
    return {action: list(entries.values()) for action, entries in rows.items()}
