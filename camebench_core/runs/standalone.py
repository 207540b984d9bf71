"""Makes trajectories out of what rows themselves say, for a run whose benchmark isn't loaded."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace

from camebench_core.formats.came import named_by_path, turn_prefix
from camebench_core.formats.entries import Entry, RunFile
from camebench_core.formats.format import id_from_content
from camebench_core.formats.question_index import QuestionIndex
from camebench_core.model import Question, Trajectory
from camebench_core.problems import Need, Problem, Remedy
from camebench_core.runs.paths import folder_name
from camebench_core.runs.row_matching import Matched, Unmatched, match_rows
from camebench_core.text.words import natural_key


def can_stand_alone(entry: Entry) -> bool:
    question = entry.question
    is_cited = question.answer_turn_ids or question.answer_partitions
    return entry.prediction.recorded is not None or question.gold is not None or bool(question.trap or is_cited)


def match_standalone(files: Sequence[RunFile], problems: list[Problem]) -> list[Matched | Unmatched]:
    """A file that only adds contexts often names its questions otherwise, so its rows are looked up in the others."""
    adding = [file for file in files if not file.reading.answers and not any(map(can_stand_alone, file.entries))]
    questions: dict[str, dict[str, Question]] = defaultdict(dict)
    turn_ids: dict[str, set[str]] = defaultdict(set)
    domains: dict[str, str | None] = {}
    named = []
    for file in (file for file in files if file not in adding):
        occurrences: Counter[tuple[str, str]] = Counter()
        for entry in file.entries:
            name, question = _trajectory_name(entry), _with_citations(entry.question, file)
            earlier = questions[name].get(question.id)
            if not question.id or (earlier and earlier.text and question.text not in ("", earlier.text)):
                kind = entry.type_in_id or question.type
                key = (name, id_from_content(question.text, kind, 1))
                question = replace(question, id=id_from_content(question.text, kind, occurrences[key] + 1))
                occurrences[key] += not (file.has_retries or entry.prediction.error)
            if question.gold is not None or question.id not in questions[name]:
                questions[name][question.id] = question
            retrieved = (_turn(each, file) for each in entry.prediction.turn_ids or ())
            turn_ids[name].update(retrieved, question.answer_turn_ids)
            domains[name] = domains.get(name) or (file.benchmark.domain if file.benchmark else None)
            named.append((entry, name, question.id))
        first = file.entries[0].question if file.entries else None
        if first and first.text and first.listed_gold and not file.benchmark and not file.reading.scores:
            message = "doesn't show which benchmark it answers, so its answers are graded as lists of items"
            problems.append(Problem("info", file.name, None, message, Remedy(Need.OPEN_ITS_DATA)))
    trajectories = {
        name: Trajectory(name, tuple(own.values()), (), tuple(sorted(turn_ids[name], key=natural_key)), domains[name])
        for name, own in questions.items()
    }
    matched = [Matched(entry, trajectories[name], questions[name][question_id]) for entry, name, question_id in named]
    known = QuestionIndex(list(trajectories.values()) if adding else ())
    return [*matched, *(row for file in adding for row in match_rows(file, known))]


def _turn(name: str, file: RunFile) -> str:
    return (file.benchmark.resolve(name, None).turn if file.benchmark else None) or name


def _with_citations(question: Question, file: RunFile) -> Question:
    """A row's own evidence may name turns or sessions, in its benchmark's spelling."""
    if not file.benchmark or not question.answer_turn_ids:
        return question
    cited = {name: file.benchmark.resolve(name, None) for name in question.answer_turn_ids}
    if "sessions" not in file.reading.roles:
        return replace(question, answer_turn_ids=tuple(_turn(name, file) for name in cited))
    sessions = dict.fromkeys(file.benchmark.partition_of(name) for name in cited)
    turns = tuple(each.turn for each in cited.values() if each.turn)
    return replace(question, answer_turn_ids=turns, answer_partitions=tuple(sessions))


def _trajectory_name(entry: Entry) -> str:
    if entry.trajectory:
        return entry.trajectory
    if entry.conversation is not None:
        return f"conversation-{entry.conversation}"
    if entry.question.rules.ids_are_unique and entry.question.id:  # each may have a history of its own
        return entry.question.id
    prefix = turn_prefix(next(iter(entry.prediction.turn_ids or ()), ""))
    return named_by_path(entry.file) or folder_name([entry.file]) or prefix or "trajectory"
