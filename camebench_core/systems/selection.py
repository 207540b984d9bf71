"""Which of a benchmark's questions a run asks."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

from camebench_core.files.sources import fingerprint
from camebench_core.model import Benchmark, Trajectory
from camebench_core.problems import InputError, some_of
from camebench_core.runs.run import QuestionKey


def chosen_questions(benchmark: Benchmark, trajectory_ids: Sequence[str], limit: int | None) -> list[QuestionKey]:
    """In the benchmark's order."""
    if unknown := [name for name in trajectory_ids if name not in benchmark.trajectories]:
        known = some_of(list(benchmark.trajectories), 14)
        raise InputError(f"{benchmark.name} has no trajectory {some_of(unknown)}. It has {known}.")
    chosen = [each for each in benchmark.trajectories.values() if not trajectory_ids or each.id in trajectory_ids]
    if empty := [each.id for each in chosen if each.questions and not each.turns]:
        raise InputError(f"{benchmark.name} lacks the turns of {some_of(empty)}, so there is nothing to retrieve from.")
    if not (keys := [QuestionKey(each.id, question.id) for each in chosen for question in each.questions]):
        raise InputError(f"{benchmark.name} has no questions to ask.")
    sample = set(islice(_spread(chosen), limit) if limit else keys)
    return [key for key in keys if key in sample]


def _spread(trajectories: Sequence[Trajectory]) -> Iterator[QuestionKey]:
    """A fixed order whose every start holds each type, and then types and trajectories in proportion to their size."""
    left: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    questions = [(each.id, question) for each in trajectories for question in each.questions]
    for name, question in sorted(questions, key=lambda pair: fingerprint((pair[0], pair[1].id))):
        left[question.type][name].append(question.id)
    types, names = _Shares(each.type for _, each in questions), _Shares(name for name, _ in questions)
    while left:
        name = names.take(left[kind := types.take(left)])
        yield QuestionKey(name, left[kind][name].pop())
        if not left[kind][name]:
            del left[kind][name]
        if not left[kind]:
            del left[kind]


class _Shares:
    def __init__(self, members: Iterable[str]) -> None:
        self._sizes, self._taken = Counter(members), Counter[str]()

    def take(self, among: Iterable[str]) -> str:
        """The group that is furthest behind its share."""
        group = min(among, key=lambda each: (self._taken[each] > 0, (self._taken[each] + 0.5) / self._sizes[each]))
        self._taken[group] += 1
        return group
