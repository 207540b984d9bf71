"""Writes the logs in this folder with Inspect and its mock model. Needs `pip install inspect_ai`, and no network."""

import os
import shutil
import tempfile
from pathlib import Path

import inspect_ai
from inspect_ai.dataset import Sample
from inspect_ai.model import ModelOutput, ModelUsage, get_model
from inspect_ai.scorer import f1, includes, match, model_graded_fact
from inspect_ai.solver import generate

ASKED = {
    "Which instrument does Odile repair?": "a bassoon",
    "Where did Tavi moor?": "Gull Quay",
    "Who has bees?": "Ilse",
}
HERE = Path(__file__).resolve().parent


def mock(*texts):
    """With a usage of its own, the mock model needs no tokeniser."""
    usage = ModelUsage(input_tokens=40, output_tokens=3, total_tokens=43)
    outputs = (ModelOutput.from_content("mockllm/model", text).model_copy(update={"usage": usage}) for text in texts)
    return get_model("mockllm/model", custom_outputs=outputs, memoize=False)


def write(name, scorer, answers, **options):
    samples = [Sample(input=question, target=gold) for question, gold in ASKED.items()]
    task = inspect_ai.Task(name="harbour", dataset=samples, solver=generate(), scorer=scorer, **options)
    (log,) = inspect_ai.eval(
        task, mock(*answers), log_dir="logs", log_format=name.partition(".")[2], display="none", max_samples=1
    )
    print(name, [(score.name, next(iter(score.metrics.values())).value) for score in log.results.scores])
    shutil.copy(log.location, HERE / name)


if __name__ == "__main__":
    os.chdir(tempfile.mkdtemp())  # a log records the repository that it was made in
    write("epochs.eval", match(), ["a bassoon", "Gull Quay", "Bram", "a bassoon", "the weir", "Bram"], epochs=2)
    judge = mock("GRADE: C", "GRADE: P", "GRADE: I")
    write("judged.json", [f1(), model_graded_fact(model=judge, partial_credit=True)], ["a bassoon", "a quay", "Bram"])
    write("two-scorers.eval", [includes(), match(location="exact")], ["a bassoon", "At Gull Quay.", "Bram"])
