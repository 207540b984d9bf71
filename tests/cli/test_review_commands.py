import json

import pytest
from click.testing import CliRunner

from camebench_core.cli import main
from camebench_core.reviews.facets import select
from camebench_core.reviews.review import Review, reviewed_figures
from camebench_core.services.benchmark_catalog import BenchmarkCatalog
from camebench_core.services.run_catalog import RunCatalog
from camebench_core.services.workspace import Workspace
from tests.release.test_released_links import restore
from tests.support.builders import benchmark_of, graded, jsonl
from tests.support.reviewing import key_of, review, reviews_of, said_of

ROWS = [{"id": "hotel", "prediction": "Birch Bay Inn"}, {"id": "price", "prediction": "1250"}]


def reviews(home, *arguments):
    return CliRunner().invoke(main, ["reviews", *map(str, arguments)], env={"CAMEBENCH_HOME": str(home)})


def exported(home, out):
    assert reviews(home, "export", "--out", out).exit_code == 0
    return out


@pytest.fixture
def theirs(tmp_path):
    evaluation = graded(ROWS, benchmark_of())
    review(evaluation, "hotel", home=tmp_path / "ada", score=1.0, note="Fair – enough", tags=("lenient",))
    review(evaluation, "price", home=tmp_path / "ada", gold_looks_wrong=True)
    return exported(tmp_path / "ada", tmp_path / "ada.jsonl")


def test_the_file_holds_the_reviewers_words_and_no_benchmark_text(theirs, tmp_path):
    alone = graded([{"question": "Who keeps the bees?", "gold": "Imogen", "prediction": "Quentin"}])
    review(alone, alone.results[0].key.id, "b", home=tmp_path / "ada", score=0.0)
    text = exported(tmp_path / "ada", theirs).read_text(encoding="utf-8")
    assert "Fair – enough" in text
    assert not [word for word in ("Birch", "Elm", "chosen", "1,250", "bees", "Imogen", "Quentin") if word in text]


def test_importing_twice_or_ones_own_file_changes_nothing(theirs, home, tmp_path):
    assert reviews(home, "import", theirs).output == "Imported 2 reviews.\n"
    for workspace in (home, tmp_path / "ada"):
        before = (workspace / "workspace.sqlite").read_bytes()
        assert reviews(workspace, "import", theirs).output == "Imported 0 reviews; 2 already here.\n"
        assert (workspace / "workspace.sqlite").read_bytes() == before


def test_reviews_wait_for_their_run_and_are_exported_again_meanwhile(theirs, home, tmp_path):
    reviews(home, "import", theirs)
    assert exported(home, tmp_path / "again.jsonl").read_bytes() == theirs.read_bytes()
    evaluation = graded({"renamed.jsonl": jsonl(ROWS)}, benchmark_of())
    assert said_of(evaluation, "hotel", "b").counted == Review(1.0, note="Fair – enough", tags=("lenient",))
    assert reviews_of(evaluation, "b").doubted == {key_of(evaluation, "price")}


def test_reviewers_who_differ_are_both_kept_and_the_users_own_score_counts(theirs, home):
    evaluation = graded(ROWS, benchmark_of())
    review(evaluation, "hotel", score=0.0)
    reviews(home, "import", theirs)
    both = reviews_of(evaluation)
    assert [saved.review.score for saved, _ in said_of(evaluation, "hotel").remarks] == [0, 1]
    assert [each.key.id for each in select(evaluation, {"review": ["reviewers differ"]}, reviews=both)] == ["hotel"]
    assert reviewed_figures(evaluation, both).f1 == 0.5


def test_a_reviewers_later_word_counts_whichever_file_comes_first(theirs, home, tmp_path):
    evaluation = graded(ROWS, benchmark_of())
    review(evaluation, "hotel", home=tmp_path / "ada", score=0.5)
    review(evaluation, "price", home=tmp_path / "ada", gold_looks_wrong=False)
    for file in (exported(tmp_path / "ada", tmp_path / "later.jsonl"), theirs):
        reviews(home, "import", file)
    assert (said_of(evaluation, "hotel").counted.score, reviews_of(evaluation).doubted) == (0.5, set())


@pytest.mark.parametrize(
    "saved_as", [lambda text: text.encode("utf-16"), lambda text: (text * 2).replace("\n", "\r\n").encode("utf-8-sig")]
)
def test_a_file_that_was_saved_again_or_joined_to_another_imports_alike(theirs, home, saved_as):
    theirs.write_bytes(saved_as(theirs.read_text(encoding="utf-8")))
    assert (reviews(home, "import", theirs).exit_code, len(Workspace().reviews.current())) == (0, 2)


@pytest.mark.parametrize(
    ("spoil", "said"),
    [
        (lambda good: jsonl(ROWS), "is not a file of exported reviews"),
        (lambda good: b"", "ada.jsonl"),
        (lambda good: b"%PDF-1.7\n", "ada.jsonl"),
        (lambda good: good[:-40], "line 3: is damaged"),
        (lambda good: good + jsonl(ROWS), "line 4: is not a review"),
        (lambda good: good.replace(b'"score":1.0', b'"score":7'), "review.score"),
        (lambda good: good.replace(b'reviews":1', b'reviews":2'), "newer version"),
        (lambda good: good.replace(b'reviews":1', b'reviews":"one"'), "its version is 'one'"),
    ],
)
def test_a_file_of_another_kind_is_refused_and_nothing_changes(theirs, home, spoil, said):
    theirs.write_bytes(spoil(theirs.read_bytes()))
    refusal = reviews(home, "import", theirs)
    assert (refusal.exit_code, said in refusal.output, home.exists()) == (1, True, False), refusal.output


def test_a_version_that_became_text_is_still_that_version(theirs, home):
    theirs.write_bytes(theirs.read_bytes().replace(b'reviews":1', b'reviews":"1"'))
    assert "Imported" in reviews(home, "import", theirs).output


def test_reviews_of_the_first_release_travel_before_their_runs_were_opened(home, tmp_path):
    restore(home)
    file = exported(home, tmp_path / "old.jsonl")
    assert sum(bool(json.loads(line).get("review", {}).get("note")) for line in file.read_bytes().splitlines()) == 18
    reviews(tmp_path / "other", "import", file)
    benchmark, catalog = BenchmarkCatalog(Workspace()).get("0f683ee6a254"), RunCatalog(Workspace())
    run = catalog.get(catalog.listed("0f683ee6a254")["74b043d21ca5"], benchmark)
    arrived = Workspace(tmp_path / "other").reviews.of(run, "74b043d21ca5")
    assert sorted(key.id for key, said in arrived.questions.items() if said.others) == ["hotel", "hotels", "price"]


def test_an_export_overwrites_nothing_that_would_be_lost(theirs, home, tmp_path):
    (run := tmp_path / "run.jsonl").write_bytes(jsonl(ROWS))
    for file, said in ((run, "is not a file of exported reviews"), (theirs, "2 reviews that this workspace lacks")):
        before, refusal = file.read_bytes(), reviews(home, "export", "--out", file)
        assert (refusal.exit_code, said in refusal.output, file.read_bytes()) == (1, True, before)
    reviews(home, "import", theirs)
    exported(home, theirs)


@pytest.mark.parametrize("scores", [[0.5], [1.0, 0.5]])
def test_an_undone_review_is_undone_for_others_and_never_comes_back(home, tmp_path, scores):
    evaluation, other = graded(ROWS, benchmark_of()), tmp_path / "other"
    for score in scores:
        review(evaluation, "hotel", score=score)
    older = exported(home, tmp_path / "older.jsonl")
    Workspace().reviews.undo(evaluation.run, "a", key_of(evaluation, "hotel"))
    newer = exported(home, tmp_path / "newer.jsonl")
    for workspace in (home, other):
        for file in (older, newer):
            reviews(workspace, "import", file)
        said = said_of(evaluation, "hotel", home=workspace)
        assert [saved.review.score for saved, _ in said.remarks] == scores[:-1]
    review(evaluation, "hotel", score=0.0)
    assert len(exported(home, newer).read_bytes().splitlines()) == 2


def test_imported_reviews_can_be_removed_and_ones_own_stay(theirs, home, tmp_path):
    review(graded(ROWS, benchmark_of()), "hotel", score=0.0)
    Workspace(tmp_path / "ada").reviewers.rename("Ada")
    reviews(home, "import", exported(tmp_path / "ada", theirs))
    refusal = reviews(home, "remove", "Grace")
    assert (refusal.exit_code, "Ada (" in refusal.output) == (1, True)
    assert reviews(home, "remove", "Ada").output == "Removed 2 reviews by Ada.\n"
    assert [saved.review for saved in Workspace().reviews.current()] == [Review(0.0)]
    assert reviews(home, "import", theirs).output == "Imported 2 reviews.\n"


@pytest.mark.parametrize("has_own", [False, True])
def test_claimed_reviews_are_ones_own_from_then_on(theirs, home, tmp_path, has_own):
    evaluation, ada = graded(ROWS, benchmark_of()), tmp_path / "ada"
    if has_own:
        review(evaluation, "hotel", note="Here too")
    reviews(home, "import", theirs)
    assert reviews(home, "claim", Workspace(ada).reviews.own_reviewer()[0]).exit_code == 0
    said = said_of(evaluation, "hotel")
    note = "Here too\n" * has_own + "Fair – enough"
    assert (said.mine, said.others) == (Review(1.0, note=note, tags=("lenient",)), ())
    assert (Workspace().reviews.own_reviewer() == Workspace(ada).reviews.own_reviewer()) != has_own

    review(evaluation, "hotel", score=0.5)
    review(evaluation, "price", home=ada, note="Later")
    assert reviews(home, "import", exported(ada, theirs)).output == "Imported 1 review; 1 already here.\n"
    assert (said_of(evaluation, "hotel").mine.score, said_of(evaluation, "price").mine.note) == (0.5, "Later")
    assert len(exported(home, theirs).read_bytes().splitlines()) == 3
    assert Workspace().reviewers.imported() == []
