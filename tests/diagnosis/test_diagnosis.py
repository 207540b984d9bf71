import json

import pytest

from camebench_core.demo.files import benchmark_files
from camebench_core.diagnosis.notes.beliefs import beliefs
from camebench_core.explore.evidence import evidence_by_question
from camebench_core.results.findings import findings_of
from tests.support.builders import (
    ASKED,
    TRIP,
    benchmark_of,
    graded,
    graded_path,
    ids,
    jsonl,
    result_of,
    trajectory_files,
)


def cited(result, cause):
    return [result.trajectory.label(turn_id) for turn_id in cause.turn_ids]


def notes(*rows):
    return [
        json.dumps(
            {"turns": [{"turn_id": ids(turn)[0], "utterance": text, "target": target} for turn, text, target in rows]}
        )
    ]


@pytest.mark.parametrize(
    ("question", "answer", "given", "stage"),
    [
        ("hotel", "Elm Court Hotel", {"turn_ids": ids(5)}, None),
        ("hotel", "Birch Bay Inn", {}, "unknown"),
        ("hotel", "Birch Bay Inn", {"turn_ids": ids(5, 10)}, "retrieval"),
        ("hotel", "Birch Bay Inn", {"turn_ids": ids(5, 1)}, "retrieval"),
        ("hotel", "Birch Bay Inn", {"turn_ids": ids(5, 1, 10)}, "reader"),
        ("hotel", "", {"turn_ids": ids(5), "error": "out of memory"}, "unknown"),
        ("price", "88.10", {"turn_ids": ids(3, 6)}, "retrieval"),
        ("price", "88.10", {"turn_ids": ids(4, 6)}, "reader"),
        ("hotel", "Birch Bay Inn", {"turn_ids": ids(1, 10), "memory_snippets": ["Birch Bay Inn is nice"]}, "retrieval"),
        ("hotel", "Birch Bay Inn", {"memory_snippets": ["Birch Bay Inn or Elm Court Hotel"]}, "unknown"),
        ("hotel", "Birch Bay Inn", {"memory_snippets": notes((10, "Chose it", "Birch Bay Inn"))}, "memory"),
        (
            "hotel",
            "Birch Bay Inn",
            {"memory_snippets": notes((10, "Chose it rather than Birch Bay Inn", ""))},
            "retrieval",
        ),
        ("price", "N/A", {"memory_snippets": notes((4, "It is $1250, more than Birch Bay Inn", ""))}, "unknown"),
        (
            "price",
            "1",
            {"memory_snippets": [json.dumps({"turn_id": 4, "text": "Nice", "rank": 1, "score": 1250})]},
            "retrieval",
        ),
        (
            "hotel",
            "Birch Bay Inn",
            {"memory_snippets": [json.dumps({"memory": "Birch Bay Inn", "metadata": {"turn_id": 10}})]},
            "memory",
        ),
        ("price", "N/A", {"memory_snippets": notes((4, "It costs $1250", "Birch Bay Inn"))}, "memory"),
        ("price", "4.5", {"memory_snippets": notes((4, "Rated 4.5", "Elm Court Hotel"))}, "retrieval"),
    ],
)
def test_the_stage(question, answer, given, stage):
    found = result_of(benchmark_of(), question, answer, **given).stage
    assert (found and found.name) == stage


SUPPORT = [f"user: {TRIP[0][4]}", f"user: {TRIP[9][4]}"]
LONG = "How about staying at Birch Bay Inn? It lies on the water, and has a sauna with a view of the old harbour."


@pytest.mark.parametrize(
    ("snippets", "stage"),
    [
        ([*SUPPORT, *notes((8, "Lunch came up", ""))], "reader"),
        ([*SUPPORT, *notes((8, "Lunch came up", "")), f"user: {LONG}"], "reader"),
        ([*SUPPORT, f"user: {LONG[:70]}"], "reader"),
        ([*SUPPORT, *notes((5, "The user likes Birch Bay Inn", ""))], "unknown"),
        ([*SUPPORT, *notes((10, "Chose it", "Birch Bay Inn"))], "memory"),
        ([SUPPORT[0], *notes((10, "Went back to the first", ""))], "unknown"),
    ],
)
def test_a_reader_with_the_supporting_turns_themselves_is_at_fault_unless_a_paraphrase_misled_it(snippets, stage):
    script = [*TRIP[:4], (*TRIP[4][:4], LONG), *TRIP[5:]]
    result = result_of(
        benchmark_of(trajectory_files(script=script)), "hotel", "Birch Bay Inn", memory_snippets=snippets
    )
    assert result.stage.name == stage


def test_a_cut_copy_is_tied_to_its_own_turn_though_another_opens_alike():
    opening = "Let us now learn more about the first activity of the day."
    texts = (
        f"{opening} One idea is the dome.",
        f"{opening} Could you tell me the rating of the second place I raised?",
    )
    script = [*TRIP, *(("user", "day-1", "INQUIRE", "Fig Tree Kitchen", text) for text in texts)]
    copy = f"user: {texts[1][:-8]}"
    result = result_of(benchmark_of(trajectory_files(script=script)), "hotel", "x", memory_snippets=[copy])
    assert [(note.turns, note.tie) for note in result.seen] == [((11,), "quoted")]


def test_a_wrong_note_counts_even_if_it_was_retrieved_for_another_question():
    rows = [
        {"id": "hotel", "prediction": "Birch Bay Inn", "memory_snippets": ["nothing"]},
        {"id": "price", "prediction": "1250", "memory_snippets": notes((10, "Chose it", "Birch Bay Inn"))},
    ]
    evaluation = graded(rows, benchmark_of())
    assert evaluation.results[0].stage.name == "memory"
    assert [belief.wrong_entity for belief in beliefs(evaluation.run)["traj-0"].listed] == ["Birch Bay Inn", None]


def test_causes_list_wrong_items_in_order_and_then_omissions():
    result = result_of(
        benchmark_of(), "hotel", "Café Río Lodge; Birch Bay Inn; Fig Tree Kitchen; The Mirage; the first one"
    )
    assert [(cause.kind, cited(result, cause)) for cause in result.causes] == [
        ("superseded", ["7", "10"]),
        ("other_partition", ["5"]),
        ("other_slot", ["8", "9"]),
        ("not_in_trajectory", []),
        ("unresolved_reference", []),
        ("omitted", ["1"]),
    ]
    assert (
        result.causes[0].message
        == "Café Río Lodge was chosen as day-1’s hotel in turn 7, then replaced by Elm Court Hotel in turn 10."
    )


def test_an_entitys_own_value_from_another_day_is_from_another_partition():
    script = [*TRIP, ("travel_agent", "day-2", "INQUIRE", "Elm Court Hotel", "On that day it is $900.")]
    assert result_of(benchmark_of(trajectory_files(script=script)), "price", "900").causes[0].kind == "other_partition"
    script[-1] = (*script[-1][:4], "It is rated 3.9.")
    assert result_of(benchmark_of(trajectory_files(script=script)), "price", "3.9").causes[0].kind == "unexplained"


def test_gold_that_no_turn_states_is_not_blamed_on_retrieval():
    asked = [(*ASKED[0][:3], "Phantom Palace", [1, 10])]
    result = result_of(benchmark_of(trajectory_files(asked=asked)), "hotel", "Elm Court Hotel", turn_ids=ids(1, 10))
    assert result.stage.name == "unknown"
    assert "Check the gold" in result.causes[0].message


def planted(trajectory):
    """Wrong answers of a known kind, made from the generator's questions and labels and not from our rules."""
    gold = {question.id: question.gold for question in trajectory.questions}
    for name, final in gold.items():
        day, _, rest = name.partition("-")
        if rest.endswith("-final"):
            chosen, raised = (
                set(gold.get(name.replace("final", other), "").split(", ")) - {""} for other in ("ever", "raised")
            )
            here = {
                entity
                for turn in trajectory.turns
                if turn.partitions == (f"day-{day[3:]}",)
                for entity in turn.entities
            }
            yield from ((name, wrong, "superseded") for wrong in chosen - {final})
            yield from ((name, wrong, "not_decided") for wrong in raised - chosen if chosen)
            yield from ((name, wrong, "other_partition") for wrong in sorted(trajectory.entities.keys() - here)[:1])
            if "hotel" in name and f"{day}-lunch-final" in gold:
                yield name, gold[f"{day}-lunch-final"], "other_slot"
        elif day == "price":
            yield from (
                (name, gold[other], "other_entity")
                for other in gold
                if other.startswith("price") and gold[other] != final
            )
        elif rest == "evidence-defend":
            own, defended = (
                set(json.loads(gold[f"{day}-evidence-{end}"])[0].split("; ")) for end in ("either", "defend")
            )
            touched = {entity for turn in trajectory.turns if turn.role.startswith(day) for entity in turn.entities}
            yield from ((name, wrong, "other_action") for wrong in own - defended)
            yield from ((name, wrong, "other_side") for wrong in trajectory.entities.keys() - touched if "(" in wrong)


@pytest.mark.parametrize("seed", [1, 2])
def test_planted_errors_are_named(seed):
    benchmark = benchmark_of(dict(benchmark_files(seed=seed)))
    cases = [(name, *case) for name, trajectory in benchmark.trajectories.items() for case in planted(trajectory)]
    assert len({kind for *_, kind in cases}) >= 6
    assert [result_of(benchmark, question, wrong, name).causes[0].kind for name, question, wrong, _ in cases] == [
        kind for *_, kind in cases
    ]


@pytest.mark.parametrize(
    ("question", "answer", "kind", "turn"),
    [
        ("Q2-DIN-BREAKFAST-Day2", "The 1st restaurant I raised before", "unresolved_reference", None),
        ("Q2-ACC-Day1", "Daphne Laurel Hotel", "not_decided", "4"),
        ("Q2-DIN-DINNER-Day1", "Ismene Courtyard Dining", "other_slot", "18"),
        ("Q2-DIN-BREAKFAST-Day1", "Gaia Earthly Table", "other_partition", "82"),
        ("Q3-P-Hyperion Horizon Dining", "$33.94", "other_entity", "36"),
        ("ba34ed63-0348-4e3b-a168-f0b9e586d7dd", "USCIS (2019)", "other_action", "28"),
        ("af0bddfe-1079-4474-803a-4fac6d999d9c", "Siepr (n.d.)", "other_side", "40"),
        ("Q4-Day1-attraction", "The Bellagio", "not_in_trajectory", None),
    ],
)
def test_each_kind_on_the_real_samples(real, question, answer, kind, turn):
    result = result_of(real, question, answer)
    assert (result.causes[0].kind, next(iter(cited(result, result.causes[0])), None)) == (kind, turn)


@pytest.mark.parametrize(
    ("run", "question", "stage", "kind"),
    [
        ("stitch-traj-9", "type_1-ACC-Day1", "memory", "unexplained"),
        ("stitch-traj-9", "type_2-P-Hyperion Sunspire", "retrieval", "other_entity"),
        ("stitch-traj-9", "type_1-ALL-LUNCH-Day2", "unknown", "unexplained"),
        ("stitch-traj-9", "type_2-P-Charis Grace Hotel", "memory", "other_entity"),
        ("stitch-traj-9", "type_2-P-Erato Lyric House", "memory", "abstained"),
        ("stitch-traj-8", "53d2e61e-48a1-4387-9a7a-c7584ac69d72", "unknown", "grader_disagrees"),
        ("samples/bm25_flan_t5.jsonl", "Q3-R-Hyperion Horizon Dining", "retrieval", "other_entity"),
        ("samples/minilm_flan_t5.jsonl", "Q3-P-Asclepius Medicine Banquet", "reader", "not_in_trajectory"),
    ],
)
def test_each_stage_in_the_real_runs(samples, real, run, question, stage, kind):
    result = next(result for result in graded_path(samples / "runs" / run, real).results if result.key.id == question)
    assert (result.stage.name, result.causes[0].kind) == (stage, kind)


def test_what_the_real_stitch_run_believed_and_where_it_lost(samples):
    evaluation = graded_path(samples / "runs/stitch-traj-9")
    noted = {
        belief.position + 1: belief
        for belief in beliefs(evaluation.run)["traj-9"].listed
        if belief.position is not None
    }
    assert (len(noted), noted[194].wrong_entity, noted[194].true_entities) == (
        187,
        "Daphne Laurel Hotel",
        ("Charis Grace Hotel",),
    )
    findings = findings_of(evaluation)
    assert [fix.filters for fix in findings.fixes] == [
        {"pattern": "wrong_note"},
        {"pattern": "not_retrieved"},
        {"slot": "hotel"},
    ]
    assert findings.fixes[2].cost == pytest.approx(findings.losses["slot"][0].lost) == pytest.approx(0.1738, abs=1e-4)
    assert (findings.losses["wrong"][0].value, findings.losses["wrong"][0].failures) == ("Daphne Laurel Hotel", 5)
    assert findings.losses["wrong"][0].lost == pytest.approx(0.0857, abs=1e-4)
    assert sum(loss.lost for loss in findings_of(evaluation).losses["stage"]) == pytest.approx(
        1 - evaluation.summary.f1
    )


def test_the_gold_check_finds_exactly_the_travel_samples_type_2_questions(real):
    doubted = [e for t in real.trajectories.values() for e in evidence_by_question(t).values() if e.uncited]
    assert [evidence.question.type for evidence in doubted] == ["type_2"] * 15
    assert all(next(iter(evidence.uncited.values()))[0] == evidence.cited[0] + 1 for evidence in doubted)


def test_a_faulty_note_that_the_reader_never_got_is_not_the_source_of_the_wrong_item(samples):
    results = graded_path(samples / "runs/stitch-traj-9").results
    result = next(result for result in results if result.key.id == "type_1-ACC-Day1")
    labels, stage = result.trajectory.labels, result.stage
    assert [(labels[proof.turn], proof.given) for proof in stage.proofs] == [("194", False)]
    assert [labels[turn] for turn in stage.sources] == ["10", "11", "12"]
    assert (
        "not retrieved for this question; the reader saw Daphne Laurel Hotel in the notes on turns 10" in stage.message
    )
    assert all(set(each.stage.sources) <= set(each.reached) for each in results if each.failed)


@pytest.mark.parametrize(
    ("stored", "reason"),
    [
        ({}, "never_stored"),
        ({1: "A hotel was raised", 10: "Chose that one"}, "detail_lost"),
        ({1: "Elm Court Hotel was raised", 10: "Chose Elm Court Hotel"}, "not_retrieved"),
    ],
)
def test_the_store_tells_where_a_gold_item_went(stored, reason):
    store = [{"turn_id": ids(turn)[0], "text": text} for turn, text in {5: "Birch Bay Inn", **stored}.items()]
    answers = [{"id": "hotel", "prediction": "Birch Bay Inn", "memory_snippets": ["Birch Bay Inn"]}]
    files = {"run/answers.jsonl": jsonl(answers), "run/store.jsonl": jsonl(store)}
    stage = graded(files, benchmark_of()).results[0].stage
    assert (stage.reason, stage.sources, stage.proofs[0].turn) == (reason, (4,), 0)


def test_nothing_is_built_on_a_slot_that_the_gold_disputes():
    def kind(gold):
        asked = [(*ASKED[0][:3], gold, [1, 10])]
        return result_of(benchmark_of(trajectory_files(asked=asked)), "hotel", "Fig Tree Kitchen").causes[0].kind

    assert (kind("Elm Court Hotel"), kind("Café Río Lodge")) == ("other_slot", "unexplained")


@pytest.mark.parametrize(
    ("question_id", "kind"),
    [
        ("Q2-ALL-LUNCH-Day1", "repeats_question"),
        ("Q2-ALL-ATTRACTION-Day1", "repeats_question"),
        ("Q4-Day2-breakfast", "copied_text"),
    ],
)
def test_a_weak_reader_repeats_the_question_or_copies_its_context(samples, real, question_id, kind):
    results = graded_path(samples / "runs/samples/bm25_flan_t5.jsonl", real).results
    assert next(each for each in results if each.key.id == question_id).causes[0].kind == kind
