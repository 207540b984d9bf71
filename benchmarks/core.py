"""One measurement of the core in a process of its own, so that no cache is warm and its peak memory is its own.

Usage: python -m benchmarks.core floor|open|grade DATA [RUN]
"""

import base64
import hashlib
import json
import resource
import sys
import time
from pathlib import Path

import msgspec
import psutil

from camebench_core.files.sources import from_paths
from camebench_core.formats.codec import xor
from camebench_core.formats.loading import open_paths
from camebench_core.grading.offline import FUZZY
from camebench_core.results.evaluation import Evaluation
from camebench_core.runs.join import join
from camebench_core.runs.reading import read_run


def floor(folder: Path) -> None:
    """The least that any reader must do: Base64, XOR, SHA-256 and untyped decoding."""
    for entry in json.loads((folder / "metadata.json").read_text())["files"]:
        data = xor(base64.b64decode((folder / entry["blob"]).read_bytes()), entry["canary"])
        hashlib.sha256(data).hexdigest()
        msgspec.json.Decoder().decode_lines(data)


def peak_bytes() -> int:
    if sys.platform == "linux":
        # There, ru_maxrss starts at the parent's peak.
        return int(Path("/proc/self/status").read_text().partition("VmHWM:")[2].split()[0]) * 1024
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)


def main(work: str, data: str, run: str = "") -> None:
    before = psutil.Process().memory_info().rss
    start = time.perf_counter()
    if work == "floor":
        floor(Path(data))
    else:
        benchmark = open_paths([data])
    if work == "grade":
        start = time.perf_counter()
        for result in Evaluation(join(read_run(from_paths([run]), {}), benchmark), FUZZY).results:
            _ = result.stage, result.causes, result.gold_seen, result.answer_turn_recall
    seconds = time.perf_counter() - start
    print(json.dumps({"seconds": seconds, "megabytes": (peak_bytes() - before) / 1e6}))


if __name__ == "__main__":
    main(*sys.argv[1:])
