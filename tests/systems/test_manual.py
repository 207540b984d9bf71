import shlex
from pathlib import Path

import camebench_core.systems
from tests.support.builders import ids
from tests.support.servers import memory_server
from tests.test_docs import blocks

FUNCTION, CLASS, HTTP, NOTEBOOK, MEM0 = blocks("systems.md", "python")


def test_the_examples_of_running_a_system_work(camebench, folder, reader):
    (folder / "memory.py").write_text(FUNCTION + CLASS)
    (folder / "prompt.txt").write_text(*blocks("systems.md", "text"))
    lines = "".join([*blocks("systems.md", "sh"), *blocks("systems.md", "console")]).splitlines()
    results = [camebench(*shlex.split(line)[1:]) for line in lines if line.startswith("camebench")]
    assert [result.stderr for result in results[:-1] if "warning" in result.stderr] == []
    assert "Perfect retrieval would" in results[-1].stdout
    camebench("answer", "sweep/k=5.jsonl", "--data=demo/benchmark", "--out=own", "--reader=m", "--prompt=prompt.txt")
    exec(CLASS + NOTEBOOK, cell := {})
    assert "20 predictions" in repr(cell["run"])


def test_the_system_behind_http_works(run):
    with memory_server() as server:
        rows = run(HTTP.replace("Remote", "system"), "--set", f"url={server.url}", "--set", "k=2", "--workers=2").rows
    assert (rows[0]["turn_ids"], rows[4]["turn_ids"]) == (ids(1, 2), ids(1, 2, prefix="trip-b"))


def test_the_mem0_example_is_the_built_in_adapter():
    assert Path(camebench_core.systems.__file__).with_name("mem0_adapter.py").read_text().endswith(MEM0)
