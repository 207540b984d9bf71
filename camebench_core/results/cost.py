"""What a run's answers cost: the tokens that its reader saw, and the time that it took."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import msgspec

from camebench_core.caching import derived
from camebench_core.formats.entries import Prediction
from camebench_core.model import DEBATE, TRAVEL, Trajectory, estimate_tokens
from camebench_core.problems import counted
from camebench_core.results.statistics import mean
from camebench_core.runs.run import Run
from camebench_core.systems.budget import PAPER_BUDGET


class QuestionCost(msgspec.Struct, frozen=True, array_like=True, gc=False):
    """What the run's files don't show is None."""

    context_tokens: int | None = None
    estimated: bool = False
    latency: float | None = None
    over_budget: bool = False
    reader_tokens: int | None = None
    """Prompt and completion, as the reader's server counted them."""
    ingestion: tuple[str, float] | None = None
    """The question's trajectory, and the seconds that its ingestion took."""


@dataclass(frozen=True)
class Cost:
    """Means over the questions whose figure is known; None if none is."""

    context_tokens: float | None
    estimated: bool
    """Whether any question's tokens are an estimate."""
    measured: int
    """The questions whose tokens are known."""
    latency: float | None
    over_budget: int
    reader_tokens: float | None
    ingestion: float | None
    """The seconds for all of the questions' trajectories together."""

    @property
    def tokens_written(self) -> str:
        return "" if self.context_tokens is None else f"{'≈' * self.estimated}{self.context_tokens:,.0f}"

    @property
    def latency_written(self) -> str:
        return duration(self.latency)

    @property
    def budget_warning(self) -> str:
        if not self.over_budget:
            return ""
        return (
            f"{self.over_budget:,} of {counted(self.measured, 'question')} {'is' if self.over_budget == 1 else 'are'} "
            f"over the paper's budget of {PAPER_BUDGET:,} tokens, which it counts as words, "
            "so the run isn't comparable with its figures."
        )


def duration(seconds: float | None) -> str:
    """With three digits, in the unit that suits it."""
    if seconds is None:
        return ""
    if 0 < seconds < 1e-6:
        return "< 1 µs"
    unit, size = ("s", 1) if not 0 < seconds < 0.9995 else ("ms", 1e3) if seconds >= 9.995e-4 else ("µs", 1e6)
    return f"{value:.3g} {unit}" if (value := seconds * size) < 100 else f"{value:,.0f} {unit}"


def question_cost(trajectory: Trajectory, prediction: Prediction | None) -> QuestionCost:
    """The tokens are as recorded, else estimated from the text that the reader was given.

    The budget is held against that text's words, as the harness counts, and against the tokens only without it.
    """
    if prediction is None:
        return QuestionCost()
    tokens, estimated = prediction.context_tokens, False
    if tokens is None and (texts := _texts_seen(trajectory, prediction)) is not None:
        tokens, estimated = estimate_tokens(sum(map(len, texts))), True
    over_budget = trajectory.domain in (TRAVEL, DEBATE) and (tokens or 0) > (0 if estimated else PAPER_BUDGET)
    if over_budget and (texts := _texts_seen(trajectory, prediction)) is not None:
        over_budget = sum(len(text.split()) for text in texts) > PAPER_BUDGET
    used = prediction.prompt_tokens and prediction.prompt_tokens + (prediction.completion_tokens or 0)
    ingestion = None if prediction.ingestion_seconds is None else (trajectory.id, prediction.ingestion_seconds)
    return QuestionCost(tokens, estimated, prediction.latency, over_budget, used, ingestion)


def _texts_seen(trajectory: Trajectory, prediction: Prediction) -> Sequence[str] | None:
    if prediction.snippets:
        return prediction.snippets
    if not trajectory.turns:
        return None
    if prediction.turn_ids is not None:
        return [turn.text for turn in map(trajectory.turn, prediction.turn_ids) if turn]
    if prediction.sessions is not None:
        sessions = set(prediction.sessions)
        return [turn.text for turn in trajectory.turns if not sessions.isdisjoint(turn.partitions)]
    return None


def cost_at(cost: QuestionCost, sizes: Sequence[int], depth: int | None, k: int | None) -> QuestionCost:
    """Of the first `k` ranks, from the cost of the first `depth` and the size of each rank."""
    given, share = sum(sizes[:depth]), sum(sizes[:k])
    if cost.context_tokens is None or share == given:
        return cost
    tokens = round(cost.context_tokens * share / given) if given else None
    return QuestionCost(tokens, True, cost.latency, ingestion=cost.ingestion)


def mean_cost(costs: Iterable[QuestionCost]) -> Cost:
    listed = list(costs)
    ingested = dict(cost.ingestion for cost in listed if cost.ingestion)
    return Cost(
        context_tokens=mean(cost.context_tokens for cost in listed),
        estimated=any(cost.estimated for cost in listed),
        measured=sum(cost.context_tokens is not None for cost in listed),
        latency=mean(cost.latency for cost in listed),
        over_budget=sum(cost.over_budget for cost in listed),
        reader_tokens=mean(cost.reader_tokens for cost in listed),
        ingestion=sum(ingested.values()) if ingested else None,
    )


def pooled_cost(repeats: Sequence[Cost]) -> Cost:
    return Cost(
        context_tokens=mean(cost.context_tokens for cost in repeats),
        estimated=any(cost.estimated for cost in repeats),
        measured=sum(cost.measured for cost in repeats),
        latency=mean(cost.latency for cost in repeats),
        over_budget=sum(cost.over_budget for cost in repeats),
        reader_tokens=mean(cost.reader_tokens for cost in repeats),
        ingestion=mean(cost.ingestion for cost in repeats),
    )


@derived
def question_costs(run: Run) -> tuple[QuestionCost, ...]:
    """In the order of `Run.questions`."""
    return tuple(question_cost(trajectory, prediction) for trajectory, _, prediction in run.questions())


def cost_of(run: Run) -> Cost:
    return mean_cost(question_costs(run))
