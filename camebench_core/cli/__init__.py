"""The `camebench` command."""

import sys
from importlib import import_module
from typing import Any

import click

from camebench_core.cli.terminal import WORDING, flush_notes
from camebench_core.problems import InputError, printable

_MODULES = {
    **{name: name for name in ("serve", "run", "score", "advise", "compare", "table", "study", "reviews")},
    **dict.fromkeys(("fetch", "decode", "encode", "inspect", "demo"), "benchmark"),
    "answer": "run",
    "report": "study",
}
"""Each command's module, which is imported only when it is needed: the app should start at once."""


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted(_MODULES)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return getattr(import_module(f"{__name__}.{_MODULES[cmd_name]}"), cmd_name) if cmd_name in _MODULES else None

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        """With no command named, the command is `serve`."""
        serves = not args or (args[0].startswith("-") and args[0] not in ("--help", "-h"))
        return super().parse_args(ctx, ["serve", *args] if serves else args)

    def invoke(self, ctx: click.Context) -> Any:
        # Data holds any character, and a Windows pipe defaults to a code page that lacks most.
        for stream in (sys.stdout, sys.stderr):
            if hasattr(stream, "reconfigure"):
                stream.reconfigure(encoding="utf-8", errors="replace")
        try:
            return super().invoke(ctx)
        except InputError as error:
            raise click.ClickException(printable(_worded(error))) from error
        finally:
            flush_notes()


def _worded(error: InputError) -> str:
    from camebench_core.runs.ambiguity import Ambiguous
    from camebench_core.services.readings import as_option, with_choices

    if not isinstance(error, Ambiguous):
        return str(error.problem.worded(WORDING))
    has_systems = any("only" in option.fields for option in error.options)
    advice = "Choose one by adding its option" + ", or give the file to `camebench table`" * has_systems + "."
    return str(with_choices(error, as_option, advice))


main = _Commands(
    "camebench",
    help="Read CAME-Bench, score a run, and learn why its answers failed. With no command, opens the app.",
    context_settings={"help_option_names": ["-h", "--help"]},
)
