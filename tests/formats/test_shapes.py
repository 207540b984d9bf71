"""One system's results, written as many different teams would write them, always give one figure."""

import json
import random

import pytest

from camebench_core.runs.ambiguity import Ambiguous
from tests.support import published_shapes, wild
from tests.support.builders import graded, messages
from tests.support.invented_shapes import ACCURACY, CORRECT, COUNT, LOCOMO_SHAPES, LONGMEMEVAL_SHAPES
from tests.support.result_tables import choices
from tests.support.wild import files, grouped, listed, outcomes


def check(evaluation, *, has_data):
    summary = evaluation.summary
    assert (evaluation.measure, summary.correct, summary.graded) == ("accuracy", CORRECT, COUNT), messages(
        evaluation.run
    )
    assert all(bool(trajectory.turns) == has_data for trajectory in evaluation.run.trajectories.values())
    answers = sorted(each.answer or "" for each in evaluation.run.predictions.values())
    assert answers in (sorted(listed(lambda o: o.answer)), [""] * COUNT)
    assert evaluation.summary.with_turn_ids == 0


@pytest.mark.parametrize("has_data", [True, False])
@pytest.mark.parametrize("shape", [*LOCOMO_SHAPES, *LONGMEMEVAL_SHAPES])
def test_a_shape_gives_the_true_figure_with_no_options_and_no_warning(shape, has_data):
    benchmark = wild.locomo() if shape in LOCOMO_SHAPES else wild.longmemeval()
    document = (LOCOMO_SHAPES | LONGMEMEVAL_SHAPES)[shape]
    evaluation = graded(files(document), benchmark if has_data else None)
    check(evaluation, has_data=has_data)
    assert not [problem for problem in evaluation.run.problems if problem.level != "info"], messages(evaluation.run)
    written = document.decode() if isinstance(document, bytes) else json.dumps(document)
    predictions = evaluation.run.predictions.values()
    assert all(bool(each.snippets) == ("spoke at length" in written) for each in predictions)
    assert all((each.answer is not None) == ("that spring" in written) for each in predictions)


def test_a_file_for_each_question_is_one_run():
    rows = {
        o.id: {"question_id": o.id, "generated_answer": o.answer, "ground_truth": o.gold, "correct": int(o.right)}
        for o in outcomes()
    }
    check(graded(files(**rows), wild.longmemeval()), has_data=True)


def scrambled(draw):
    """The rows under names that mean nothing, nested, grouped, wrapped and repeated at random."""
    names = [f"{draw.choice('bdfgz')}{draw.choice('ou')}{draw.choice('rmx')}{letter}" for letter in "abcdefghijkl"]
    write = draw.choice(
        [bool, int, lambda right: "yes" if right else "no", lambda right: "CORRECT" if right else "WRONG"]
    )
    fields = [
        lambda o: o.question,
        lambda o: o.gold,
        lambda o: o.answer,
        lambda o: write(o.right),
        *draw.sample(
            [
                lambda o: o.category,
                lambda o: o.index % 2,
                lambda o: True,
                lambda o: [o.turn],
                lambda o: o.memories,
                lambda o: o.conversation,
                lambda o: round(0.5 + o.index / 30, 2),
                lambda o: f"The generated answer was held against the gold answer {o.gold}.",
            ],
            4,
        ),
    ]
    placed = [
        (name, field, at > 0 and draw.random() < 0.3)
        for at, (name, field) in enumerate(zip(names, fields, strict=False))
    ]
    draw.shuffle(placed)

    def row(o):
        inner = {name: field(o) for name, field, is_nested in placed if is_nested}
        return {name: field(o) for name, field, is_nested in placed if not is_nested} | {names[-1]: inner}

    document = draw.choice(
        [
            lambda: listed(row),
            lambda: grouped(row, lambda o: str((o.position + 1) % 3)),
            lambda: [{names[-2]: name, names[-3]: rows} for name, rows in grouped(row).items()],
            lambda: {names[-2]: listed(row), names[-3]: grouped(row, lambda o: wild.CATEGORIES[o.category])},
            lambda: {f"n{at}": each for at, each in enumerate(listed(row))},
        ]
    )()
    for depth in range(draw.randrange(3)):
        document = {names[depth]: document, names[-4]: {"note": "a trial", "size": COUNT}}
    return document


@pytest.mark.parametrize("seed", range(20))
def test_under_names_that_mean_nothing_the_true_figure_is_offered_and_no_other_is_given(seed):
    document = files(scrambled(random.Random(seed)))
    try:
        figures = [graded(document, wild.locomo()).summary.f1]
    except Ambiguous:
        figures = choices(document, wild.locomo()).values()
    assert pytest.approx(ACCURACY) in figures


PUBLISHED = published_shapes.shapes()


@pytest.mark.parametrize("has_data", [True, False])
@pytest.mark.parametrize("shape", PUBLISHED)
def test_a_shape_like_a_published_one_gives_its_figure_or_is_asked_about(shape, has_data):
    figure, document = PUBLISHED[shape]
    is_a_folder = isinstance(document, dict) and all(isinstance(each, bytes) for each in document.values())
    given, data = document if is_a_folder else files(document), wild.locomo() if has_data else None
    if figure == "ask":
        assert choices(given, data)
    else:
        assert graded(given, data).summary.f1 == pytest.approx(figure)
