"""What the Experiments page shows below its table: the chart, or the heat map and its questions."""

from collections.abc import Callable
from urllib.parse import urlencode

from markupsafe import Markup

from camebench_core.charts.experiments import heat_map, scale_figure, trend_figure
from camebench_core.charts.losses import stage_figure
from camebench_core.experiments.difficulty import PATTERNS, difficulty_of
from camebench_core.experiments.grid import ScoredRun
from camebench_core.experiments.rows import ScoreRow
from camebench_core.experiments.run_scores import FAULTS
from camebench_core.experiments.table import Experiment
from camebench_core.experiments.trends import axes_of
from camebench_core.model import Benchmark
from camebench_core.results.alignment import QuestionDigest
from pages.render import view
from pages.state import url
from pages.state.paging import paged

QUESTIONS = "questions"


def picture(experiment: Experiment, benchmark: Benchmark) -> Markup:
    own = {"scale": scale_figure} if experiment.published else {}
    own |= {"stage": stage_figure} if experiment.by in FAULTS else {}
    axes = [*own, *axes_of(experiment)]
    shown = url.get("view") if url.get("view") in (*axes, QUESTIONS) else next(iter(axes), QUESTIONS)
    if shown == QUESTIONS:
        body = _questions(experiment, benchmark)
    elif shown in own:
        body = view.plotted(f"by-{shown}", own[shown](experiment))
    else:
        body = view.plotted("trend", trend_figure(experiment, shown, row_link(experiment)))
    tabs = {**{axis: f"By {axis}" for axis in axes}, QUESTIONS: "By question"}
    return view.render("experiment_picture", tabs=tabs, shown=shown, body=body)


def run_link(experiment: Experiment, page: str, run: ScoredRun, **more: url.Change) -> str:
    scope: dict[str, url.Change] = {"run": run.id, "trajectory": None}
    scope["measure" if experiment.grid.retrieval else "grader"] = experiment.grid.grader_id
    return view.to(page, swapped=None, **scope | more)


def row_link(experiment: Experiment) -> Callable[[ScoreRow], str]:
    """To Compare, against the baseline or else the best; from that row itself, to its questions."""
    reference = experiment.baseline or experiment.best

    def link(row: ScoreRow) -> str:
        if reference is None or row is reference:
            return run_link(experiment, "failures", row.runs[0])
        return run_link(experiment, "compare", row.runs[0], baseline=reference.runs[0].id)

    return link


def _questions(experiment: Experiment, benchmark: Benchmark) -> Markup:
    difficulty, questions = difficulty_of(experiment), experiment.grid.questions
    pattern = url.get("pattern") if difficulty.questions.get(url.get("pattern")) else "all"
    listed = difficulty.questions[pattern]
    keys = [questions[at].key for at in listed]
    links = {
        "rows": [run_link(experiment, "failures", run, status="all") for row in experiment.rows for run in row.runs],
        "columns": [urlencode({"trajectory": key.trajectory, "question": key.id}) for key in keys],
    }

    def name(question: QuestionDigest) -> str:
        trajectory = benchmark.trajectories.get(question.key.trajectory) if question.has_turns else None
        text = trajectory.question[question.key.id].text if trajectory else question.key.id
        return f"{question.key.trajectory} · {text}"

    def link(at: int, row: ScoreRow) -> str:
        """To the run of this row that did worst on the question."""
        run = row.runs[int(row.run_scores[:, at].argmin())]
        key = experiment.grid.keys_in(run)[at]
        return run_link(experiment, "failures", run, status="all", trajectory=key.trajectory, question=key.id)

    return view.render(
        "experiment_questions",
        experiment=experiment,
        patterns=PATTERNS,
        pattern=pattern,
        difficulty=difficulty,
        figure=view.plotted("heat", heat_map(experiment, listed, [name(questions[at]) for at in listed], links)),
        page=paged(listed, 20) if pattern != "all" else None,
        name=name,
        link=link,
    )
