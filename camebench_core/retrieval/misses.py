"""One kind for each needed turn that was missed, and one for each turn that was retrieved."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

from camebench_core.caching import derived
from camebench_core.diagnosis.notes.memory import memories
from camebench_core.diagnosis.terms import terms
from camebench_core.domains import travel
from camebench_core.explore.evidence import evidence_of
from camebench_core.explore.final_choices import is_uncertain
from camebench_core.explore.references import introductions
from camebench_core.model import Trajectory
from camebench_core.retrieval.measures import Measure
from camebench_core.retrieval.rankings import Ranking
from camebench_core.runs.run import QuestionKey, Run

MISSED = {
    "never_stored": "Never stored",
    "cut": "Found, and cut by the budget or by k",
    "nothing_retrieved": "Nothing was retrieved",
    "next_to_hit": "Next to a hit",
    "reference": "Named only by a reference",
    "same_partition": "In a hit's session or partition",
    "no_shared_word": "Shares no word with the question",
    "outranked": "Shares words, and was outranked",
    "not_loaded": "Its text isn't loaded",
}
"""In the order in which they are tried."""
RETRIEVED = {
    "needed": "Needed",
    "overruled": "A choice that was later overruled",
    "same_entity": "Right entity, another turn",
    "wrong_partition": "Right entity, wrong day",
    "wrong_entity": "Right day, wrong entity",
    "same_session": "In a needed turn's session",
    "unrelated": "Unrelated",
    "not_loaded": "Its text isn't loaded",
}


@dataclass(frozen=True, eq=False)
class Misses:
    """Of one question. Turns are given by position."""

    run: Run
    ranking: Ranking
    measure: Measure
    k: int | None

    @cached_property
    def needed(self) -> list[int]:
        evidence = evidence_of(self.ranking.trajectory, self.ranking.question)
        return evidence.supporting if self.measure.needs in ("supporting", "gold") else evidence.cited

    @cached_property
    def hits(self) -> list[int]:
        return self.ranking.hits(self.k)

    @cached_property
    def missed(self) -> Mapping[int, str]:
        hits = set(self.hits)
        return {position: self._why(position, hits) for position in self.needed if position not in hits}

    def _why(self, position: int, hits: set[int]) -> str:
        trajectory, question = self.ranking.trajectory, self.ranking.question
        turn_id, memory = trajectory.turn_ids[position], memories(self.run).get(trajectory.id)
        if memory and memory.is_whole and memory.on_turn and position not in memory.on_turn:
            return "never_stored"
        # A ranking of the whole history has every turn somewhere, which says nothing about this one.
        rank = self.ranking.rank_of.get(turn_id)
        cut = self.run.predictions[QuestionKey(trajectory.id, question.id)].cut_turn_ids
        if turn_id in cut or (rank and not (self.run.k and rank > 2 * (self.k or 0))):
            return "cut"
        if not self.ranking.turn_ids:
            return "nothing_retrieved"
        if not hits.isdisjoint((position - 1, position + 1)):
            return "next_to_hit"
        if not trajectory.turns:
            return "not_loaded"
        turn = trajectory.turns[position]
        if introductions(trajectory, position):
            return "reference"
        if not self._partitions_hit.isdisjoint(turn.partitions):
            return "same_partition"
        words = terms(question.text) - terms(" ".join(trajectory.roles))
        return "no_shared_word" if words.isdisjoint(terms(turn.text)) else "outranked"

    @cached_property
    def _partitions_hit(self) -> set[str]:
        return {name for position in self.hits for name in self.ranking.trajectory.turns[position].partitions}

    @cached_property
    def retrieved(self) -> Mapping[int, str]:
        """Best first."""
        trajectory, needed = self.ranking.trajectory, set(self.needed)
        if not trajectory.turns:
            return {position: "needed" if position in needed else "not_loaded" for position in self.hits}
        entities = {name for position in needed for name in trajectory.turns[position].entities}
        partitions = {name for position in needed for name in trajectory.turns[position].partitions}

        def kind(position: int) -> str:
            turn = trajectory.turns[position]
            is_there = not partitions.isdisjoint(turn.partitions)
            if position in needed:
                return "needed"
            if is_there and position in _overruled(trajectory):
                return "overruled"
            if not entities.isdisjoint(turn.entities):
                return "same_entity" if is_there or not partitions else "wrong_partition"
            return "unrelated" if not is_there else "wrong_entity" if entities else "same_session"

        return {position: kind(position) for position in self.hits}


@derived
def _overruled(trajectory: Trajectory) -> frozenset[int]:
    """The turns of each decision that a later one replaced."""
    return frozenset(
        position
        for candidates in travel.candidates(trajectory).values()
        for candidate in candidates
        if candidate.replaced_by and not is_uncertain(trajectory, candidate.partition, candidate.slot)
        for start in candidate.decisions
        for position in range(start, trajectory.step_at[start].stop)
    )
