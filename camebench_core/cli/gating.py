"""What the commands share that a build can fail on."""

from collections.abc import Sequence

import click

from camebench_core.cli.terminal import note
from camebench_core.results.gates import Check

GATE_FAILED = 3
require_complete_option = click.option(
    "--require-complete", is_flag=True, help="Exit with 3 unless every question of the data is graded."
)


def enforce(checks: Sequence[Check]) -> None:
    """Comes after the result has been printed."""
    failed = dict.fromkeys(check.reason for check in checks if not check.passed)
    for reason in failed:
        note(f"gate failed: {reason}")
    if failed:
        raise click.exceptions.Exit(GATE_FAILED)
