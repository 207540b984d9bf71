"""Which of many files make one run: its steps, its parts and what lies beside them."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import combinations, product

from camebench_core.formats.entries import Reading, Setting
from camebench_core.runs.named_settings import stated_in
from camebench_core.runs.paths import PART, folder_of, label_of, run_words
from camebench_core.runs.run import Run

_WHAT_A_FILE_GIVES = ("answer", "recorded", "turn_ids", "sessions", "snippets")


@dataclass(frozen=True, eq=False)
class FileSummary:
    """What one file says on its own. One that holds no predictions gives nothing, and fits with any other."""

    name: str
    roles: frozenset[object]
    """Its fields' roles. The harness's files have none."""
    gives: Mapping[str, Mapping[object, object]]
    """Its answers, its scores and so on, each by question."""
    settings: Mapping[str, Setting]
    """Those that it records."""

    @classmethod
    def of(
        cls, name: str, readings: Sequence[Reading], run: Run | None, settings: Mapping[str, Setting]
    ) -> "FileSummary":
        """Without its run, which needs data that isn't open, a file is taken to be about all questions of its part."""
        part = tuple(PART.findall(name))
        gives: dict[str, dict[object, object]] = defaultdict(dict)
        if run is None:
            for reading in readings:
                given = {"answer": reading.answers, "recorded": reading.scores, "snippets": reading.retrieves}
                gives.update({what: {part: name} for what, is_given in given.items() if is_given})
        for trajectory, question, prediction in run.questions() if run else ():
            asked = (trajectory.turn_ids[:1] or part, question.text, question.id)
            for what in _WHAT_A_FILE_GIVES:
                if (value := getattr(prediction, what, None)) not in (None, ()):
                    gives[what][asked] = value
        roles = frozenset(pair for reading in readings for pair in reading.roles.items())
        return cls(name, roles, dict(gives), settings)


Group = list[FileSummary]


def group(members: Sequence[FileSummary], depth: int = 0) -> list[Group]:
    """A folder is one run unless two of its files are rivals. Then its files and subfolders are paired by name."""
    telling = [member for member in members if member.gives or "system" in member.settings]
    if all(_fit(*pair) for pair in combinations(telling, 2)):
        return [list(members)]
    children: dict[str, Group] = defaultdict(list)
    for member in members:
        children["/".join(member.name.split("/")[: depth + 1])].append(member)
    groups: list[Group] = []
    for found in (found for child in children.values() for found in group(child, depth + 1)):
        if home := next((other for other in groups if _belong_together(other, found)), None):
            home += found
        else:
            groups.append(found)
    return groups


def _fit(one: FileSummary, other: FileSummary) -> bool:
    """Whether two files can be steps or parts of one run."""
    common = one.gives.keys() & other.gives.keys()
    # Only beside a system's name do settings speak of the whole run: a step's `model` may be its own.
    name_systems = "system" in one.settings and "system" in other.settings
    if name_systems and any(other.settings.get(name, value) != value for name, value in one.settings.items()):
        return False
    pairs = [(one.gives[what], other.gives[what]) for what in common]
    if all(ours.keys().isdisjoint(theirs) for ours, theirs in pairs):
        are_alike = _origin(one.name, one.roles) == _origin(other.name, other.roles)
        return not common or (are_alike and (not name_systems or one.settings == other.settings))
    # The harness, whose files have no roles, writes a step twice into one folder.
    is_another_step = one.gives.keys() != other.gives.keys() or (
        not one.roles and folder_of(one.name) == folder_of(other.name)
    )
    return is_another_step and all(theirs.get(key, ours[key]) == ours[key] for ours, theirs in pairs for key in ours)


@lru_cache(maxsize=4096)
def _origin(name: str, roles: frozenset[object]) -> object:
    """What the parts of one run share: one program wrote them, with the same settings and under the same name."""
    settings, _ = stated_in(label_of([name]))
    words = run_words(name) if roles else folder_of(name)
    return roles, settings, [word for word in words if not word.isdigit()] if PART.search(name) else []


def _belong_together(one: Group, other: Group) -> bool:
    pairs = list(product(one, other))
    is_related = any(run_words(a.name) == run_words(b.name) or _grades_the_answers_of(a, b) for a, b in pairs)
    return is_related and all(_fit(a, b) for a, b in pairs)


def _grades_the_answers_of(one: FileSummary, other: FileSummary) -> bool:
    answers = one.gives.get("answer")
    return bool(answers) and answers == other.gives.get("answer")
