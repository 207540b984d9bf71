import shlex
import sys

from tests.support.servers import reader_server
from tests.test_docs import blocks


def test_the_examples_of_running_a_system_work(camebench, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    (tmp_path / "memory.py").write_text(blocks("systems.md", "python")[0])
    lines = "".join([*blocks("systems.md", "sh"), *blocks("systems.md", "console")]).splitlines()
    with reader_server() as server:
        monkeypatch.setenv("OPENAI_BASE_URL", server.url)
        results = [camebench(*shlex.split(line)[1:]) for line in lines if line.startswith("camebench")]
    assert [result.stderr for result in results[:-1] if "warning" in result.stderr] == []
    assert "Perfect retrieval would" in results[-1].stdout
