"""A plain table of results to vary, and what the tests ask of its reading."""

import pytest

from tests.support import wild
from tests.support.wild import listed, mean

ACCURACY, FOUND = mean(lambda o: o.right), mean(lambda o: o.found)
either = pytest.mark.parametrize("data", [wild.locomo, lambda: None], ids=["with the benchmark", "alone"])


def rows(more=lambda o: {}):
    return listed(lambda o: {"question": o.question, "gold": o.gold, "response": o.answer, "category": 2} | more(o))


def first(run):
    return next(iter(run.predictions.values()))


def warnings(run):
    return "\n".join(problem.message for problem in run.problems if problem.level == "warning")
