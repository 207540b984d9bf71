"""Small benchmarks and runs, written for the tests."""

import json

from camebench_core.files.sources import SourceFile, from_paths
from camebench_core.formats.loading import read_benchmark
from camebench_core.grading.offline import offline_grader
from camebench_core.results.evaluation import Evaluation
from camebench_core.runs.join import join
from camebench_core.runs.reading import read_run

TRIP = [
    ("user", "day-1", "PROPOSE", "Elm Court Hotel", "We could stay at Elm Court Hotel."),
    ("user", "day-1", "PROPOSE", "Café Río Lodge", "Or we could stay at Café Río Lodge."),
    ("user", "day-1", "INQUIRE", "Elm Court Hotel", "What does the first hotel I raised cost?"),
    ("travel_agent", "day-1", "INQUIRE", "Elm Court Hotel", "It is $1,250.00 a night, and rated 4.5."),
    ("user", "day-2", "PROPOSE", "Birch Bay Inn", "How about staying at Birch Bay Inn?"),
    ("travel_agent", "day-2", "INQUIRE", "Birch Bay Inn", "It is $88.10 a night."),
    ("user", "day-1", "DECIDE", "Café Río Lodge", "I'll take the second hotel I raised."),
    ("user", "day-1", "PROPOSE", "Fig Tree Kitchen", "What about Fig Tree Kitchen for lunch?"),
    ("user", "day-1", "DECIDE", "Fig Tree Kitchen", "Let's book it for lunch."),
    ("user", "day-1", "DECIDE", "Elm Court Hotel", "No, the first hotel I raised after all."),
]
ASKED = [
    ("hotel", 1, "Which hotel was chosen for day 1?", "Elm Court Hotel", [1, 10]),
    ("price", 2, "What is the price of Elm Court Hotel?", "$1,250.00", [3]),
    ("hotels", 3, "Which hotels were discussed for day 1?", "Elm Court Hotel, Café Río Lodge", [1, 2]),
    ("plan", 4, "What is the plan for day 1?", "Stay at Elm Court Hotel; Lunch at Fig Tree Kitchen", [1, 10, 8, 9]),
]


def ids(*numbers, prefix="trip-a"):
    return [f"{prefix}-turn-{number}" for number in numbers]


def turn_rows(script=TRIP, prefix="trip-a"):
    return [
        {
            "id": f"{prefix}-turn-{number}",
            "role": role,
            "content": f"{text} ----TIMESTAMP: 2031-04-12T09:{number % 60:02}",
            "partition": [prefix, *filter(None, [partition])],
            "action": action,
            "action_object": entity,
        }
        for number, (role, partition, action, entity, text) in enumerate(script, 1)
    ]


def question_rows(asked=ASKED, prefix="trip-a", turns=10):
    return [
        {
            "id": name,
            "type": f"type_{kind}",
            "content": text,
            "answer": {"free_form_answer": gold},
            "question_turn_ids": ids(*range(1, turns + 1), prefix=prefix),
            "answer_turn_ids": ids(*cited, prefix=prefix),
        }
        for name, kind, text, gold, cited in asked
    ]


def jsonl(rows):
    return "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows).encode()


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
    return folder


def trajectory_files(name="traj-0", script=TRIP, asked=ASKED, prefix="trip-a"):
    return {
        f"{name}/turns.jsonl": jsonl(turn_rows(script, prefix)),
        f"{name}/questions.jsonl": jsonl(question_rows(asked, prefix, len(script))),
    }


def benchmark_of(files=None):
    return read_benchmark([SourceFile.of(*file) for file in (files or trajectory_files()).items()], "test data")


def run_of(files, benchmark=None, fields=None):
    """From files by name, or from the rows of one plain file."""
    files = files if isinstance(files, dict) else {"run.jsonl": jsonl(files)}
    return join(read_run([SourceFile.of(*file) for file in files.items()], fields or {}), benchmark)


def graded(files, benchmark=None, grader="auto"):
    run = run_of(files, benchmark)
    return Evaluation(run, offline_grader(grader, run))


def graded_path(path, benchmark=None, grader="auto"):
    run = join(read_run(from_paths([path]), {}), benchmark)
    return Evaluation(run, offline_grader(grader, run))


def result_of(benchmark, question_id, prediction, trajectory=None, **more):
    row = {"question_id": question_id, "prediction": prediction, "trajectory": trajectory, **more}
    return next(result for result in graded([row], benchmark).results if result.key.id == question_id)


def harness_files(answers, folder="results", dataset="traj-0", prefix="trip-a", asked=ASKED):
    """`answers` gives each question id its answer, its recorded score and its retrieved turn numbers."""
    questions = {row["id"]: row for row in question_rows(asked, prefix)}
    retrieved, generated, judged = [], [], []
    for name, (answer, score, turns) in answers.items():
        retrieved.append({"question": questions[name], "turn_ids": ids(*turns, prefix=prefix), "success": True})
        generated.append({"question": questions[name], "answer": {"free_form_answer": answer}, "success": True})
        scores = dict.fromkeys(("precision", "recall", "f1"), score) if score else {}
        judged.append({"question_answer_generation_result": generated[-1], "success": True, **scores})
    lists = {
        "retrieval.json": ("question_retrieval_results", retrieved),
        "answer_generation/answers.json": ("question_answer_generation_results", generated[::-1]),
        "answer_evaluation/scores.json": ("question_answer_evaluation_results", judged),
    }
    return {
        f"{folder}/{name}": json.dumps({"dataset_name": dataset, key: rows}, indent=2).encode()
        for name, (key, rows) in lists.items()
    }


def messages(owner):
    return "\n".join(map(str, owner.problems))


def rows_in(path):
    return [json.loads(line) for line in path.read_bytes().splitlines()] if path.is_file() else None
