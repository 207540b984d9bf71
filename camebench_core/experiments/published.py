"""The figures that CAME-Bench's authors publish, as references."""

from camebench_core.model import DEBATE, TRAVEL, Benchmark

CAVEAT = (
    "Macro F1 from the authors' site. Their answers came from gpt-5-mini and were judged by gpt-4.1-mini, "
    "so a run with another reader or grader is not directly comparable."
)
F1_BY_SCALE = {
    "STITCH": {"small": 0.844, "medium": 0.682, "large": 0.592},
    "GPT-5-mini, full context": {"small": 0.804, "medium": 0.566, "large": 0.212},
    "Secom": {"small": 0.501, "medium": 0.114, "large": 0.236},
    "text-embedding-3-large": {"small": 0.317, "medium": 0.168, "large": 0.195},
}


def is_came_bench(benchmark: Benchmark) -> bool:
    """Known by its shape: 14 trajectories of the two domains, with 373 questions."""
    trajectories = benchmark.trajectories.values()
    return (
        not benchmark.synthetic
        and {trajectory.domain for trajectory in trajectories} == {TRAVEL, DEBATE}
        and (len(trajectories), sum(len(trajectory.questions) for trajectory in trajectories)) == (14, 373)
    )
