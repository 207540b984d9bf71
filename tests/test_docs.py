"""The manual's examples run, and it names all that the product offers."""

import json
import re
import shlex
from pathlib import Path
from typing import get_args

import pytest

import camebench_core
from camebench_core.cli import main
from camebench_core.diagnosis.outcome import KINDS, StageName
from camebench_core.formats.table.roles import ROLES
from camebench_core.grading.grades import Status
from camebench_core.retrieval.measures import MEASURES
from camebench_core.retrieval.misses import MISSED, RETRIEVED
from camebench_core.retrieval.trials import TRIALS
from camebench_core.runs.notes import notes_in
from tests.support.builders import graded
from tests.support.servers import judge_server

PROJECT = Path(__file__).parents[1]
PAGES = {path.name: path for path in (PROJECT / "README.md", *(PROJECT / "docs").glob("*.md"))}


def text(page):
    return PAGES[page].read_text(encoding="utf-8")


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", text(page), re.S | re.M)


def unnamed(page, names):
    return [name for name in names if not re.search(rf"`{re.escape(name)}[` (]", text(page))]


@pytest.mark.parametrize("page", ["README.md", "walkthrough.md", "reference.md", "paper.md", "retrieval.md"])
def test_the_shell_and_python_examples_run(page, camebench, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    commands = [shlex.split(line, comments=True) for block in blocks(page, "sh") for line in block.splitlines()]
    assert {command[0] for command in commands} == {"camebench"}
    assert all(camebench(*command[1:]) for command in commands)
    for code in blocks(page, "python"):
        exec(code, {})


def test_the_judges_example_runs(camebench, demo_folder, monkeypatch):
    arguments = shlex.split(blocks("scoring.md", "console")[1].splitlines()[-1].replace("demo/", f"{demo_folder}/"))[1:]
    with judge_server() as server:
        monkeypatch.setenv("OPENAI_BASE_URL", server.url)
        assert "LLM judge llama3.1" in camebench(*arguments).stdout


def test_the_json_examples_load(demo):
    assert graded([json.loads(blocks("README.md", "json")[0])], demo).summary.graded == 1
    assert notes_in(blocks("formats.md", "json")[0])[0].entity == "Heron Bridge Inn"


def test_every_command_and_option_is_in_its_row():
    commands = {name: main.get_command(None, name) for name in main.list_commands(None)}
    groups = {name: getattr(command, "commands", {"": command}) for name, command in commands.items()}
    for name, command in ((f"{top} {name}".strip(), each) for top in groups for name, each in groups[top].items()):
        row = next(line for line in text("reference.md").splitlines() if re.match(rf"\| `{name}[` ].*\|.*\|.*\|", line))
        options = {
            option.replace("_", "-") for each in command.params for option in each.opts if option.startswith("--")
        }
        assert set(re.findall(r"--[\w-]+", row.split("|")[2])) == options, name


def test_every_json_key_is_documented(camebench, demo_folder):
    runs, data = sorted((demo_folder / "runs").glob("*.jsonl")), ("--data", demo_folder / "benchmark", "--json")
    inspected, scored, compared = (
        camebench("inspect", *data),
        camebench("score", runs[0], *data),
        camebench("compare", *runs, *data),
    )
    failure = next(row for row in scored["questions"] if row["causes"])
    objects = [
        inspected,
        inspected["trajectories"][0],
        scored,
        scored["summary"],
        failure,
        failure["causes"][0],
        compared,
        table := camebench("table", *runs, *data),
        table["rows"][0],
    ]
    assert unnamed("reference.md", [key for record in objects for key in record]) == []


def test_every_public_name_role_status_stage_and_kind_is_documented():
    assert unnamed("reference.md", camebench_core.__all__) == []
    assert (
        unnamed("formats.md", [*ROLES, *(name for names in ROLES.values() for name in names if name != "question.id")])
        == []
    )
    assert unnamed("scoring.md", get_args(Status)) == []
    assert unnamed("retrieval.md", [*MEASURES, *MISSED, *RETRIEVED, *(trial.name for trial in TRIALS)]) == []
    assert unnamed("diagnosis.md", [*get_args(StageName), *KINDS]) == []


@pytest.mark.parametrize("page", PAGES)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\(([^)#]+)[^)]*\)", text(page))
    assert [target for target in targets if not (PAGES[page].parent / target).exists()] == []
