"""What perfect retrieval would gain: a run beside one whose reader saw the evidence."""

import statistics
from dataclasses import dataclass

from camebench_core.problems import counted
from camebench_core.results.comparison import Comparison


@dataclass(frozen=True)
class EvidenceGain:
    """Over the questions graded in both runs."""

    measure: str
    without: float
    with_evidence: float
    retrieval_failures: int
    """Those of the run without the evidence."""
    fixed: int
    """Of those, the ones that are now correct."""
    improved: int
    """Of those, the ones that score better but still fail."""
    same_reader: bool
    """Whether both runs are known to have one reader, so that the gain is retrieval's alone."""

    @property
    def gain(self) -> float:
        return self.with_evidence - self.without

    @property
    def sentences(self) -> list[str]:
        change = f"gain {self.gain:.3f}" if self.gain > 0 else "gain nothing in"
        sentences = [
            f"Perfect retrieval would {change} {self.measure}: "
            f"{self.without:.3f} becomes {self.with_evidence:.3f} with the evidence."
        ]
        if self.retrieval_failures:
            improved = f", and partly fixed {self.improved:,}" if self.improved else ""
            failures = counted(self.retrieval_failures, "retrieval failure")
            sentences.append(f"The evidence fixed {self.fixed:,} of {failures}{improved}.")
        if not self.same_reader:
            sentences.append("The runs aren't known to share a reader, so part of the gap may be the reader's.")
        return sentences


def evidence_gain(comparison: Comparison) -> EvidenceGain | None:
    """None unless exactly one of the runs saw the evidence, and both are graded in one measure."""
    baseline, run = comparison.baseline, comparison.run
    if baseline.run.saw_evidence == run.run.saw_evidence or run.retrieval or baseline.measure != run.measure:
        return None
    pairs = [
        (pair.baseline, pair.run) if run.run.saw_evidence else (pair.run, pair.baseline) for pair in comparison.pairs
    ]
    blamed = [(before, after) for before, after in pairs if before.stage and before.stage.name == "retrieval"]
    reader = run.run.settings.get("reader")
    return EvidenceGain(
        measure=comparison.measure,
        without=statistics.fmean(before.f1 or 0 for before, _ in pairs),
        with_evidence=statistics.fmean(after.f1 or 0 for _, after in pairs),
        retrieval_failures=len(blamed),
        fixed=sum(not after.failed for _, after in blamed),
        improved=sum(after.failed and after.lost < before.lost for before, after in blamed),
        same_reader=reader is not None and reader == baseline.run.settings.get("reader"),
    )
