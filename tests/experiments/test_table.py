import statistics

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from camebench_core.experiments.difficulty import difficulty_of
from camebench_core.experiments.grid import ScoredRun, ScoreGrid
from camebench_core.experiments.rows import default_group
from camebench_core.experiments.run_scores import scores_of
from camebench_core.experiments.selection import select_runs
from camebench_core.experiments.settings import typed, written
from camebench_core.experiments.trends import TOKENS, axes_of, lines_of
from camebench_core.problems import InputError
from camebench_core.results.comparison import compare
from camebench_core.results.statistics import holm
from camebench_core.runs.run import QuestionKey
from tests.support import builders
from tests.support.studies import BENCHMARK, evaluated, experiment, scored_run

ALL, NONE = "1" * 12, "0" * 12


def names(rows):
    return [row.name for row in rows]


def standings(table):
    return {row.name: standing for row, standing in table.standings.items()}


def entrant_of(name, evaluation):
    return ScoredRun(name, name, {}, scores_of([evaluation]))


def test_repeats_are_averaged_question_by_question():
    table = experiment(
        scored_run("a1", "111111000000", system="a", seed=1, tokens=100),
        scored_run("a2", "111111111000", system="a", seed=2, tokens=300),
        scored_run("b", "100000000000", system="b", seed=1),
        group=["system"],
        baseline="b",
    )
    a, b = table.rows
    assert (a.name, a.settings, a.f1, a.cost.context_tokens) == ("a", {"system": "a"}, 15 / 24, 200)
    assert (a.sd, b.sd, b.cost.context_tokens) == (pytest.approx(statistics.stdev([6 / 12, 9 / 12])), None, None)
    assert table.breakdown(a) == pytest.approx({"type_1": 4 / 6, "type_2": 3.5 / 6})
    # Eight questions differ, all one way, which alone would give 2 / 256. The seeds differ too.
    assert table.gaps[a].difference == pytest.approx(6.5 / 12)
    assert 2 / 256 < table.gaps[a].p_value < 0.5
    assert (b in table.gaps, table.warnings) == (False, [])


@settings(max_examples=15)
@given(st.text("01-", min_size=11, max_size=11), st.text("01-", min_size=11, max_size=11))
def test_two_rows_differ_as_the_two_runs_do_on_compare(before, after):
    before, after = "1" + before, "0" + after
    table = experiment(scored_run("before", before), scored_run("after", after), baseline="before")
    (gap,), expected = table.gaps.values(), compare(evaluated(before), evaluated(after)).score
    assert (len(table.grid.questions), gap.p_value) == (expected.questions, expected.p_value)
    assert gap.difference == pytest.approx(expected.difference)


def test_the_marks_allow_for_the_number_of_rows():
    best, behind = scored_run("best", ALL), scored_run("behind", "111111000000")
    assert standings(experiment(best, behind)) == {"best": "best", "behind": ""}
    # The same p of 2/64 is no longer enough among three tests.
    table = experiment(best, behind, scored_run("close", "1" * 11 + "0"), scored_run("last", NONE), baseline="best")
    assert standings(table) == {"best": "best", "close": "near", "behind": "near", "last": ""}
    assert [(gap.p_value, gap.is_clear) for gap in table.gaps.values()] == [
        (1, False),
        (2 / 64, False),
        (2 / 4096, True),
    ]
    assert holm([0.04, 0.01, 0.03]) == pytest.approx([0.06, 0.03, 0.06])


def test_equal_scores_share_the_best_and_one_row_has_none():
    assert experiment(scored_run("a", "10"), scored_run("b", "01")).verdict == "a and b tie for best."
    assert standings(experiment(scored_run("a", ALL))) == {"a": ""}


def test_a_cheaper_row_that_is_as_good_is_named():
    runs = (
        scored_run("big", ALL, tokens=4000),
        scored_run("small", "1" * 11 + "0", tokens=500),
        scored_run("bad", NONE, tokens=9),
    )
    assert experiment(*runs).cost_note == "The cheapest of these is small, with 500 tokens against 4,000."
    assert experiment(runs[0], runs[2]).cost_note == ""


def test_a_run_that_saw_the_evidence_is_never_best_nor_averaged_in():
    runs = [
        scored_run("oracle", ALL, saw_evidence=True, k=1),
        scored_run("a", "111111110000", k=1),
        scored_run("b", NONE, k=2),
    ]
    table = experiment(*runs, group=["k"])
    assert [(len(row.runs), bool(row.mark), table.standings[row]) for row in table.rows] == [
        (1, True, ""),
        (1, False, "best"),
        (1, False, ""),
    ]
    assert difficulty_of(table).questions["unsolved"] == [8, 9, 10, 11]


def test_a_run_that_shrinks_the_set_is_named():
    table = experiment(scored_run("whole", "000111111111"), scored_run("crashed", "110"))
    assert (len(table.grid.questions), [row.f1 for row in table.rows]) == (3, [2 / 3, 0])
    assert table.warnings == ["9 of the 12 questions graded in some run are left out, because of crashed (3 graded)."]
    with pytest.raises(InputError, match="late can't be set beside early"):
        experiment(scored_run("early", "11"), scored_run("late", "--11"))


def test_grouping_is_not_fooled_by_absent_or_differently_typed_settings():
    runs = [
        scored_run("a", ALL, k=10, m="x"),
        scored_run("b", ALL, k="10", m="y"),
        scored_run("c", NONE),
        scored_run("d", NONE),
    ]
    table = experiment(*runs, group=["k"])
    assert names(table.rows) == ["k=10", "c", "d"]
    assert table.warnings == ["Runs that differ in m are averaged as if repeats."]
    with pytest.raises(InputError, match=r"No run has the setting “seed”\. They have k, m"):
        experiment(*runs, group=["seed"])


def test_runs_are_grouped_unasked_only_where_they_are_repeats():
    sweep = [scored_run(f"{k}-{seed}", ALL, system="a", k=k, seed=seed) for k in (1, 2) for seed in (1, 2)]
    assert (default_group(sweep), default_group(sweep[:2]), default_group(sweep[::3])) == (["k"], ["system", "k"], [])


@pytest.mark.parametrize("name", ["a k=2", "a,k=2", "k=2, system=a", "second"])
def test_a_baseline_is_named_by_its_row_its_run_or_its_settings(name):
    runs = scored_run("first", ALL, system="a", k=1), scored_run("second", NONE, system="a", k=2)
    assert experiment(*runs, group=["system", "k"], baseline=name).baseline.runs == [runs[1]]
    for wrong, fault in (("a", "could be any of"), ("z", "is none of the rows")):
        with pytest.raises(InputError, match=fault):
            experiment(*runs, baseline=wrong)


def test_doubted_questions_are_left_out_beside_the_official_figure():
    table = experiment(scored_run("a", "1100"), doubted={QuestionKey("traj-0", "q3")})
    assert (table.rows[0].f1, table.without_doubted(table.rows[0])) == (0.5, pytest.approx(2 / 3))


def test_questions_are_matched_by_content_and_not_by_id_alone():
    answers = {"hotel": ("Elm Court Hotel", 1, [1])}
    other = [("hotel", 1, "Which hotel was chosen for day 1?", "Birch Bay Inn", [5])]
    joined, renamed, different = (
        entrant_of(name, builders.graded(builders.harness_files(answers, **options), data))
        for name, options, data in (
            ("joined", {}, builders.benchmark_of()),
            ("renamed", {"dataset": "mine"}, None),
            ("different", {"asked": other}, None),
        )
    )
    grid = ScoreGrid([renamed, joined], "recorded")
    assert [grid.keys_in(run) for run in grid.runs] == [[("mine", "hotel")], [("traj-0", "hotel")]]
    assert names(select_runs([joined, different, renamed]).apart) == ["different"]


def test_the_lineup_forms_around_the_first_run():
    rows = [{"question_id": f"q{n}", "turn_ids": builders.ids(1 + n % 2)} for n in range(12)]
    retrieving = entrant_of("retrieving", builders.graded(rows, BENCHMARK))
    runs = [scored_run("early", "11"), scored_run("late", "--11"), scored_run("whole", ALL), retrieving]
    selection = select_runs(runs)
    assert list(map(names, (selection.grid.runs, selection.apart, selection.unscored))) == [
        ["early", "whole"],
        ["late"],
        ["retrieving"],
    ]
    grid = select_runs(runs[::-1]).grid
    assert (grid.grader_id, grid.measure, grid.scores.mean()) == ("turn-recall", "answer-turn recall", 0.5)
    assert select_runs([]) is None


def test_what_every_system_fails_only_one_gets_and_flips():
    runs = (
        scored_run("a1", "11010", s="a", seed=1),
        scored_run("a2", "11000", s="a", seed=2),
        scored_run("b", "10001", s="b"),
    )
    found = difficulty_of(experiment(*runs, group=["s"])).questions
    assert found == {"all": [0, 1, 3, 4, 2], "unsolved": [2], "unique": [1, 3, 4], "flipping": [3]}


def test_a_line_joins_the_rows_that_differ_only_along_the_axis():
    table = experiment(
        *(scored_run(f"{s}{k}", ALL, tokens=100 * k, system=s, k=k, seed=0) for s in "ab" for k in (20, 5))
    )
    assert axes_of(table) == ["k", TOKENS]
    for axis, places in (("k", [5, 20]), (TOKENS, [500, 2000])):
        lines = {line.name: [place for place, _ in line.points] for line in lines_of(table, axis)}
        assert lines == {"a": places, "b": places}


@pytest.mark.parametrize(
    ("text", "value"), [("10", 10), ("0.5", 0.5), ("true", True), ("3.10", "3.10"), ("007", "007")]
)
def test_a_typed_setting_is_written_back_as_it_was(text, value):
    assert (typed(text), written(typed(text))) == (value, text)


def test_only_the_runs_that_lack_much_are_named():
    table = experiment(scored_run("whole", ALL), scored_run("nearly", "1" * 11), scored_run("crashed", "110"))
    assert table.warnings[0].endswith("mostly because of crashed (3 graded).")


def test_a_setting_that_only_echoes_another_is_not_offered_for_grouping():
    runs = [scored_run(name, "10", model=name, answer_model=name, k=len(name)) for name in ("a", "bb")]
    assert experiment(*runs, scored_run("c", "10", answer_model="c")).groupable == ["answer_model", "k"]
    assert experiment(*runs, group=["answer_model"]).groupable == ["answer_model", "k"]


def test_a_row_names_each_setting_whose_value_does_not_explain_itself():
    run = scored_run("a", "10", system="notes", rerank="off", k=5, answer_model="small")
    assert experiment(run, group=list(run.settings)).rows[0].name == "notes small rerank=off k=5"


def test_a_setting_that_was_run_only_once_stays_on_the_line_of_its_repeats():
    runs = (scored_run(f"{k}-{seed}", ALL, system="a", k=k, seed=seed) for k, seed in ((5, 1), (5, 2), (20, 1)))
    assert [len(line.points) for line in lines_of(experiment(*runs, group=["k"]), "k")] == [2]


def test_runs_that_no_seed_tells_apart_are_no_repeats():
    seeds = [("one", ALL, 1), ("two", ALL, 2), ("broken", NONE, 3), ("corrected", ALL, 3)]
    runs = [scored_run(name, marks, system="bm25", seed=seed) for name, marks, seed in seeds]
    table = experiment(*runs, group=default_group(runs))
    assert [(row.name, len(row.runs), row.f1) for row in table.rows] == [
        ("bm25", 2, 1),
        ("corrected", 1, 1),
        ("broken", 1, 0),
    ]
    assert "No seed or trial tells broken, corrected apart" in table.warnings[0]


def test_a_gap_within_the_spread_between_seeds_is_no_win():
    runs = [
        scored_run(f"{system}{seed}", marks, system=system, seed=seed)
        for system, each in (("lucky", (ALL, NONE, NONE)), ("steady", (NONE, NONE, NONE)))
        for seed, marks in enumerate(each)
    ]
    table = experiment(*runs, group=["system"], baseline="steady")
    assert table.gaps[table.rows[0]].p_value > 0.3
