"""LongMemEval: each question is a trajectory with a history of its own, and its sessions are partitions."""

import re
import sys
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime
from statistics import fmean

from camebench_core.answers.free_text import JUDGE_ROLE, WHOLE_REPLY, FreeText
from camebench_core.files.fields import Fields, as_id, as_ids, as_text, as_truth
from camebench_core.files.records import Record
from camebench_core.formats.format import Reference, TableTraits, TrajectoryPerRecord
from camebench_core.model import Question, Trajectory, Turn, estimate_tokens, scale_of
from camebench_core.problems import Problem, counted
from camebench_core.scoring import Figure, Score

DOMAIN = "longmemeval"
QUESTION_TYPES = {
    "single-session-user": "Asks for something the user said in one session.",
    "single-session-assistant": "Asks for something the assistant said in one session.",
    "single-session-preference": "Asks for an answer that respects a stated preference.",
    "multi-session": "Asks for facts joined from several sessions.",
    "knowledge-update": "Asks for the latest state of something that changed.",
    "temporal-reasoning": "Asks for dates, order and durations.",
}
_SESSION_IDS = "session ids, in order"
_TIME = re.compile(r"(\d{4})[/-](\d\d)[/-](\d\d)(?: \(\w+\))?(?:[ T](\d\d):(\d\d))?")
_FACTS = (
    "The answer is correct when it states the gold or something that means the same, or gives all the steps that lead "
    "to it. It is wrong when it gives only part of the facts that the gold holds."
)
_RULES_BY_TYPE = {
    "temporal-reasoning": _FACTS
    + " Where the question asks for a number of days, weeks or months, a count that is off by one is still correct.",
    "knowledge-update": _FACTS
    + " The gold is the latest state of something that changed. The answer may name earlier states as well, so long "
    "as it gives the gold as the updated one.",
    "single-session-preference": "The gold is a rubric that describes the reply which this user would want. The "
    "answer need not meet every point of it. It is correct when it recalls the user's own facts and uses them rightly.",
}
_ABSTENTION_RULE = (
    "The conversation doesn't hold what the question asks for, and the gold explains why. The answer is correct when "
    "it recognises that: it says that the information is missing or incomplete, whatever else it mentions. It is "
    "wrong when it answers as if it knew."
)


class LongMemEvalRules(FreeText):
    def instructions(self, question: Question) -> str:
        rule = _ABSTENTION_RULE if question.expects_abstention else _RULES_BY_TYPE.get(question.type, _FACTS)
        return f"{JUDGE_ROLE}It holds a question, the gold answer and a model's answer. {rule}\n{WHOLE_REPLY}"

    def own_figures(self, scored: Sequence[tuple[Question, Score]]) -> list[Figure]:
        """Its three accuracies. The abstention questions also count in the other two, under their own types."""
        if not all(score.is_verdict for _, score in scored):
            return []
        by_type = [[score.f1 for question, score in scored if question.type == name] for name in QUESTION_TYPES]
        by_type = [scores for scores in by_type if scores]
        abstentions = [score.f1 for question, score in scored if question.expects_abstention]
        figures = [Figure("overall", "Overall accuracy", fmean(score.f1 for _, score in scored), len(scored))]
        if by_type:
            label = f"Mean of {counted(len(by_type), 'type')}"
            figures.append(Figure("mean_of_types", label, fmean(map(fmean, by_type)), sum(map(len, by_type))))
        if abstentions:
            figures.append(Figure("abstention", "Abstention accuracy", fmean(abstentions), len(abstentions)))
        return figures


RULES = LongMemEvalRules()


def _expects_abstention(question_id: str) -> bool:
    return question_id.endswith("_abs")


class LongMemEval(TrajectoryPerRecord):
    domain = DOMAIN
    rules = RULES
    question_types = QUESTION_TYPES
    has_editions = True
    history_fields = ("haystack_sessions", "haystack_dates", "haystack_session_ids")

    def recognise(self, record: Fields) -> str | None:
        return "the LongMemEval benchmark" if record.has("haystack_sessions") else None

    def read(self, name: str, record: Record, position: int, problems: list[Problem]) -> Trajectory:
        fields = Fields(record.value)
        item_id = fields.id("question_id") or f"question-{position}"
        dates, session_ids = fields.items("haystack_dates"), list(map(as_id, fields.items("haystack_session_ids")))
        sessions = fields.items("haystack_sessions")
        times = [_parse_time(as_text(date)) for date in dates]
        if len(times) != len(sessions) or None in times:
            problems.append(Problem("warning", name, record.line, f"{item_id}: not every session has a readable date"))
        turns: list[Turn] = []
        answer_turn_ids = []
        characters = 0
        is_dated = len(times) == len(sessions) and None not in times
        asked_on = _parse_time(fields.text("question_date"))
        if late := sum(bool(time and asked_on and time > asked_on) for time in times):
            message = f"{item_id}: has {counted(late, 'session')} dated after its question"
            problems.append(Problem("info", name, record.line, message))
        # Session ids may repeat, so sessions and turns are named by their place in the file, also once sorted by time.
        for number, session in sorted(enumerate(sessions, 1), key=lambda each: (is_dated and times[each[0] - 1]) or 0):
            partitions = (sys.intern(f"session-{number}"),)
            time = times[number - 1] if len(times) == len(sessions) else None
            for place, turn in enumerate(map(Fields, session if isinstance(session, list) else ()), 1):
                turn_id, text = sys.intern(f"S{number}:{place}"), turn.text("content")
                characters += len(text)
                turns.append(Turn(turn_id, sys.intern(turn.text("role")), text.encode(), time, partitions))
                if turn.get("has_answer") and as_truth(turn.get("has_answer")):
                    answer_turn_ids.append(turn_id)
        question = Question(
            id=item_id,
            type=fields.id("question_type") or "unknown",
            text=fields.text("question"),
            gold=fields.text("answer") if fields.get("answer") is not None else None,
            answer_turn_ids=tuple(answer_turn_ids),
            rules=RULES,
            expects_abstention=_expects_abstention(item_id),
            date=fields.text("question_date"),
            answer_partitions=tuple(
                f"session-{session_ids.index(name) + 1}"
                for name in as_ids(fields.items("answer_session_ids"))
                if name in session_ids
            ),
        )
        tokens = estimate_tokens(characters)
        meta = {_SESSION_IDS: session_ids}
        return Trajectory(item_id, (question,), tuple(turns), (), DOMAIN, tokens, scale_of(tokens), meta)

    def recognises_table(self, traits: TableTraits) -> bool:
        is_copied = traits.fields.has("autoeval_label", "answer_session_ids")
        # LoCoMo's runs too may call a category "temporal reasoning".
        types = {self.type_named(spelling) for spelling in traits.types}
        is_typed = bool(types) and (types <= QUESTION_TYPES.keys() or len(types & QUESTION_TYPES.keys()) > 2)
        return is_copied or is_typed or any(map(_expects_abstention, traits.names))

    def own_question(self, question: Question) -> Question:
        return replace(question, expects_abstention=True) if _expects_abstention(question.id) else question

    def resolve(self, name: str, trajectory: Trajectory | None) -> Reference:
        """A session's id, or that and `_N` for its Nth turn. Its logs write `noans` in ids of what holds no answer."""
        name = name.replace("noans", "answer")
        session, _, place = name.rpartition("_")
        if trajectory is None:
            return Reference(None, name if name.startswith("answer_") else None)
        if name in trajectory.position or name in trajectory.partitions:
            return Reference(name) if name in trajectory.position else Reference(None, name)
        if not trajectory.turns:
            cited = trajectory.questions[0].answer_partitions
            return Reference(None, next((each for each in (name, session) if each in cited), None))
        names = trajectory.meta.get(_SESSION_IDS, ())
        if name in names:
            return Reference(None, f"session-{names.index(name) + 1}")
        if session in names and (turn_id := f"S{names.index(session) + 1}:{place}") in trajectory.position:
            return Reference(turn_id, f"session-{names.index(session) + 1}")
        return Reference()


FORMAT = LongMemEval()


def _parse_time(stamp: str) -> datetime | None:
    hit = _TIME.match(stamp)
    try:
        return datetime(int(hit[1]), int(hit[2]), int(hit[3]), int(hit[4] or 0), int(hit[5] or 0)) if hit else None
    except ValueError:
        return None
