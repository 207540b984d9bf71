"""A plain table of results to vary, and what the tests ask of its reading."""

import pytest

from camebench_core.runs.ambiguity import Ambiguous
from camebench_core.services.readings import choices_of
from tests.support import wild
from tests.support.builders import run_of
from tests.support.wild import listed, mean

ACCURACY, FOUND = mean(lambda o: o.right), mean(lambda o: o.found)
either = pytest.mark.parametrize("data", [wild.locomo, lambda: None], ids=["with the benchmark", "alone"])


def rows(more=lambda o: {}):
    return listed(lambda o: {"question": o.question, "gold": o.gold, "response": o.answer, "category": 2} | more(o))


def first(run):
    return next(iter(run.predictions.values()))


def choices(document, benchmark=None, fields=None):
    """The question that a run is met with, as each reading's figure under what picks it."""
    with pytest.raises(Ambiguous) as asked:
        run_of(document, benchmark, fields)
    return {" ".join(map("=".join, each.fields.items())): each.figure for each in choices_of(asked.value)}


def warnings(run):
    return "\n".join(problem.message for problem in run.problems if problem.level == "warning")
