"""Which run is best, and at what cost: ranks the rows, and tests the gaps between them."""

from collections import defaultdict
from collections.abc import Callable, Container, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from camebench_core.experiments import published as reported
from camebench_core.experiments.grid import ScoreGrid
from camebench_core.experiments.rows import ScoreRow, rows_of, twins_among
from camebench_core.experiments.run_scores import FAULTS
from camebench_core.experiments.settings import is_repeat, varying, written
from camebench_core.formats.question_types import ADVERSARIAL
from camebench_core.model import SCALES
from camebench_core.problems import InputError, counted, some_of
from camebench_core.results.caveats import INCOMPARABLE, mark_warning
from camebench_core.results.comparison import grader_warnings
from camebench_core.results.facets import in_order, no_stage_is_known
from camebench_core.results.statistics import SIGNIFICANCE, Sample, holm, method_note, numbered, scope_note
from camebench_core.runs.run import SAW_EVIDENCE, QuestionKey
from camebench_core.scoring import TIE
from camebench_core.systems.budget import PAPER_BUDGET
from camebench_core.text.words import listed

Standing = Literal["best", "near", ""]
"""`near` can't be told from the best."""
_CLEARLY_LESS = 0.8
_MOST_FAULTS = 5


@dataclass(frozen=True)
class Gap:
    """One row minus another, paired by question."""

    sample: Sample
    is_clear: bool
    """Beyond chance, allowing for how many rows are tested."""

    @property
    def difference(self) -> float:
        return self.sample.mean

    @property
    def p_value(self) -> float:
        """As for these two alone."""
        return self.sample.p_value()


class Column(NamedTuple):
    by: str
    values: tuple[str, ...]
    """One, but for the column that sums the rarer causes."""


class Experiment:
    def __init__(
        self,
        grid: ScoreGrid,
        group: Sequence[str] = (),
        by: str | None = None,
        baseline: str = "",
        doubted: Container[QuestionKey] = (),
        published: bool = False,
        digits: int | None = None,
    ) -> None:
        """`baseline` names a row or one of its runs. `doubted` are the questions whose gold looks wrong."""
        if published and (obstacle := reported.obstacle(grid)):
            raise InputError(obstacle)
        self._doubted, self.published, self.digits = doubted, reported.SYSTEMS if published else (), digits
        self._trusted = [index for index, question in enumerate(grid.questions) if question.key not in doubted]
        self._usual = [index for index, question in enumerate(grid.questions) if question.groups["type"] != ADVERSARIAL]
        self.grid, self.group, self.by = grid, group, by or ("scale" if published else "type")
        self.rows = sorted(rows_of(grid, group), key=lambda row: -row.f1)
        self.baseline = self.row_named(baseline, "The baseline") if baseline else None

    def renamed(self, change: Callable[[ScoreRow], ScoreRow]) -> "Experiment":
        """The same rows and figures, under other names or settings."""
        other = Experiment(self.grid, self.group, self.by, "", self._doubted, bool(self.published), self.digits)
        other.rows = list(map(change, self.rows))
        other.baseline = self.baseline and other.rows[self.rows.index(self.baseline)]
        return other

    def labelled(self, labels: Mapping[str, str]) -> "Experiment":
        """Each key names a row as a baseline does."""
        texts = {self.row_named(name, "The name"): text for name, text in labels.items()}
        return self.renamed(lambda row: replace(row, name=texts[row], is_labelled=True) if row in texts else row)

    def row_named(self, name: str, what: str = "") -> ScoreRow:
        parts = {part.strip() for part in name.split("," if "," in name else None)}

        def is_described(row: ScoreRow) -> bool:
            values = {key: written(value) for key, value in row.settings.items()}
            return parts <= {*values.values(), *(f"{key}={value}" for key, value in values.items())}

        for found in (
            [row for row in self.rows if row.name == name],
            [row for row in self.rows if any(name in (run.id, run.name) for run in row.runs)],
            [row for row in self.rows if any(run.name.endswith(f"/{name}") for run in row.runs)],
            [row for row in self.rows if is_described(row)],
        ):
            if len(found) == 1:
                return found[0]
        names = some_of([f"“{row.name}”" for row in found or self.rows], 12)
        fault = "could be any of" if found else "is none of the rows:"
        raise InputError(f"{what} “{name}” {fault} {names}.")

    @cached_property
    def best(self) -> ScoreRow | None:
        """Never a marked row, and none where there is nothing to choose between."""
        can_choose = len(self._contenders) > 1 and len(self.grid.measures) == 1 and not self._rival
        return self._contenders[0] if can_choose else None

    @cached_property
    def _rival(self) -> ScoreRow | None:
        """The row that beats the first one on the measure beside the chosen one, if there is one."""
        top = max(self._contenders, key=lambda row: round(row.beside or 0, 6), default=None)
        return top if top and top.f1 < self._contenders[0].f1 - TIE else None

    @cached_property
    def _contenders(self) -> list[ScoreRow]:
        return [row for row in self.rows if not row.mark]

    @cached_property
    def standings(self) -> dict[ScoreRow, Standing]:
        standings: dict[ScoreRow, Standing] = dict.fromkeys(self.rows, "")
        if self.best:
            standings[self.best] = "best"
            for row, gap in _gaps(self._contenders, self.best).items():
                standings[row] = "best" if gap.difference > -TIE else "" if gap.is_clear else "near"
        return standings

    @cached_property
    def gaps(self) -> dict[ScoreRow, Gap]:
        """From the baseline, for every other row."""
        return _gaps(self.rows, self.baseline) if self.baseline else {}

    @cached_property
    def _questions(self) -> Callable[[str], dict[str, NDArray[np.intp]]]:
        """Under each value of a breakdown."""

        @cache
        def questions(by: str) -> dict[str, NDArray[np.intp]]:
            values = np.array([question.groups[by] for question in self.grid.questions], dtype=object)
            return {value: np.flatnonzero(values == value) for value in in_order(set(values))}

        return questions

    @cached_property
    def _faults(self) -> dict[str, list[str]]:
        """The stages and the causes that cost any run anything, the costliest first."""
        lost = 1 - self.grid.scores
        return {
            by: sorted(set(faults[lost > TIE].tolist()), key=lambda value: (-lost[faults == value].sum(), value))
            for by, faults in self.grid.faults.items()
        }

    @cached_property
    def columns(self) -> list[Column]:
        """Those of `by`, and the scales where published figures need them."""
        columns = []
        for by in dict.fromkeys([self.by, *["scale"] * bool(self.published)]):
            values = list(self._faults[by] if by in FAULTS else self._questions(by))
            if by == "scale" and self.published:
                values = in_order({*values, *SCALES})
            most = _MOST_FAULTS if by in FAULTS and len(values) > _MOST_FAULTS + 1 else len(values)
            columns += [Column(by, (value,)) for value in values[:most]]
            columns += [Column(by, tuple(values[most:]))] * (most < len(values))
        return columns

    def breakdown(self, row: ScoreRow, by: str = "") -> dict[str, float]:
        """The score on each kind of question, or what is lost to each stage or cause."""
        if (by := by or self.by) in FAULTS:
            faults = self.grid.faults[by][row.places]
            lost = {value: float(((1 - row.run_scores) * (faults == value)).mean()) for value in self._faults[by]}
            return {"unknown": lost["unknown"]} if no_stage_is_known(lost) else lost
        return {value: float(row.scores[indices].mean()) for value, indices in self._questions(by).items()}

    def samples(self, row: ScoreRow, by: str) -> dict[str, Sample]:
        return {
            value: Sample(row.scores[at], numbered(row.trajectories[at].tolist()), [row.run_scores[:, at]])
            for value, at in self._questions(by).items()
        }

    def without_doubted(self, row: ScoreRow) -> float | None:
        """Its mean without the doubted questions, if there are both kinds."""
        return float(row.scores[self._trusted].mean()) if 0 < len(self._trusted) < len(row.scores) else None

    def without_adversarial(self, row: ScoreRow) -> float | None:
        """Its mean as most papers on LoCoMo report it, if the table has those questions and others."""
        return float(row.scores[self._usual].mean()) if 0 < len(self._usual) < len(row.scores) else None

    @property
    def doubt_note(self) -> str:
        doubted = len(self.grid.questions) - len(self._trusted)
        if not (doubted and self._trusted):
            return ""
        return f"“Without doubted” leaves out the {counted(doubted, 'question')} whose gold looks wrong."

    @property
    def groupable(self) -> list[str]:
        """The settings that have several values and don't merely echo another, and those that are grouped by."""
        values: dict[str, dict[str, str]] = defaultdict(dict)
        for run in self.grid.runs:
            for name, value in run.settings.items():
                values[name][run.id] = written(value)
        offered = list(self.group)
        for name, own in sorted(values.items(), key=lambda pair: -len(pair[1])):
            if len(set(own.values())) > 1 and not any(own.items() <= values[other].items() for other in offered):
                offered.append(name)
        return [name for name in values if name in offered]

    @property
    def has_repeats(self) -> bool:
        return len(self.rows) < len(self.grid.runs)

    @property
    def verdict(self) -> str:
        if self._rival and self.grid.beside:
            return (
                f"The measures disagree, so none is best: {self._contenders[0].name} leads in {self.grid.measure}, "
                f"and {self._rival.name} in {self.grid.beside[0].name}."
            )
        if self.best is None:
            return ""
        best = [row.name for row, standing in self.standings.items() if standing == "best"]
        near = [row.name for row, standing in self.standings.items() if standing == "near"]
        lead = f"{best[0]} is best" if len(best) == 1 else f"{_few(best, 'rows')} tie for best"
        if near:
            questions = counted(len(self.grid.questions), "question")
            rivals = _few(near, "other rows")
            return f"{lead}, but {questions} can't tell {'it' if len(best) == 1 else 'them'} from {rivals}."
        scope = scope_note(int(self.grid.trajectories.max()) + 1)
        return f"{lead}, by more than chance{scope}." if len(best) < len(self._contenders) else f"{lead}."

    @property
    def cost_note(self) -> str:
        """Names a row that can't be told from the best and reads clearly less, if there is one."""
        costs = {row: row.cost.context_tokens for row, standing in self.standings.items() if standing}
        known = {row: tokens for row, tokens in costs.items() if tokens is not None}
        if self.best is None or self.best not in known:
            return ""
        cheapest = min(known, key=known.__getitem__)
        if known[cheapest] >= _CLEARLY_LESS * known[self.best]:
            return ""
        own, its = (row.cost.tokens_written for row in (cheapest, self.best))
        return f"The cheapest of these is {cheapest.name}, with {own} tokens against {its}."

    @property
    def method(self) -> str:
        sentences = [method_note(len(self.grid.questions), int(self.grid.trajectories.max()) + 1)]
        if self.has_repeats:
            sentences.append(
                "Repeats are averaged question by question; ± is the SD of their means, which the tests allow for."
            )
        if self.best or self.gaps:
            sentences.append(
                "Rows are compared question by question, and the marks are corrected for the number of rows "
                f"by Holm's method, at {SIGNIFICANCE:.0%}."
            )
        if self.gaps:
            sentences.append("The p-values are not corrected.")
        return " ".join(sentences)

    @cached_property
    def warnings(self) -> list[str]:
        """What changes how the figures must be read."""
        found = [self.grid.coverage_warning] if self.grid.shrinking else []
        found += reported.differences(self.grid) if self.published else []
        if len(self.grid.measures) > 1:
            found.append(f"The runs are scored in {listed(self.grid.measures)}, so none can be called best.")
        if self.group and (twins := [self.grid.runs[index].name for index in sorted(twins_among(self.grid.runs))]):
            found.append(f"No seed or trial tells {some_of(twins, 4)} apart, so they are not averaged as repeats.")
        found += [mark_warning(row.name, row.mark) for row in self.rows if row.mark not in ("", SAW_EVIDENCE)]
        mixed = [name for row in self.rows for name in varying(run.settings for run in row.runs) if not is_repeat(name)]
        if mixed:
            found.append(f"Runs that differ in {listed(list(dict.fromkeys(mixed)))} are averaged as if repeats.")
        if over := [row for row in self.rows if row.cost.over_budget]:
            counts = [
                f"{row.name} ({row.cost.over_budget:,} of {row.cost.measured:,}"
                f"{f' in {len(row.runs)} runs' * (len(row.runs) > 1)}{', by estimate' * row.cost.estimated})"
                for row in over
            ]
            found.append(
                f"Questions over the paper's budget of {PAPER_BUDGET:,} tokens, and so not comparable with its "
                f"figures: {some_of(counts)}."
            )
        if len(self.grid.runs) > 1 and not self.grid.retrieval:
            found += grader_warnings(self.grid.grader_kind, self.grid.measure)
        return found


def _few(names: list[str], several: str) -> str:
    return listed(names) if len(names) <= 2 else f"{len(names)} {several}"


def _can_differ(row: ScoreRow, reference: ScoreRow, difference: float) -> bool:
    """Not where the measures disagree, or where the rows are of different kinds. A ceiling is there to be compared."""
    agrees = ((row.beside or 0) - (reference.beside or 0)) * difference > -(TIE**2)
    return agrees and (row.mark == reference.mark or {row.mark, reference.mark}.isdisjoint(INCOMPARABLE))


def _gaps(rows: Sequence[ScoreRow], reference: ScoreRow) -> dict[ScoreRow, Gap]:
    others = [row for row in rows if row is not reference]
    samples = [
        Sample(np.where(abs(gap) > TIE, gap, 0.0), row.trajectories, [row.run_scores, reference.run_scores])
        for row in others
        for gap in [row.scores - reference.scores]
    ]
    # Holm's decisions depend only on the p-values between his strictest level and his mildest.
    p_values = [each.p_value(SIGNIFICANCE / len(rows) / 2, SIGNIFICANCE) for each in samples]
    return {
        row: Gap(each, corrected < SIGNIFICANCE and _can_differ(row, reference, each.mean))
        for row, each, corrected in zip(others, samples, holm(p_values), strict=True)
    }
