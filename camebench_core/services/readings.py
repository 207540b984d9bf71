"""Gives each way to read a run its figure, so that the user can choose one."""

import shlex
from collections.abc import Callable
from typing import NamedTuple

from camebench_core.formats.table.roles import FieldMapping, role_label
from camebench_core.problems import InputError, counted
from camebench_core.results.evaluation import Evaluation, Result
from camebench_core.runs.ambiguity import Ambiguous, Option
from camebench_core.runs.run import QuestionKey
from camebench_core.services.evaluate import evaluate


class Choice(NamedTuple):
    fields: FieldMapping
    figure: float | None = None
    measure: str = ""
    rows: int = 0
    examples: tuple[Result, ...] = ()

    @property
    def label(self) -> str:
        named = (
            f"{role_label(role)}: {name}" if role != "only" else name for role, name in self.fields.items() if name
        )
        return ", ".join(named) or "none of its scores"

    @property
    def outcome(self) -> str:
        return "" if self.figure is None else f"{self.figure:.4f} {self.measure} over {counted(self.rows, 'row')}"


def choices_of(doubt: Ambiguous) -> list[Choice]:
    """All show the same three questions, those on which they differ most."""
    graded = [evaluate([each.run], "auto", "")[0] if each.run else None for each in doubt.options]
    tried = [each for each in graded if each]

    def variety(result: Result) -> tuple[int, int]:
        others = [other for each in tried if (other := each.by_key.get(result.key)) and other.prediction]
        return len(others), len({other.f1 for other in others})

    keys = [result.key for result in sorted(tried[0].results, key=variety, reverse=True)[:3]] if tried else []
    return [_choice(option, each, keys) for option, each in zip(doubt.options, graded, strict=True)]


def _choice(option: Option, graded: Evaluation | None, keys: list[QuestionKey]) -> Choice:
    if graded is None:
        return Choice(option.fields)
    by = f" by our {graded.grader.label}" if graded.grader.kind == "fuzzy" else ""
    examples = tuple(graded.by_key[key] for key in keys if key in graded.by_key)
    return Choice(option.fields, graded.summary.f1, graded.measure + by, graded.summary.graded, examples)


def with_choices(doubt: Ambiguous, spell: Callable[[str], str] = str, advice: str = "") -> InputError:
    """The question and a line for each reading. `spell` writes a `role=name` as the front end takes it."""
    choices = choices_of(doubt)
    outcomes = [choice.outcome or "no figure" for choice in choices]
    width = max(map(len, outcomes), default=0)
    picks = (" ".join(spell(f"{role}={name}") for role, name in choice.fields.items()) for choice in choices)
    lines = [f"  {outcome:{width}}   {pick}" for outcome, pick in zip(outcomes, picks, strict=True)]
    return InputError("\n".join(filter(None, [doubt.fault, *lines, advice])), doubt.problem.file)


def as_option(pair: str) -> str:
    """Double quotes work in every shell, but let some characters through."""
    return f"--field {shlex.quote(pair)}" if set(pair) & set('"$`\\!') else f'--field "{pair}"'
