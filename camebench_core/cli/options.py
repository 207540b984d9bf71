"""Options that several commands share, and ways to declare them once."""

from collections.abc import Callable
from functools import reduce, wraps
from typing import Any, cast

import click

Command = Callable[..., None]
Decorator = Callable[[Command], Command]

SUMMARY_HELP = "Print a short summary for a pull request, with no benchmark text."
trajectory_option = click.option(
    "--trajectory", "trajectories", metavar="ID", multiple=True, help="Only this one. Can be repeated."
)


def combined(*options: Decorator, **bundles: type) -> Decorator:
    """Declares the options. Each bundle is a dataclass, which the command gets in place of its fields' options."""

    def decorate(command: Command) -> Command:
        @wraps(command)
        def bundled(**given: Any) -> None:
            for name, bundle in bundles.items():
                given[name] = bundle(**{key: given.pop(key) for key in bundle.__annotations__ if key in given})
            command(**given)

        return reduce(lambda decorated, option: option(decorated), reversed(options), cast(Command, bundled))

    return decorate


def output_forms(**helps: str) -> Decorator:
    """A flag for each form of output. The command gets the chosen one as `form`, which is empty for plain text."""

    def decorate(command: Command) -> Command:
        @wraps(command)
        def with_form(**given: Any) -> None:
            chosen = [name for name in helps if given.pop(name)]
            if len(chosen) > 1:
                raise click.UsageError(f"Choose --{chosen[0]} or --{chosen[1]}, not both.")
            command(form="".join(chosen), **given)

        return combined(*(click.option(f"--{name}", is_flag=True, help=text) for name, text in helps.items()))(
            with_form
        )

    return decorate
