"""Makes one run of several trials: each question has its mean score."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from statistics import fmean

from camebench_core.formats.entries import Entry
from camebench_core.formats.table.assignment import Assignment
from camebench_core.formats.table.systems import TRIAL


def over_trials(fields: Assignment, entries: Mapping[int, Entry]) -> list[Entry]:
    """`entries` are by row. A benchmark may ask a question twice, so repeats are paired in their order."""
    seen: Counter[object] = Counter()
    repeats: dict[object, list[Entry]] = defaultdict(list)
    for at, entry in entries.items():
        key, trial = fields.question_key(fields.rows[at]), fields.rows[at].cells.get(TRIAL)
        seen[key, trial] += 1
        repeats[key, seen[key, trial]].append(entry)
    return list(map(_averaged, repeats.values()))


def _averaged(trials: Sequence[Entry]) -> Entry:
    """With the answer of its worst trial, which is the one that there is to explain."""
    scored = [(share, entry) for entry in reversed(trials) if (share := entry.share) is not None]
    if not scored:
        return trials[-1]
    worst = min(scored, key=lambda pair: (bool(pair[1].prediction.error), pair[0]))[1]
    return worst.counted_as(fmean(share for share, _ in scored))
