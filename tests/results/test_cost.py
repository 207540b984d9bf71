from camebench_core.formats.entries import Prediction
from camebench_core.results.cost import QuestionCost, cost_of, mean_cost, question_cost
from tests.support.builders import TRIP, benchmark_of, graded_path, ids, run_of

TRAJECTORY = benchmark_of().trajectories["traj-0"]


def test_tokens_are_recorded_else_estimated_from_what_the_reader_saw():
    def cost(**given):
        return question_cost(TRAJECTORY, Prediction(**given))

    turns = tuple(ids(1, 2))
    assert cost(context_tokens=0, snippets=("x" * 50,), latency=1.5) == QuestionCost(0, False, 1.5)
    assert cost(snippets=("x" * 50, "y" * 25), turn_ids=turns) == QuestionCost(15, True)
    assert cost(turn_ids=turns).context_tokens == round(len(TRIP[0][4] + TRIP[1][4]) / 5)
    assert cost(sessions=("day-2",)) == cost(turn_ids=tuple(ids(5, 6)))
    assert (cost(turn_ids=()).context_tokens, cost(answer="x").context_tokens) == (0, None)


def test_the_mean_leaves_out_what_is_unknown_and_the_budget_is_inclusive():
    sizes = {"hotel": 4096, "price": 4098, "plan": None}
    rows = [{"question_id": name, "prediction": "x", "context_tokens": size} for name, size in sizes.items()]
    cost = cost_of(run_of(rows, benchmark_of()))
    assert (cost.context_tokens, cost.estimated, cost.latency) == (4097, False, None)
    assert cost.budget_warning.startswith("1 of 2 questions is over the paper's budget of 4,096 tokens")


def test_the_budget_counts_words_and_is_came_benchs_alone(samples, locomo):
    assert cost_of(graded_path(samples / "runs/stitch-traj-9").run).over_budget == 0
    sizes = [question_cost(TRAJECTORY, Prediction(snippets=(text,))) for text in ("afternoon " * 4096, "a " * 4097)]
    assert [each.over_budget for each in sizes] == [False, True]
    conversation = next(iter(locomo.trajectories.values()))
    assert not question_cost(conversation, Prediction(context_tokens=9000)).over_budget


def test_a_short_latency_is_not_written_as_zero():
    written = [
        mean_cost([QuestionCost(latency=each)]).latency_written
        for each in (6.1e-7, 6.1e-5, 0.00174, 0.05, 9.468, 1200, None)
    ]
    assert written == ["< 1 µs", "61 µs", "1.74 ms", "50 ms", "9.47 s", "1,200 s", ""]
