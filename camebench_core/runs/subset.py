"""A run on part of its benchmark, as `--trajectory` and `--without-type` choose it."""

from collections.abc import Collection
from dataclasses import replace

from camebench_core.formats.question_types import type_name
from camebench_core.problems import InputError, some_of
from camebench_core.runs.run import Run


def subset(run: Run, trajectories: Collection[str] = (), without_types: Collection[str] = ()) -> Run:
    """With no trajectory named, all stay. A name that the data lacks is refused, so that a typo changes no figure."""
    if not trajectories and not without_types:
        return run
    known = {each.id: each for each in (*run.trajectories.values(), *run.untouched)}
    if unknown := [name for name in trajectories if name not in known]:
        raise InputError(f"There is no trajectory “{unknown[0]}”. The data has {some_of(list(known), 14)}.")
    types = sorted({question.type for each in known.values() for question in each.questions})
    spellings = {
        spelling.casefold(): name for name in types for spelling in (name, name.replace("_", " "), type_name(name))
    }
    if unknown := [name for name in without_types if name.casefold() not in spellings]:
        raise InputError(f"There is no question type “{unknown[0]}”. The data has {some_of(types, 14)}.")
    kept, left_out = set(trajectories or known), frozenset(spellings[name.casefold()] for name in without_types)
    predictions = {
        key: prediction
        for key, prediction in run.predictions.items()
        if key.trajectory in kept and known[key.trajectory].question[key.id].type not in left_out
    }
    if not predictions:
        raise InputError(f"{run.name} has none of the chosen questions.")
    return replace(
        run,
        trajectories={name: each for name, each in run.trajectories.items() if name in kept},
        predictions=predictions,
        untouched=tuple(each for each in run.untouched if each.id in kept),
        without_types=left_out,
    )
