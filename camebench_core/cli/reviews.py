"""Takes reviews out of the workspace, and into it."""

from pathlib import Path

import click

from camebench_core.cli.terminal import PATH, say
from camebench_core.files.output import write_file
from camebench_core.problems import InputError, counted
from camebench_core.reviews.file import as_review_file, import_summary, read_review_file
from camebench_core.reviews.review import EMPTY, SavedReview, not_covered
from camebench_core.workspace.store import Workspace


@click.group()
def reviews() -> None:
    """Export the workspace's reviews, or import someone else's."""


@reviews.command("export")
@click.option("--out", type=PATH, required=True, help="The JSONL file to write.")
def export_reviews(out: Path) -> None:
    """Write all reviews as JSONL, with ids, hashes and the reviewers' own words, and no benchmark text."""
    workspace = Workspace()
    if out.suffix == ".sqlite" and out.resolve().parent == workspace.home.resolve():
        raise click.UsageError("--out names the workspace itself.")
    signed = workspace.reviews.signed()
    write_file(out, as_review_file(signed), lambda content: _is_covered(str(out), content, signed))
    say(f"Wrote {counted(sum(saved.review != EMPTY for saved in signed), 'review')} to {out}")


def _is_covered(name: str, content: bytes, signed: list[SavedReview]) -> bool:
    try:
        lost = not_covered(read_review_file(name, content), signed)
    except InputError as error:
        advice = "It was left untouched. Choose another file, or delete this one."
        raise InputError(f"already exists, and {error.fault}", name, error.problem.line, advice=advice) from error
    if lost:
        advice = "It was left untouched. Import it first, choose another file, or delete this one."
        raise InputError(f"holds {counted(len(lost), 'review')} that this workspace lacks", name, advice=advice)
    return True


@reviews.command("import")
@click.argument("file", type=PATH)
def import_reviews(file: Path) -> None:
    """Add the reviews in an exported FILE beside your own. Those of a run that isn't loaded wait for it."""
    try:
        content = file.read_bytes()
    except OSError as error:
        raise InputError(f"can't be read: {error.strerror}", str(file)) from error
    given = read_review_file(str(file), content)
    say(import_summary(given, Workspace().reviews.receive(given)))
