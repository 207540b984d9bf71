import base64
import hashlib
import json
import shutil

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from camebench_core.files.sources import SourceFile
from camebench_core.formats import codec
from tests.support.builders import trajectory_files, write


@given(st.binary(max_size=200), st.text(min_size=1))
@example(bytes(range(251)) * 2200, "longer than one block")
def test_xor_repeats_the_canarys_overview(data, canary):
    key = hashlib.sha256(canary.encode()).digest()
    assert codec.xor(data, canary) == bytes(byte ^ key[index % 32] for index, byte in enumerate(data))


@given(
    st.dictionaries(
        st.from_regex(r"[a-zé]{1,5}(/[a-z]{1,5})?", fullmatch=True), st.binary(max_size=300), min_size=1, max_size=4
    )
)
def test_decoding_undoes_encoding(plain):
    files = [SourceFile.of(*file) for file in codec.encoded_files(plain.items())]
    assert {file.name: file.load() for file in codec.decoded_files(files[-1], files)} == plain


@pytest.fixture
def encoded(tmp_path, camebench):
    write(tmp_path / "raw", {**trajectory_files(), ".hidden": b"secret"})
    camebench("encode", "--raw_dir", tmp_path / "raw", "--out_dir", tmp_path / "encoded")
    return tmp_path / "encoded"


def blob_of(encoded, relpath="traj-0/turns.jsonl"):
    return encoded / "blobs" / f"{hashlib.sha256(relpath.encode()).hexdigest()}.b64"


def test_the_commands_round_trip_without_hidden_files(encoded, tmp_path, camebench):
    blob_of(encoded).write_bytes(b"\n " + blob_of(encoded).read_bytes() + b"\r\n")
    camebench("decode", "--encoded_dir", encoded, "--out_dir", tmp_path / "out")
    written = {
        path.relative_to(tmp_path / "out").as_posix(): path.read_bytes()
        for path in (tmp_path / "out").rglob("*")
        if path.is_file()
    }
    assert written == trajectory_files()


def test_the_folder_of_blobs_opens_its_benchmark(encoded, camebench):
    assert camebench("inspect", "--data", encoded / "blobs").stdout == camebench("inspect", "--data", encoded).stdout


def flipped(text):
    data = base64.b64decode(text)
    return base64.b64encode(data[:50] + bytes([data[50] ^ 1]) + data[51:])


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (flipped, "checksum"),
        (lambda text: text[:400], "300 bytes where the manifest says"),
        (lambda text: text[:401], "not Base64"),
        (lambda text: b"version https://git-lfs.github.com/spec/v1", "Git LFS pointer"),
        (lambda text: b"", "is empty"),
    ],
)
def test_a_damaged_blob_is_named_and_nothing_is_written(encoded, tmp_path, camebench, damage, cause):
    blob_of(encoded).write_bytes(damage(blob_of(encoded).read_bytes()))
    for command in (
        ["decode", "--encoded_dir", encoded, "--out_dir", tmp_path / "new/out"],
        ["inspect", "--data", encoded],
    ):
        message = camebench(*command, status=1).stderr
        assert all(part in message for part in (blob_of(encoded).name, "traj-0/turns.jsonl", cause, "camebench fetch"))
    assert sorted(path.name for path in tmp_path.iterdir()) == ["encoded", "raw"]


def test_no_strict_only_warns(encoded, tmp_path, camebench):
    blob_of(encoded).write_bytes(flipped(blob_of(encoded).read_bytes()))
    assert (
        "checksum" in camebench("decode", "--encoded_dir", encoded, "--out_dir", tmp_path / "out", "--no_strict").stderr
    )
    assert (tmp_path / "out/traj-0/turns.jsonl").exists()


def test_a_missing_blob_or_manifest_is_named(encoded, camebench):
    blob_of(encoded).unlink()
    assert "the blob of traj-0/turns.jsonl is missing" in camebench("inspect", "--data", encoded, status=1).stderr
    (encoded / "metadata.json").unlink()
    assert "metadata.json: the manifest is missing" in camebench("inspect", "--data", encoded, status=1).stderr


@pytest.mark.parametrize("key", ["relpath", "blob"])
def test_a_manifest_path_that_leaves_its_folder_is_refused(encoded, tmp_path, camebench, key):
    manifest = json.loads((encoded / "metadata.json").read_text())
    manifest["files"][1][key] = "../escaped"
    (encoded / "metadata.json").write_text(json.dumps(manifest))
    assert (
        "leaves its folder"
        in camebench("decode", "--encoded_dir", encoded, "--out_dir", tmp_path / "out", status=1).stderr
    )
    assert sorted(path.name for path in tmp_path.iterdir()) == ["encoded", "raw"]


def test_every_form_of_data_opens(encoded, tmp_path, camebench):
    loose = {f"trip_{name.partition('/')[2]}": data for name, data in trajectory_files().items()}
    shutil.copytree(encoded, tmp_path / "hub/encoded_benchmark_codec")
    write(tmp_path / "hub/example_data", loose)
    write(tmp_path / "loose", loose)
    forms = {
        "traj-0": ["encoded", "encoded/metadata.json", "hub", "raw", "raw/traj-0", "raw/traj-0/turns.jsonl"],
        "trip": ["loose", "loose/trip_questions.jsonl"],
    }
    forms["traj-0"] += [shutil.make_archive(tmp_path / name, "zip", tmp_path, name) for name in ("hub", "raw")]
    for name, paths in forms.items():
        for path in paths:
            found = camebench("inspect", "--data", tmp_path / path, "--json")["trajectories"]
            assert [(row["id"], row["turns"], row["questions"]) for row in found] == [(name, 10, 4)], path


def test_the_authors_encoding_decodes_byte_for_byte(samples, tmp_path, camebench):
    camebench("decode", "--encoded_dir", samples / "encoded_benchmark_codec", "--out_dir", tmp_path)
    for trajectory, sample in (("traj-0", "travel/travel_planning"), ("traj-1", "debate/debate")):
        for part in ("turns", "questions"):
            assert (tmp_path / trajectory / f"{part}.jsonl").read_bytes() == (
                samples / f"samples/{sample}_{part}.jsonl"
            ).read_bytes()


def test_an_absurd_size_in_the_manifest_leaves_the_checksum_to_decide():
    files = dict(codec.encoded_files([("a", b"text")]))
    files["metadata.json"] = files["metadata.json"].replace(b'"nbytes": 4', b'"nbytes": "%s"' % (b"9" * 5000))
    sources = [SourceFile.of(*file) for file in files.items()]
    assert [file.load() for file in codec.decoded_files(sources[-1], sources)] == [b"text"]
