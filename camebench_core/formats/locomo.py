"""LoCoMo: a conversation is a trajectory, and its sessions are partitions."""

import re
import string
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime
from functools import lru_cache
from itertools import compress, filterfalse, repeat
from statistics import fmean

from camebench_core.answers.free_text import FreeText
from camebench_core.files.fields import Fields, as_text
from camebench_core.files.records import Record
from camebench_core.formats.format import Reference, TableTraits, TrajectoryPerRecord, id_from_content
from camebench_core.formats.question_index import LoadedQuestion
from camebench_core.model import Question, Trajectory, Turn, estimate_tokens, scale_of
from camebench_core.problems import Level, Problem
from camebench_core.scoring import Score
from camebench_core.text.words import spaced

DOMAIN = "locomo"
CATEGORIES = {"1": "multi-hop", "2": "temporal", "3": "open-domain", "4": "single-hop", "5": "adversarial"}
QUESTION_TYPES = {
    "multi-hop": "Asks for facts joined from several sessions.",
    "temporal": "Asks for when something happened.",
    "open-domain": "Asks for the conversation together with general knowledge.",
    "single-hop": "Asks for one fact from one session.",
    "adversarial": "Asks for something that was never said, so the right answer is nearly always to abstain.",
}
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_TIME = re.compile(r"(\d\d?):(\d\d) ?([ap])m on (\d\d?) ([a-z]{3})[a-z]*,? (\d{4})")
_SESSION = re.compile(
    r"(?:.*[_/:-])??(?:session|sess|[SD])[_ -]?0*([0-9]{1,4})(?:_summary|_observation)?|0*([0-9]{1,4})", re.I
)
_NUMBERED = re.compile(r"(?:(conv-[0-9]+)|[a-z_-]*([0-9]{1,3}))[_:/#-]+(?:qa?|question)?[_-]?([0-9]{1,4})", re.I)
_OWN_NAME = re.compile(r"conv-[0-9]+(?:_.*)?|.*locomo.*|D[0-9]+:[0-9]+", re.I)
_EVIDENCE = re.compile(r"D:?0*([0-9]+):0*([0-9]+)")
_PUNCTUATION = string.punctuation.replace(",", "").encode()
_DROPPED = frozenset(("a", "an", "the", "and"))
_DROPPED_WORD = re.compile(rf"\b(?:{'|'.join(_DROPPED)})\b")


class LocomoRules(FreeText):
    def overlap(self, question: Question, answer: str) -> Score:
        """LoCoMo's own F1, which takes no notice of an abstention where an answer was due."""
        gold = _bare((question.gold or "").partition(";")[0] if question.type == "open-domain" else question.gold or "")
        if question.type != "multi-hop":
            return _best_f1(gold.replace(",", ""), [_bare(answer).replace(",", "")])
        given = _bare(answer).split(",")
        best = [_best_f1(part, given) for part in gold.split(",")]
        precision, recall = fmean(each.precision or 0 for each in best), fmean(each.recall or 0 for each in best)
        return Score(precision, recall, fmean(each.f1 for each in best))


RULES = LocomoRules()


def _bare(text: str) -> str:
    return text.encode(errors="replace").translate(None, _PUNCTUATION).decode().lower()


def _words(text: str) -> list[str]:
    words = [*filterfalse(_DROPPED.__contains__, text.split())]
    if text.isascii():
        return words
    # Typeset punctuation stays, and a dropped word may touch it.
    typeset = " ".join(filterfalse(str.isascii, words))
    return [*filter(str.isascii, words), *_DROPPED_WORD.sub(" ", spaced(typeset)).split()]


@lru_cache(maxsize=65536)
def _stem(word: str) -> str:
    """As LoCoMo's scripts stem. NLTK takes a second to load, so it waits until here."""
    from nltk.stem.porter import PorterStemmer  # type: ignore[import-untyped]

    return str(PorterStemmer().stem(word))


def _best_f1(gold: str, answers: list[str]) -> Score:
    wanted = [_stem(word) for word in _words(gold)]
    # Stemming is slow. A word begins as its stem does, but for the stem's last letter or two.
    beginnings = {each[: max(len(each) - 2, 1)] for each in wanted}
    scores = [Score.of(0.0, 0.0)]
    for answer in answers:
        present = tuple(filter(answer.__contains__, beginnings))
        if not present:
            continue
        words = _words(answer)
        given = [*map(_stem, compress(words, map(str.startswith, words, repeat(present))))]
        shared = sum(min(wanted.count(each), given.count(each)) for each in set(wanted))
        scores.append(Score.of_counts(shared, len(words), len(wanted)))
    return max(scores, key=lambda score: score.f1)


class Locomo(TrajectoryPerRecord):
    domain = DOMAIN
    rules = RULES
    question_types = QUESTION_TYPES
    history_fields = ("conversation", "observation", "session_summary", "event_summary")

    def recognise(self, record: Fields) -> str | None:
        return "the LoCoMo benchmark" if record.has("conversation") and record.has("qa") else None

    def read(self, name: str, record: Record, position: int, problems: list[Problem]) -> Trajectory:
        fields = Fields(record.value)
        trajectory_id = fields.id("sample_id") or f"conversation-{position}"

        def note(message: str, level: Level = "warning") -> None:
            problems.append(Problem(level, name, None, f"{trajectory_id}: {message}"))

        conversation = fields.child("conversation")
        numbers = sorted(
            int(hit[1]) for key in conversation.values if (hit := re.fullmatch(r"session([0-9]{1,6})", key))
        )
        turns: dict[str, Turn] = {}
        for number in numbers:
            stamp = conversation.text(f"session_{number}_date_time")
            time = _parse_time(stamp)
            if stamp and time is None:
                note(f"the date of session {number}, {stamp!r}, can't be read")
            partitions = (f"session-{number}",)
            for place, turn in enumerate(map(Fields, conversation.items(f"session_{number}")), 1):
                caption = f"\n[shares an image: {turn.text('blip_caption')}]" if turn.text("blip_caption") else ""
                turn_id = turn.id("dia_id") or f"D{number}:{place}"
                if turn_id in turns:
                    note(f"turn {turn_id} is repeated; the last one is used")
                turns[turn_id] = Turn(
                    turn_id, turn.id("speaker"), (turn.text("text") + caption).encode(), time, partitions
                )

        questions = []
        seen: Counter[str] = Counter()
        for row in map(Fields, fields.items("qa")):
            text, category = row.text("question"), CATEGORIES.get(row.id("category"), row.id("category") or "unknown")
            seen[first := id_from_content(text, category, 1)] += 1
            cited: list[str] = []
            lost: list[str] = []
            for reference in map(as_text, row.items("evidence")):
                meant = [reference] if reference in turns else [f"D{s}:{t}" for s, t in _EVIDENCE.findall(reference)]
                cited += [turn_id for turn_id in meant if turn_id in turns]
                if not meant or any(turn_id not in turns for turn_id in meant):
                    lost.append(reference)
                    note(f"the evidence {reference!r} points nowhere, in the question {text!r}", "info")
                elif meant != [reference]:
                    note(f"read the evidence {reference!r} as {', '.join(meant)}", "info")
            answered = row.get("answer") is not None
            questions.append(
                Question(
                    id=id_from_content(text, category, seen[first]),
                    type=category,
                    text=text,
                    gold=row.text("answer") if answered else None,
                    answer_turn_ids=tuple(dict.fromkeys(cited)),
                    lost_citations=tuple(lost),
                    rules=RULES,
                    expects_abstention=not answered,
                    trap=row.text("adversarial_answer"),
                )
            )
        tokens = estimate_tokens(sum(len(turn.text) for turn in turns.values()))
        return Trajectory(trajectory_id, tuple(questions), tuple(turns.values()), (), DOMAIN, tokens, scale_of(tokens))

    def recognises_table(self, traits: TableTraits) -> bool:
        is_numbered = "cat" in traits.type_field and traits.has_text and not CATEGORIES.keys().isdisjoint(traits.types)
        is_named = any(self.type_named(each) in QUESTION_TYPES for each in traits.types if not each.isdigit())
        is_copied = traits.fields.has("adversarial_answer") or any(map(_OWN_NAME.fullmatch, traits.names))
        return is_numbered or is_named or is_copied

    def type_named(self, spelling: str) -> str:
        return CATEGORIES.get(spelling) or super().type_named(spelling)

    def own_question(self, question: Question) -> Question:
        """LoCoMo's own scripts copy the trap into the place of the gold."""
        if question.type == "adversarial":
            question = replace(question, gold=None, expects_abstention=True, trap=question.gold or "")
        return question

    def resolve(self, name: str, trajectory: Trajectory | None) -> Reference:
        has_turns = trajectory is not None and bool(trajectory.turns)
        if len(name) > 100:
            return Reference()
        if hit := _EVIDENCE.search(name):
            turn_id = f"D{hit[1]}:{hit[2]}"
            return Reference(None if trajectory and has_turns and turn_id not in trajectory.position else turn_id)
        session = f"session-{hit[1] or hit[2]}" if (hit := _SESSION.fullmatch(name)) else None
        return Reference(None, None if trajectory and has_turns and session not in trajectory.partitions else session)

    def partition_of(self, name: str) -> str:
        return f"session-{hit[1]}" if (hit := _EVIDENCE.search(name)) else super().partition_of(name)

    def numbered(self, question_id: str, trajectories: Sequence[Trajectory]) -> LoadedQuestion | None:
        """Such as `conv-26_q0` or `locomo_0_qa0`, counted from 0."""
        if hit := _NUMBERED.fullmatch(question_id):
            for position, trajectory in enumerate(trajectories):
                if (trajectory.id == hit[1] or str(position) == hit[2]) and int(hit[3]) < len(trajectory.questions):
                    return LoadedQuestion(trajectory, trajectory.questions[int(hit[3])])
        return None


FORMAT = Locomo()


def _parse_time(stamp: str) -> datetime | None:
    """ "1:56 pm on 8 May, 2023", without `strptime`, whose month names follow the machine's language."""
    hit = _TIME.fullmatch(stamp.strip().lower())
    try:
        if not hit:
            return datetime.fromisoformat(stamp)
        hour = int(hit[1]) % 12 + (12 if hit[3] == "p" else 0)
        return datetime(int(hit[6]), _MONTHS.index(hit[5]) + 1, int(hit[4]), hour, int(hit[2]))
    except ValueError:
        return None
