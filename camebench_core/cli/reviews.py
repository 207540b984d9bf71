"""Takes reviews out of the workspace, and into it."""

from pathlib import Path

import click

from camebench_core.cli.terminal import PATH, say
from camebench_core.files.output import write_file
from camebench_core.problems import InputError, counted
from camebench_core.reviews.import_export import Reviewer, as_review_file, import_summary, read_review_file
from camebench_core.reviews.review import EMPTY
from camebench_core.services.workspace import Workspace


@click.group()
def reviews() -> None:
    """Export the workspace's reviews, or import someone else's."""


@reviews.command("export")
@click.option("--out", type=PATH, required=True, help="The JSONL file to write.")
def export_reviews(out: Path) -> None:
    """Write all reviews and audits as JSONL: ids, hashes and the reviewers' own words, and no benchmark text."""
    workspace = Workspace()
    if out.suffix == ".sqlite" and out.resolve().parent == workspace.home.resolve():
        raise click.UsageError("--out names the workspace itself.")

    def is_earlier_export(content: bytes) -> bool:
        try:
            earlier = read_review_file(str(out), content)
        except InputError as error:
            advice = "It was left untouched. Choose another file, or delete this one."
            raise InputError(
                f"already exists, and {error.fault}", str(out), error.problem.line, advice=advice
            ) from error
        if lost := workspace.reviewers.lacking(earlier):
            advice = "It was left untouched. Import it first, choose another file, or delete this one."
            raise InputError(f"holds {counted(len(lost), 'review')} that this workspace lacks", str(out), advice=advice)
        return True

    file = workspace.reviewers.export()
    write_file(out, as_review_file(file), is_earlier_export)
    say(f"Wrote {counted(sum(saved.review != EMPTY for saved in file.reviews), 'review')} to {out}")


@reviews.command("import")
@click.argument("file", type=PATH)
def import_reviews(file: Path) -> None:
    """Add the reviews in an exported FILE beside your own. Those of a run that isn't loaded wait for it."""
    try:
        content = file.read_bytes()
    except OSError as error:
        raise InputError(f"can't be read: {error.strerror}", str(file)) from error
    given = read_review_file(str(file), content)
    say(import_summary(given.reviews, Workspace().reviewers.receive(given)))


@reviews.command()
@click.argument("reviewer")
def remove(reviewer: str) -> None:
    """Remove the reviews and audits imported from REVIEWER, a name or an id."""
    found = _imported(reviewer)
    Workspace().reviewers.remove(found.id)
    say(f"Removed {counted(found.reviews, 'review')} by {found.name}.")


@reviews.command()
@click.argument("reviewer")
def claim(reviewer: str) -> None:
    """Make the reviews and audits imported from REVIEWER your own, as when you made them on another machine."""
    found = _imported(reviewer)
    Workspace().reviewers.claim(found.id)
    say(f"Claimed {counted(found.reviews, 'review')} by {found.name} as yours.")


def _imported(named: str) -> Reviewer:
    known = Workspace().reviewers.imported()
    found = [each for each in known if named in (each.name, each.id, each.id[:6])]
    if len(found) != 1:
        listing = ", ".join(f"{each.name} ({each.id})" for each in known) or "none"
        fault = "More than one reviewer is" if found else "No imported reviewer is"
        raise InputError(f"{fault} called “{named}”", advice=f"The imported reviewers are: {listing}.")
    return found[0]
