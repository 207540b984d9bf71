"""What perfect retrieval would gain: a run beside one whose reader saw the evidence."""

from camebench_core.problems import counted
from camebench_core.results.comparison import Comparison, compare


def evidence_gain(comparison: Comparison) -> list[str]:
    """In sentences. There are none unless exactly one of the runs saw the evidence, and both have one measure."""
    baseline, run = comparison.baseline, comparison.run
    if baseline.run.saw_evidence == run.run.saw_evidence or run.retrieval or baseline.measure != run.measure:
        return []
    if baseline.run.saw_evidence:
        comparison = compare(run, baseline)
    score = comparison.score
    change = f"gain {score.difference:.3f}" if score.difference > 0 else "gain nothing in"
    sentences = [
        f"Perfect retrieval would {change} {run.measure}: "
        f"{score.baseline:.3f} becomes {score.run:.3f} with the evidence."
    ]
    if blamed := [pair for pair in comparison.pairs if (stage := pair.baseline.stage) and stage.name == "retrieval"]:
        fixed = sum(not pair.run.failed for pair in blamed)
        improved = sum(pair.run.failed and pair.run.lost < pair.baseline.lost for pair in blamed)
        partly = f", and partly fixed {improved:,}" if improved else ""
        sentences.append(f"The evidence fixed {fixed:,} of {counted(len(blamed), 'retrieval failure')}{partly}.")
    reader = run.run.settings.get("reader")
    if reader is None or reader != baseline.run.settings.get("reader"):
        sentences.append("The runs aren't known to share a reader, so part of the gap may be the reader's.")
    return sentences
