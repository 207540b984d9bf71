"""Turns the verdicts of formats 1 and 2, which lie under the hash of a prompt, into judged answers."""

from collections.abc import Iterable, Mapping, Sequence

import msgspec

from camebench_core.files.sources import fingerprint
from camebench_core.grading.judge.endpoint import Judge
from camebench_core.grading.judge.grader import answers_id
from camebench_core.grading.judge.prompts import JudgedAnswer, JudgeRequest, gradable, judge_requests
from camebench_core.runs.run import Run
from camebench_core.scoring import Prompt, Verdict
from camebench_core.services.migration.old_prompts import asked_by_1_0, asked_by_1_1
from camebench_core.workspace.store import Workspace

_FINISHED = 0.8
"""A run with fewer verdicts than this was stopped early, and a guess may find the verdict on another run's answer."""
Stored = Mapping[str, tuple[int, str]]
"""By key: a verdict's place in the order of arrival, and its JSON."""


def convert_verdicts(run: Run, workspace: Workspace, run_id: str | None = None) -> None:
    """Once for each run. Format 1's are converted only for a run in the app, which has an id, as only it shows them."""
    database = workspace.database
    if not database.read("SELECT 1 FROM verdicts WHERE old_format AND NOT failed LIMIT 1"):
        return
    opened = fingerprint((repr(run_id), *(request.answer_id for request in judge_requests(run).values())))
    if database.read("SELECT 1 FROM converted_runs WHERE id = ?", opened):
        return
    if run_id is not None:
        # Format 1 doesn't say which runs were judged. One that was kept later must have all of its verdicts.
        is_later = bool(database.read("SELECT 1 FROM runs WHERE id = ? AND id NOT IN format_1_runs", run_id))
        for row in database.read("SELECT DISTINCT url, model FROM verdicts WHERE old_format = 1 AND NOT failed"):
            judged = _of_format_1(run, Judge(*row), _stored(workspace, Judge(*row), 1))
            if judged and not (is_later and _sent(run) - judged.keys()):
                _save(workspace, run, Judge(row["url"], row["model"], variant="release 1.0"), judged)
    for row in database.read("SELECT url, model FROM format_2_judged_runs WHERE answers = ?", answers_id(run)):
        _save(workspace, run, Judge(*row), _of_format_2(run, Judge(*row), _stored(workspace, Judge(*row), 2)))
    with database.write() as connection:
        connection.execute("INSERT OR IGNORE INTO converted_runs VALUES (?)", (opened,))


def _of_format_1(run: Run, judge: Judge, stored: Stored) -> dict[str, JudgedAnswer]:
    """Without its benchmark, a run's own fields say whether it holds lists, and 1.0 knew fewer of them."""
    is_alone = not any(trajectory.turns for trajectory in run.trajectories.values())
    for other_rules in (False, True)[: 1 + is_alone]:
        requests = (request for each in gradable(run) for request in asked_by_1_0(each, other_rules=other_rules))
        if found := _found(requests, judge, stored):
            return {answer: judged for _, answer, judged in found}
    return {}


def _of_format_2(run: Run, judge: Judge, stored: Stored) -> dict[str, JudgedAnswer]:
    requests = judge_requests(run)
    found = _found(requests.values(), judge, stored)
    judged = {answer: each for _, answer, each in found}
    lacking = [answer for answer in gradable(run) if requests[answer.key].answer_id not in judged]
    guesses = [fits for answer in lacking if (fits := _found(asked_by_1_1(answer), judge, stored))]
    if not guesses or len(judged) + len(guesses) < _FINISHED * len(_sent(run)):
        return judged
    # Of several verdicts that fit, the run's own is the last that had arrived by the time each answer had one.
    end = max(number for number, _, _ in (*found, *(fits[0] for fits in guesses)))
    chosen = ([fit for fit in fits if fit[0] <= end][-1] for fits in guesses)
    return judged | {answer: each for _, answer, each in chosen}


def _found(requests: Iterable[JudgeRequest], judge: Judge, stored: Stored) -> Sequence[tuple[int, str, JudgedAnswer]]:
    """Those that have a verdict, in the order of its arrival."""
    found = []
    for request in requests:
        if isinstance(request.prompt, Prompt) and (row := stored.get(judge.key_of(request.prompt))):
            found.append((row[0], request.answer_id, request.judged(msgspec.json.decode(row[1], type=Verdict))))
    return sorted(found, key=lambda each: each[0])


def _sent(run: Run) -> set[str]:
    return {request.answer_id for request in judge_requests(run).values() if isinstance(request.prompt, Prompt)}


def _stored(workspace: Workspace, judge: Judge, up_to_format: int) -> Stored:
    rows = workspace.database.read(
        "SELECT key, number, verdict FROM verdicts WHERE url = ? AND model = ? AND old_format BETWEEN 1 AND ? "
        "AND NOT failed",
        *(judge.url, judge.model, up_to_format),
    )
    return {key: (number, verdict) for key, number, verdict in rows}


def _save(workspace: Workspace, run: Run, judge: Judge, judged: Mapping[str, JudgedAnswer]) -> None:
    workspace.verdicts.save(judge, {}, {judge.answer_key(answer): each for answer, each in judged.items()})
    workspace.verdicts.note_judged(judge, answers_id(run))
