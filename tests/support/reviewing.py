"""Reviews in the test's workspace, by question id."""

from dataclasses import replace

from camebench_core.services.workspace import Workspace


def key_of(evaluation, question_id):
    return next(key for key in evaluation.by_key if key.id == question_id)


def review(evaluation, question_id, run_id="a", home=None, **changes):
    key = key_of(evaluation, question_id)
    Workspace(home).reviews.change(evaluation.run, run_id, key, lambda now: replace(now, **changes))


def reviews_of(evaluation, run_id="a", home=None):
    return Workspace(home).reviews.of(evaluation.run, run_id)


def said_of(evaluation, question_id, run_id="a", home=None):
    return reviews_of(evaluation, run_id, home).of(key_of(evaluation, question_id))
