"""An index or embeddings beside a run are skipped by their first bytes."""

import gzip
import random
import tracemalloc

import pytest

from camebench_core.files.sources import from_paths, from_uploads, without_binaries
from camebench_core.runs.join import join
from camebench_core.runs.reading import read_run
from tests.support.builders import benchmark_of, jsonl, messages, write
from tests.support.packing import zipped

RUN = jsonl([{"question_id": "price", "prediction": "1250"}])
NOISE = random.Random(0).randbytes(2**13)


@pytest.mark.parametrize(
    "head",
    [b"IxF2" + NOISE, b"\x93NUMPY\1\0v\0", b"\x80\4\x95", b"SQLite format 3\0\x10\0", gzip.compress(NOISE), b""],
    ids=["faiss", "npy", "pickle", "sqlite", "gzip", "zeros"],
)
def test_one_in_a_results_folder_is_neither_loaded_nor_hashed_whole(tmp_path, head):
    write(tmp_path, {"run.jsonl": RUN, "index": head})
    with (tmp_path / "index").open("r+b") as sparse:
        sparse.truncate(5 * 2**30)
    benchmark, files = benchmark_of(), from_paths([tmp_path])
    tracemalloc.start()
    run, hashed = join(read_run(files, {}), benchmark), [file.bytes_to_keep() for file in files]
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert len(run.predictions) == 1
    assert "index: skipped: is a " in messages(run)
    assert hashed[1] == RUN
    assert peak < 2**25


def test_of_an_uploaded_one_only_the_start_is_kept_and_the_run_reads_the_same():
    large_text, archive = b"a b\n" * 2**22, zipped({"a.txt": "a"})
    uploads = [("run.jsonl", RUN), ("index", NOISE * 2**11), ("log.txt", large_text), ("more.zip", archive)]
    kept = without_binaries(uploads)
    assert [len(content) for _, content in kept] == [len(RUN), 4096, len(large_text), len(archive)]
    assert read_run(from_uploads(kept[:2]), {}).problems == read_run(from_uploads(uploads[:2]), {}).problems
