"""The `camebench` command."""

import sys
from typing import Any

import click

from camebench_core.cli import advise, benchmark, compare, report, reviews, run, score, serve, study, table
from camebench_core.cli.remedies import WORDING
from camebench_core.cli.terminal import flush_notes
from camebench_core.export.tables import printable
from camebench_core.problems import InputError
from camebench_core.runs.ambiguity import Ambiguous
from camebench_core.services.readings import as_option, with_choices


class _Commands(click.Group):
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
        except Ambiguous as doubt:
            has_systems = any("only" in option.fields for option in doubt.options)
            advice = "Choose one by adding its option" + ", or give the file to `camebench table`" * has_systems + "."
            raise click.ClickException(printable(str(with_choices(doubt, as_option, advice)))) from doubt
        except InputError as error:
            raise click.ClickException(printable(str(error.problem.worded(WORDING)))) from error
        finally:
            flush_notes()


main = _Commands(
    "camebench",
    [
        serve.serve,
        benchmark.fetch,
        benchmark.decode,
        benchmark.encode,
        benchmark.inspect,
        benchmark.demo,
        run.run,
        run.answer,
        score.score,
        advise.advise_command,
        compare.compare,
        table.table,
        report.report,
        study.study,
        reviews.reviews,
    ],
    help="Read CAME-Bench, score a run, and learn why its answers failed. With no command, opens the app.",
    context_settings={"help_option_names": ["-h", "--help"]},
)
