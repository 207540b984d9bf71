"""Data that is used, moved and removed, and uploaded runs on their way in."""

import hashlib
import json
import resource
import signal

import pytest

from camebench_core.problems import InputError
from camebench_core.runs.ambiguity import Ambiguous
from camebench_core.runs.discovery import Grouping
from camebench_core.services.benchmark_catalog import BenchmarkCatalog, OtherData
from camebench_core.services.run_catalog import RunCatalog
from camebench_core.services.upload import uploaded_runs
from camebench_core.services.workspace import Workspace
from camebench_core.workspace.runs import RunInfo
from tests.support.builders import ids, jsonl, trajectory_files, write
from tests.support.packing import zipped
from tests.support.reviewing import review, said_of

ROW = {"trajectory": "traj-0", "question_id": "hotel", "prediction": "Elm Court Hotel"}
UPLOADS = [("mine.jsonl", jsonl([ROW]))]


def data():
    """As after a restart."""
    return BenchmarkCatalog(Workspace())


def arriving(uploads, data_id, fields=None):
    return uploaded_runs(uploads, fields or {}, Grouping.BY_CONTENT, data().get(data_id))[0]


def keep(uploads, data_id):
    return [each.keep(RunCatalog(Workspace()), each.found.name) for each in arriving(uploads, data_id)]


def shown(run_id, data_id):
    runs = RunCatalog(Workspace())
    return runs.get(runs.listed(data_id)[run_id], data().get(data_id))


@pytest.fixture
def trip(tmp_path):
    return data().add_path(str(write(tmp_path / "trip", trajectory_files())))


def test_what_was_used_last_opens_after_a_restart(trip, home, tmp_path):
    assert data().default_id() == trip
    data().last_used.note(trip, "a-run")
    data().last_used.note("demo")
    assert data().default_id() == "demo"
    data().last_used.note(trip)
    assert (data().default_id(), data().last_used.choice(trip), data().last_used.choice("demo")) == (trip, "a-run", "")
    other = BenchmarkCatalog(Workspace(), [str(write(tmp_path / "other", trajectory_files(prefix="b")))])
    assert other.default_id() != trip
    data().forget(trip)
    assert data().default_id() == "demo"
    (home / "last-used.json").write_text('{"cut')
    assert data().default_id() == "demo"


def test_moved_data_is_pointed_to_its_new_place_and_keeps_its_runs(trip, tmp_path):
    (run,) = keep(UPLOADS, trip)
    moved = (tmp_path / "trip").rename(tmp_path / "moved")
    with pytest.raises(InputError, match="trip is no longer there"):
        data().get(trip)
    assert data().relocate(trip, str(moved)) == trip
    assert shown(run, trip).trajectories["traj-0"].turns


def test_changed_data_takes_over_the_runs_only_when_told_to(trip, tmp_path):
    (run,) = keep(UPLOADS, trip)
    changed = str(write(tmp_path / "newer", trajectory_files(prefix="trip-b")))
    with pytest.raises(OtherData):
        data().relocate(trip, changed)
    assert data().path_of(trip) == str(tmp_path / "trip")
    newer = data().relocate(trip, changed, even_if_changed=True)
    assert list(data().names()) == [newer, "demo"]
    assert shown(run, newer).trajectories["traj-0"].turn_ids[0] == "trip-b-turn-1"


def test_the_runs_of_removed_data_stay_and_find_it_again(trip, tmp_path):
    (run,) = keep(UPLOADS, trip)
    assert data().runs_of(trip) == ["mine"]
    data().forget(trip)
    assert trip not in data().names()
    assert data().add_path(str(tmp_path / "trip")) == trip
    assert len(shown(run, trip).predictions) == 1


def test_a_plain_run_uploaded_while_the_demo_is_open_waits_and_joins_its_data(trip):
    (upload,) = arriving(UPLOADS, "demo")
    assert (upload.run, upload.waits_for) == (None, "the data that holds traj-0, such as CAME-Bench")
    (run,) = keep(UPLOADS, "demo")
    with pytest.raises(InputError, match="waits for the data that holds traj-0"):
        shown(run, "demo")
    assert shown(run, trip).predictions["traj-0", "hotel"].answer == "Elm Court Hotel"
    assert not any(each.can_be_kept for each in arriving([("log.csv", b"step,loss\n1,0.5\n2,0.4\n")], "demo"))


def test_keeping_the_same_files_again_says_what_changes(trip, tmp_path):
    other = data().add_path(str(write(tmp_path / "other", trajectory_files(prefix="trip-b"))))

    def said_and_tied(data_id):
        (earlier,), (upload,) = Workspace().runs.listed(), arriving(UPLOADS, data_id)
        keep(UPLOADS, data_id)
        return upload.change_to(earlier).partition("Keeping them again ")[2], Workspace().runs.listed()[0].benchmark_id

    keep(UPLOADS, trip)
    assert said_and_tied(trip) == ("changes only the name.", trip)
    assert said_and_tied(other) == ("moves that run to other, whose questions it is then graded on.", other)
    assert said_and_tied("demo") == ("here unties that run from its data.", None)
    assert said_and_tied(trip) == ("ties that run to trip.", trip)


def released_id(uploads, fields):
    files = sorted(f"{name} {hashlib.sha256(content).hexdigest()}" for name, content in uploads)
    return hashlib.sha256("\0".join([*files, json.dumps(fields, sort_keys=True)]).encode()).hexdigest()[:12]


FOUND = ("found.jsonl", jsonl([{"trajectory": "traj-0", "question_id": "hotel", "turn_ids": ids(1)}]))
LARGE_BINARY = ("index.faiss", bytes(2**23))


@pytest.mark.parametrize(
    ("uploads", "fields"),
    [
        (UPLOADS, {}),
        ([*UPLOADS, FOUND, (".DS_Store", b"\0"), ("log.txt", b"done")], {}),
        ([*UPLOADS, LARGE_BINARY], {}),
        ([("all.zip", zipped(dict([*UPLOADS, FOUND])))], {}),
        ([("odd.csv", b"key,said\nhotel,A\n")], {"question_id": "key", "prediction": "said"}),
    ],
    ids=["one file", "a folder", "a large binary", "a zip", "mapped"],
)
def test_uploads_get_the_id_that_the_first_release_gave_them(trip, uploads, fields):
    (upload,) = arriving(uploads, trip, fields)
    assert upload.id == upload.keep(RunCatalog(Workspace()), "mine") == released_id(uploads, fields)
    assert sum(len(content) for _, content in Workspace().runs.files(upload.id)) < 2**13
    assert shown(upload.id, trip).predictions


def test_each_of_several_runs_is_kept_with_its_own_file_mapping_and_settings(trip):
    both = ("b_k5.jsonl", jsonl([{**ROW, "draft": "Birch Bay Inn"}]))
    first, second = arriving([*UPLOADS, both], trip, {"b_k5.jsonl:prediction": "draft"})
    kept = [each.keep(RunCatalog(Workspace()), each.found.name) for each in (first, second)]
    assert kept[0] == released_id(UPLOADS, {})
    assert [shown(run, trip).predictions["traj-0", "hotel"].answer for run in kept] == [
        ROW["prediction"],
        "Birch Bay Inn",
    ]
    assert Workspace().runs.settings()[kept[1]] == {"system": "b", "k": 5}


def test_a_full_disk_during_an_upload_is_reported_as_that_and_loses_nothing(trip, home):
    (run,) = keep(UPLOADS, trip)
    padding = ("log.txt", b"a line\n" * 2**17)
    limits, handler = resource.getrlimit(resource.RLIMIT_FSIZE), signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
    resource.setrlimit(resource.RLIMIT_FSIZE, ((home / "workspace.sqlite").stat().st_size + 2**14, limits[1]))
    try:
        with pytest.raises(InputError, match="the disk is full") as of_run:
            keep([*UPLOADS, padding], trip)
        with pytest.raises(InputError, match="the disk is full"):
            data().add_uploads([*trajectory_files(prefix="b").items(), padding])
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
        signal.signal(signal.SIGXFSZ, handler)
    assert "Restore" not in str(of_run.value)
    assert ([info.id for info in Workspace().runs.listed()], list(data().names())) == ([run], [trip, "demo"])


def test_a_kept_run_whose_reading_is_in_doubt_asks_and_keeps_its_id(trip):
    uploads = [("mine.jsonl", jsonl([ROW | {"judge_a": True, "judge_b": False}]))]
    Workspace().runs.keep(info := RunInfo("earlier", "mine", kept=True), uploads)
    with pytest.raises(Ambiguous) as asked:
        shown(info.id, trip)
    assert RunCatalog(Workspace()).default_id(data().get(trip)) == info.id
    RunCatalog(Workspace()).choose_reading(info, asked.value.options[1].fields)
    assert shown(info.id, trip).predictions["traj-0", "hotel"].recorded.f1 == 0


def test_replacing_a_namesake_keeps_the_reviews_of_unchanged_answers(trip):
    (old,) = arriving([("mine_seed1.jsonl", jsonl([ROW]))], trip)
    (new,) = arriving([("mine-seed=1.jsonl", jsonl([ROW, ROW | {"question_id": "price"}]))], trip)
    catalog = RunCatalog(Workspace())
    review(old.evaluation, "hotel", old.keep(catalog, "older"), note="Checked")
    namesake = new.namesake_among(list(catalog.listed(trip).values()), catalog.given_settings(), "newer")
    new.keep(catalog, "newer")
    catalog.delete(namesake.id)
    assert (list(catalog.listed(trip)), said_of(new.evaluation, "hotel", new.id).own.review.note) == (
        [new.id],
        "Checked",
    )
