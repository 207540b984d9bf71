"""The figures that CAME-Bench's authors publish, as references."""

from collections import Counter
from typing import NamedTuple

from camebench_core.experiments.grid import ScoreGrid
from camebench_core.formats.came import QUESTION_TYPES
from camebench_core.model import DEBATE, SCALES, TRAVEL

READER, JUDGE = "gpt-5-mini", "gpt-4.1-mini"
QUESTIONS = dict(zip(SCALES, (144, 168, 61), strict=True))
SOURCE = f"Macro F1 as CAME-Bench's authors report it, with {READER} as the reader and {JUDGE} as the judge."


class PublishedSystem(NamedTuple):
    name: str
    kind: str
    f1: tuple[float, float, float]
    """At each of `SCALES`."""

    @property
    def by_scale(self) -> dict[str, float]:
        return dict(zip(SCALES, self.f1, strict=True))


SYSTEMS = (
    PublishedSystem("DeepSeek V3.1", "full context", (0.228, 0.010, 0.000)),
    PublishedSystem("Qwen3", "full context", (0.704, 0.152, 0.016)),
    PublishedSystem("GPT-4o-mini", "full context", (0.315, 0.075, 0.017)),
    PublishedSystem("GPT-4.1-mini", "full context", (0.712, 0.362, 0.213)),
    PublishedSystem("GPT-5-mini", "full context", (0.804, 0.566, 0.212)),
    PublishedSystem("Qwen 8B embedding", "embeddings", (0.280, 0.157, 0.152)),
    PublishedSystem("text-embedding-3-small", "embeddings", (0.269, 0.195, 0.182)),
    PublishedSystem("text-embedding-3-large", "embeddings", (0.317, 0.168, 0.195)),
    PublishedSystem("RAPTOR", "memory", (0.329, 0.117, 0.139)),
    PublishedSystem("GraphRAG", "memory", (0.371, 0.165, 0.156)),
    PublishedSystem("HippoRAG 2", "memory", (0.390, 0.191, 0.186)),
    PublishedSystem("A-mem", "memory", (0.376, 0.196, 0.186)),
    PublishedSystem("Secom", "memory", (0.501, 0.114, 0.236)),
    PublishedSystem("STITCH", "memory", (0.844, 0.682, 0.592)),
)


def obstacle(grid: ScoreGrid) -> str:
    """Why the published figures can't stand beside these runs, if they can't."""
    if not any(
        each.groups["type"] in QUESTION_TYPES or each.groups["domain"] in (TRAVEL, DEBATE) for each in grid.questions
    ):
        return "The published figures are CAME-Bench's, and these runs are on other data."
    return f"The published figures are the F1 of answers, and this table holds {grid.measure}." * bool(grid.retrieval)


def differences(grid: ScoreGrid) -> list[str]:
    """What keeps these runs' figures from being read like the published ones."""
    counts, found = Counter(question.groups["scale"] for question in grid.questions), []
    if any(run.run_scores.record.is_synthetic for run in grid.runs):
        found.append("The runs are on synthetic data, not on CAME-Bench, so the published figures are not comparable.")
    elif counts != QUESTIONS:
        parts = [f"{counts[scale]:,} of {size} {scale}" for scale, size in QUESTIONS.items()]
        parts += [f"{counts['unknown']:,} of unknown scale"] * bool(counts["unknown"])
        extent = "only part of the benchmark" if counts.total() < sum(QUESTIONS.values()) else "other questions"
        found.append(
            f"The runs cover {extent}: {counts.total():,} questions against the published figures' "
            f"{sum(QUESTIONS.values())} ({', '.join(parts)})."
        )
    if grid.grader_kind == "recorded":
        found.append("The runs keep their recorded scores, which may come from another grader than the published ones.")
    elif f" {JUDGE} " not in grid.grader_name:
        found.append(f"The runs use another grader than the published figures: the {grid.grader_name}.")
    if any(run.settings.get("reader") != READER for run in grid.runs):
        found.append(f"Not every run records {READER} as its reader.")
    return found
