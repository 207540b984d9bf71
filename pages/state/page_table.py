"""The app's pages, by their path in the URL. Each is drawn by the script in `pages/` that bears its title."""

from typing import NamedTuple


class Page(NamedTuple):
    title: str
    group: str
    selects: tuple[str, ...]
    """What the sidebar offers beside the data."""
    shows_run_with: str = ""
    """A parameter with which a page about the benchmark shows a run too."""
    compares_runs: bool = False


PAGES = {
    "": Page("Overview", "Benchmark", ()),
    "timeline": Page("Timeline", "Benchmark", ("trajectory",), shows_run_with="beliefs"),
    "partitions": Page("Partitions", "Benchmark", ("trajectory",)),
    "flows": Page("Flows", "Benchmark", ("trajectory",)),
    "questions": Page("Questions", "Benchmark", ("trajectory",)),
    "runs": Page("Runs", "Your system", ("run",)),
    "failures": Page("Failures", "Your system", ("run",)),
    "retrieval": Page("Retrieval", "Your system", ("run",)),
    "memory": Page("Memory", "Your system", ("run", "trajectory")),
    "compare": Page("Compare", "Your system", ("run", "baseline"), compares_runs=True),
    "experiments": Page("Experiments", "Your system", (), compares_runs=True),
}
