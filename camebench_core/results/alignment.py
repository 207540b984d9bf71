"""Finds the same question in several runs, which may name its trajectory differently."""

from collections import defaultdict
from collections.abc import Sequence

import msgspec

from camebench_core.files.sources import fingerprint
from camebench_core.model import Question, Trajectory
from camebench_core.runs.run import QuestionKey
from camebench_core.text.names import name_key


class QuestionDigest(msgspec.Struct, frozen=True, array_like=True):
    """Which question a score is for. Of its text there are only digests."""

    key: QuestionKey
    fingerprint: str
    traits: tuple[str, str, str]
    """Its wording, listed gold and answer turns. Each is empty where it is not known."""
    groups: dict[str, str]
    """What a table can be broken down by."""
    has_turns: bool

    @classmethod
    def of(cls, trajectory: Trajectory, question: Question) -> "QuestionDigest":
        traits = (
            name_key(question.text),
            name_key(question.listed_gold or ""),
            " ".join(sorted(set(question.answer_turn_ids))),
        )
        wording, gold, cited = (trait and fingerprint([trait]) for trait in traits)
        groups = {
            "type": question.type,
            "scale": trajectory.scale,
            "domain": trajectory.domain,
            "trajectory": trajectory.id,
        }
        return cls(
            QuestionKey(trajectory.id, question.id),
            question.fingerprint,
            (wording, gold, cited),
            {name: value or "unknown" for name, value in groups.items()},
            bool(trajectory.turns),
        )

    def agrees_with(self, other: "QuestionDigest") -> bool:
        """Any data set may use an id, so the content decides. What is not known can't differ."""
        return all(own == its for own, its in zip(self.traits, other.traits, strict=True) if own and its)


def align(runs: Sequence[Sequence[QuestionDigest]]) -> tuple[list[QuestionDigest], list[list[int]]]:
    """The distinct questions, and for each run the position among them of each of its own.

    Questions join by trajectory and id. A run without its benchmark names its own trajectories, so its questions also
    join an identical one under another name.
    """
    distinct: list[QuestionDigest] = []
    by_key: dict[QuestionKey, list[int]] = defaultdict(list)
    by_content: dict[str, list[int]] = defaultdict(list)

    def place(question: QuestionDigest, own: set[str]) -> int:
        for position in by_key[question.key]:
            if distinct[position].agrees_with(question):
                return position
        alike = [
            position
            for position in by_content[question.fingerprint]
            if not (distinct[position].has_turns and question.has_turns)
            and distinct[position].key.trajectory not in own
        ]
        if len(alike) == 1:
            return alike[0]
        by_key[question.key].append(len(distinct))
        by_content[question.fingerprint].append(len(distinct))
        distinct.append(question)
        return len(distinct) - 1

    positions: list[list[int]] = [[] for _ in runs]
    for number in sorted(range(len(runs)), key=lambda number: not any(each.has_turns for each in runs[number])):
        own = {question.key.trajectory for question in runs[number]}
        positions[number] = [place(question, own) for question in runs[number]]
    return distinct, positions
