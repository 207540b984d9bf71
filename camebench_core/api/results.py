"""What the calls return: objects that show themselves, and give DataFrames, JSON and figures."""

import sys
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Literal

from camebench_core import model
from camebench_core.charts.entities import entity_chart
from camebench_core.charts.exporting import SCREEN, printed
from camebench_core.charts.flows import sankey_figure
from camebench_core.charts.lanes import lane_figure
from camebench_core.charts.losses import loss_figure
from camebench_core.charts.timeline import timeline_chart
from camebench_core.experiments.table import Experiment
from camebench_core.experiments.trends import axes_of
from camebench_core.explore import flows, timeline
from camebench_core.export import experiments, records, summaries, tables
from camebench_core.export.advice import advice_record, score_record, trial_table
from camebench_core.export.figures import figure_names, figure_of
from camebench_core.export.notebook import Overview
from camebench_core.problems import InputError, Problem, counted, some_of
from camebench_core.results import advice, comparison, evaluation
from camebench_core.results.caveats import caveats_on
from camebench_core.runs import run as run_model
from camebench_core.services.workspace import Workspace
from camebench_core.text.words import sentence_case

if TYPE_CHECKING:
    from pandas import DataFrame
    from plotly.graph_objects import Figure


def tell(text: str) -> None:
    print(text, file=sys.stderr)


def _frame(rows: Iterable[Mapping[str, Any]], columns: list[str] | None = None) -> "DataFrame":
    from pandas import DataFrame

    return DataFrame(list(rows), columns=columns)


def _figure(figure: dict[str, Any], width: int) -> "Figure":
    from plotly.graph_objects import Figure

    return Figure(printed(figure, width)).update_layout(template="none")


def _warnings(problems: Iterable[Problem]) -> list[str]:
    return [str(each) for each in problems if each.level != "info"][:5]


class _Shown(ABC):
    @abstractmethod
    def _overview(self) -> Overview: ...

    def __repr__(self) -> str:
        return self._overview().as_text()

    def _repr_html_(self) -> str:
        return self._overview().as_html()


class Benchmark(_Shown):
    """A loaded benchmark. Get one from `load_benchmark`."""

    def __init__(self, benchmark: model.Benchmark) -> None:
        self._benchmark = benchmark

    def __repr__(self) -> str:
        return repr(self._benchmark)

    def _overview(self) -> Overview:
        listed = self._benchmark.trajectories.values()
        columns = {
            "Trajectory": [each.id for each in listed],
            "Domain": [each.domain or "" for each in listed],
            "Scale": [each.scale or "" for each in listed],
            "Turns": [f"{len(each.turns):,}" for each in listed],
            "Questions": [f"{len(each.questions):,}" for each in listed],
        }
        title = self._benchmark.name + " (synthetic)" * self._benchmark.synthetic
        return Overview(title, tables.filled(columns.items()), _warnings(self._benchmark.problems))

    def _trajectory(self, name: str) -> model.Trajectory:
        known = {key: each for key, each in self._benchmark.trajectories.items() if each.turns}
        if name not in known:
            raise InputError(f"There is no trajectory “{name}” with turns. The data has {some_of(list(known), 14)}.")
        return known[name]

    def timeline(self, trajectory: str, *, lanes: str | None = None, width: int = SCREEN) -> "Figure":
        """Its turns, in a lane for each partition, speaker, action or entity."""
        chosen = self._trajectory(trajectory)
        kinds = timeline.lane_kinds(chosen)
        if lanes not in (None, *kinds):
            raise ValueError(f"lanes must be one of {kinds}")
        panels = timeline.panels(chosen, range(len(chosen.turns)), lanes or kinds[0], by_time=False)
        return _figure(lane_figure(timeline_chart(chosen, panels)), width)

    def flows(
        self, trajectory: str, *, view: Literal["actions", "objects", "lives"] = "actions", width: int = SCREEN
    ) -> "Figure":
        """From each action to the next, from actions to their objects, or the steps on each entity."""
        if view not in ("actions", "objects", "lives"):
            raise ValueError("view must be 'actions', 'objects' or 'lives'")
        steps = flows.selection(chosen := self._trajectory(trajectory))
        if not chosen.actions or (view == "lives" and not steps.histories):
            raise InputError(f"{trajectory} has no {'entity' if chosen.actions else 'action'} labels, so no flows.")
        if view == "lives":
            return _figure(lane_figure(entity_chart(chosen, steps.histories)), width)
        counts = steps.action_flows if view == "actions" else steps.object_flows
        return _figure(sankey_figure(counts, trajectory, targets_are_actions=view == "actions"), width)

    def to_dict(self) -> dict[str, Any]:
        """What `camebench inspect --json` prints."""
        return records.benchmark_record(self._benchmark)

    def turns(self) -> "DataFrame":
        """One row per turn."""
        columns = ["id", "role", "text", "time", "partitions", "action", "entities"]
        trajectories = self._benchmark.trajectories.values()
        rows = (
            {"trajectory": each.id, **{name: getattr(turn, name) for name in columns}}
            for each in trajectories
            for turn in each.turns
        )
        return _frame(rows, ["trajectory", *columns])

    def questions(self) -> "DataFrame":
        """One row per question."""
        columns = ["id", "type", "text", "gold", "answer_turn_ids"]
        trajectories = self._benchmark.trajectories.values()
        return _frame(
            ({"trajectory": each.id, **vars(question)} for each in trajectories for question in each.questions),
            ["trajectory", *columns],
        )


class Run(_Shown):
    """A loaded run. Get one from `load_run`, and pass it to `grade`, `advise`, `compare` or `table`."""

    def __init__(self, run: run_model.Run) -> None:
        self._run = run

    def __repr__(self) -> str:
        return repr(self._run)

    def _overview(self) -> Overview:
        run = self._run
        held = counted(len(run.predictions), "question")
        settings = [[name, str(value)] for name, value in run.settings.items()]
        title = f"{tables.marked(run.name, run.mark)}: {held}"
        return Overview(title, settings and [["Setting", "Value"], *settings], _warnings(run.problems))


class Grades(_Shown):
    """A run under one grader. Get it from `grade`."""

    def __init__(self, graded: evaluation.Evaluation, rows: evaluation.Evaluation) -> None:
        self._evaluation, self._rows = graded, rows

    def to_dict(self) -> dict[str, Any]:
        """What `camebench score --json` prints."""
        return score_record(self._rows, advice.advice_for(self._evaluation))

    def questions(self) -> "DataFrame":
        """One row per question, with its scores, stage and causes, what it retrieved and cost, and its reviews."""
        graded = self._rows
        rows = records.result_rows(graded, graded.results, Workspace().reviews.for_export(graded.run, "", tell))
        for row, result in zip(rows, graded.results, strict=True):
            ids, cost = result.prediction.turn_ids, result.cost
            row["turn_ids"] = None if ids is None else list(ids)
            row |= {"context_tokens": cost.context_tokens, "tokens_estimated": cost.estimated, "latency": cost.latency}
        return _frame(rows)

    def figure(self, *, width: int = SCREEN) -> "Figure":
        """Where the score was lost, by main cause and stage."""
        if not self._evaluation.summary.graded:
            raise InputError(f"No question is graded in {self._evaluation.run.name}.")
        return _figure(loss_figure(self._evaluation, tables.caption(self._evaluation)), width)

    def _overview(self) -> Overview:
        graded = self._evaluation
        return Overview(
            tables.caption(graded), tables.score_table(graded, ["type"]), [each.text for each in caveats_on(graded)]
        )


class Comparison(_Shown):
    """Two runs under one grader. Get it from `compare`."""

    def __init__(self, compared: comparison.Comparison) -> None:
        self._comparison = compared

    def to_dict(self) -> dict[str, Any]:
        """What `camebench compare --json` prints."""
        return records.comparison_record(self._comparison)

    def questions(self) -> "DataFrame":
        """One row per question that is graded in both runs."""
        columns = ["trajectory", "id", "type", "baseline_f1", "run_f1", "difference"]
        rows = (
            (*pair.run.key, pair.run.question.type, pair.baseline.f1, pair.run.f1, pair.difference)
            for pair in self._comparison.pairs
        )
        return _frame((dict(zip(columns, row, strict=True)) for row in rows), columns)

    def _overview(self) -> Overview:
        compared = self._comparison
        notes = [*summaries.conclusions(compared), *compared.warnings]
        return Overview(summaries.comparison_caption(compared), summaries.comparison_table(compared), notes)


class Advice(_Shown):
    """Why a run's retrieval missed, and what would help. Get it from `advise`."""

    def __init__(self, advised: advice.Advice) -> None:
        self._advice = advised

    def to_dict(self) -> dict[str, Any]:
        """What `camebench advise --json` prints."""
        return advice_record(self._advice)

    def trials(self) -> "DataFrame":
        """One row per change that was tried, the greatest gain first."""
        return _frame(self.to_dict()["trials"])

    def _overview(self) -> Overview:
        return Overview(tables.caption(self._advice.evaluation), trial_table(self._advice), [self._advice.verdict])


class Table(_Shown):
    """Many runs under one grader. Get it from `table`."""

    def __init__(self, experiment: Experiment, problems: Sequence[Problem]) -> None:
        self._experiment, self._problems = experiment, problems

    def to_dict(self) -> dict[str, Any]:
        """What `camebench table --json` prints."""
        return experiments.experiment_record(self._experiment, self._problems)

    def rows(self) -> "DataFrame":
        """One row per run or group of repeats, the best first, as in `camebench table --csv`."""
        return _frame(experiments.flat_rows(self._experiment))

    def to_latex(self) -> str:
        return experiments.as_latex(self._experiment)

    def figure(self, by: str | None = None, *, width: int = SCREEN) -> "Figure":
        """`by` is a numeric setting, "context tokens", "latency (s)", "stage", "score" or "scale"."""
        experiment = self._experiment
        by = by or ("scale" if experiment.published else next(iter(axes_of(experiment)), "score"))
        if by not in figure_names(experiment):
            raise ValueError(f"by must be one of {figure_names(experiment)}")
        return _figure(figure_of(experiment, by), width)

    def _overview(self) -> Overview:
        own = self._experiment
        notes = (own.verdict, own.cost_note, experiments.legend(own), *own.warnings)
        return Overview(sentence_case(own.grid.caption), experiments.experiment_table(own), notes)
