"""A study's figures, and the same as files for a paper."""

import asyncio
import re
from concurrent.futures import ThreadPoolExecutor

from camebench_core.charts.experiments import scale_figure, score_figure, trend_figure
from camebench_core.charts.exporting import printed, rows_of
from camebench_core.charts.losses import stage_figure
from camebench_core.charts.style import Figure
from camebench_core.experiments.table import Experiment
from camebench_core.experiments.trends import axes_of
from camebench_core.export.tables import as_csv
from camebench_core.problems import InputError


def figure_names(experiment: Experiment) -> list[str]:
    """A numeric setting or a cost stands for the score against it."""
    own = ["score", "stage", *["scale"] * bool(experiment.published)]
    return list(dict.fromkeys([*own, *axes_of(experiment)]))


def figure_of(experiment: Experiment, name: str) -> Figure:
    own = {"score": score_figure, "stage": stage_figure, **({"scale": scale_figure} if experiment.published else {})}
    return own[name](experiment) if name in own else trend_figure(experiment, name)


def check_renderer() -> None:
    try:
        from kaleido import Kaleido  # noqa: F401
    except ImportError:
        advice = "Install it with: pip install 'camebench-explorer[figures]'"
        raise InputError("Figure files need kaleido, which is in the extra “figures”", advice=advice) from None
    if not _browser():
        raise InputError("Figure files need a browser to draw them", advice="Install Chromium or Chrome, on PATH.")


def _browser() -> str | None:
    """The system's own, before one that kaleido may once have fetched."""
    from choreographer.browsers import Chromium

    return Chromium.find_browser(skip_local=True) or Chromium.find_browser(skip_local=False)


def figure_files(experiment: Experiment) -> list[tuple[str, bytes]]:
    """Each figure as SVG and PDF, with its data as CSV."""
    figures: dict[str, Figure] = {}
    for name in figure_names(experiment):
        stem = "by-" * (name != "score") + re.sub(r"[^a-z0-9]+", "-", name.lower()).strip("-")[:40]
        figures[f"{stem}-{len(figures)}" if stem in figures else stem] = figure_of(experiment, name)
    data = [(f"{stem}.csv", as_csv(rows).encode()) for stem, each in figures.items() if (rows := rows_of(each))]
    try:
        with ThreadPoolExecutor(1) as thread:  # this one may have an event loop already
            return [*thread.submit(asyncio.run, _drawn(figures)).result(), *data]
    except (RuntimeError, TimeoutError) as error:
        raise InputError(f"The browser could not draw the figures: {error}", _browser()) from error


async def _drawn(figures: dict[str, Figure]) -> list[tuple[str, bytes]]:
    from kaleido import Kaleido

    async with Kaleido(path=_browser(), mathjax=False) as browser:  # it would fetch MathJax from the web
        return [
            (f"{stem}.{form}", await browser.calc_fig(printed(figure), {"format": form}))
            for stem, figure in figures.items()
            for form in ("svg", "pdf")
        ]
