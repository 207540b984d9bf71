"""The app's pages, by their path in the URL. Each is drawn by the script in `pages/` with its title."""

from typing import NamedTuple


class Page(NamedTuple):
    title: str
    question: str
    """The one that it answers."""
    group: str
    selects: tuple[str, ...]
    """What the sidebar offers beside the data."""
    shows_run_with: str = ""
    """A parameter with which a page about the benchmark shows a run too."""

    @property
    def compares_runs(self) -> bool:
        return self.group == _COMPARE


_EXPLORE, _STUDY, _COMPARE = "Explore a benchmark", "Study a run", "Compare runs"
PAGES = {
    "": Page("Overview", "What is in this data?", _EXPLORE, ()),
    "timeline": Page("Timeline", "What happened when?", _EXPLORE, ("trajectory",), shows_run_with="beliefs"),
    "partitions": Page(
        "Partitions", "How does one day, session or side differ from another?", _EXPLORE, ("trajectory",)
    ),
    "flows": Page("Flows", "Which action follows which, and what happened to each entity?", _EXPLORE, ("trajectory",)),
    "questions": Page("Questions", "Where is each question's evidence?", _EXPLORE, ("trajectory",)),
    "runs": Page("Runs", "How did my run do, and what should I fix?", _STUDY, ("run",)),
    "failures": Page("Failures", "Why did it get this one wrong?", _STUDY, ("run",)),
    "retrieval": Page("Retrieval", "What did retrieval miss, and what would help?", _STUDY, ("run",)),
    "memory": Page("Memory", "What did my system store about each turn?", _STUDY, ("run", "trajectory")),
    "compare": Page("Compare", "Did my change help?", _COMPARE, ("run", "baseline")),
    "experiments": Page("Experiments", "Which of my runs is best, and at what cost?", _COMPARE, ()),
}
