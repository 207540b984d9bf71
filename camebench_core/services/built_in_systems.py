"""The systems that `run` knows by name."""

from collections.abc import Callable, Sequence
from functools import partial
from importlib.util import find_spec

from camebench_core.llm.endpoint import Endpoint, configured_url
from camebench_core.llm.served import identify
from camebench_core.model import Question, Trajectory
from camebench_core.problems import InputError, some_of
from camebench_core.services.workspace import Workspace
from camebench_core.systems import inputs
from camebench_core.systems.answers import FULL_CONTEXT
from camebench_core.systems.bm25 import DEFAULT_K, Bm25, Hybrid
from camebench_core.systems.context import evidence_ids
from camebench_core.systems.embeddings import DEFAULT_MODEL, Embeddings
from camebench_core.systems.system import Settings, System

BUILT_IN = ("bm25", "hybrid", "embeddings", "mem0", FULL_CONTEXT, "oracle")


def built_in_system(name: str, workspace: Workspace, *, has_budget: bool) -> System:
    defaults = partial(_with_defaults, name)
    if name in ("bm25", "hybrid"):
        return System(name, Bm25 if name == "bm25" else Hybrid, with_defaults=partial(defaults, {"k": DEFAULT_K}))
    if name == "embeddings":
        return _embeddings(workspace)
    if name == "mem0":
        return _mem0()
    # A budget cuts by rank, and what it should keep of the full context is the latest turns.
    ranking: Callable[[Trajectory, Question], Sequence[str]] = (
        evidence_ids if name == "oracle" else lambda trajectory, _: trajectory.turn_ids[:: -1 if has_budget else 1]
    )

    def rankings(trajectory: Trajectory, questions: Sequence[Question]) -> dict[str, Sequence[str]]:
        return {inputs.question_of(question).id: ranking(trajectory, question) for question in questions}

    return System(
        name,
        lambda question, history, rankings: rankings[question.id],
        with_defaults=partial(defaults, {}),
        extras={"rankings": rankings},
        sees_evidence=name == "oracle",
    )


def _embeddings(workspace: Workspace) -> System:
    def with_defaults(given: Settings) -> Settings:
        settings = _with_defaults("embeddings", {"model": DEFAULT_MODEL, "k": DEFAULT_K, "base_url": ""}, given)
        endpoint = Endpoint.at(settings.get("base_url") or configured_url(), settings["model"])
        served = identify(endpoint, workspace.replies).served
        return {**settings, "served": served} if served else settings

    workspace.database.check_writable()
    return System(
        "embeddings",
        Embeddings,
        with_defaults=with_defaults,
        extras={"questions": lambda _, own: [each.text for each in own], "store": lambda *_: workspace.replies},
    )


def _mem0() -> System:
    if find_spec("mem0") is None:
        raise InputError("mem0 needs the extra of that name, or: pip install 'mem0ai>=2,<3'")
    from camebench_core.systems.mem0_adapter import Mem0

    defaults = {"model": "gpt-5-mini", "embedding_model": DEFAULT_MODEL, "dimensions": 1536, "k": DEFAULT_K}
    return System("mem0", Mem0, with_defaults=partial(_with_defaults, "mem0", defaults))


def _with_defaults(name: str, defaults: Settings, given: Settings) -> Settings:
    """The defaults are recorded too, so that a table can tell `k=10` from `k=20`."""
    if unknown := [key for key in given if key not in (*defaults, "seed")]:
        raise InputError(f"{name} has no setting {some_of(unknown)}. It has {some_of([*defaults, 'seed'], 9)}.")
    for key in given.keys() & defaults.keys():
        is_number = isinstance(defaults[key], int)
        if type(given[key]) is not type(defaults[key]) or (is_number and given[key] < 1):
            kind = "a whole number above 0" if is_number else "a text"
            raise InputError(f"{name}'s {key} must be {kind}, not {given[key]!r}.")
    return {**{key: value for key, value in defaults.items() if value}, **given}
