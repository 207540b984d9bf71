"""The commands that get, convert, describe and generate benchmarks."""

from collections.abc import Iterator
from pathlib import Path

import click

from camebench_core.cli.data import open_data
from camebench_core.cli.terminal import DATA_HELP, PATH, note, note_problems, progress_line, say, say_json
from camebench_core.demo.baselines import BASELINES
from camebench_core.demo.files import DEMO_NAME, SIZES, baseline_files, benchmark_files
from camebench_core.export.records import benchmark_record
from camebench_core.export.tables import as_text
from camebench_core.files.output import write_folder
from camebench_core.files.sources import SourceFile
from camebench_core.formats import codec, hub
from camebench_core.formats.loading import read_benchmark
from camebench_core.problems import Progress, counted
from camebench_core.workspace.database import default_home


@click.command()
@click.option(
    "--out-dir", "--out_dir", type=PATH, help="Where to put it. By default the workspace, where the app finds it."
)
def fetch(out_dir: Path | None) -> None:
    """Download the encoded benchmark and verify it."""
    with progress_line() as progress:
        folder = hub.fetch(out_dir or default_home(), progress)
    note(
        f"Verified {counted(len(open_data([folder]).trajectories), 'trajectory', 'trajectories')}. "
        "They stay encoded on disk."
    )
    say(str(folder))


@click.command()
@click.option(
    "--encoded-dir", "--encoded_dir", type=PATH, required=True, help="The folder with metadata.json and blobs/."
)
@click.option("--out-dir", "--out_dir", type=PATH, required=True, help="Where to write the plain files.")
@click.option("--no-strict", "--no_strict", is_flag=True, help="Only warn about a wrong size or checksum.")
def decode(encoded_dir: Path, out_dir: Path, no_strict: bool) -> None:
    """Write the encoded benchmark as plain files."""
    count, problems = codec.decode(encoded_dir, out_dir, strict=not no_strict)
    note_problems(problems)
    say(f"Decoded {counted(count, 'file')} into {out_dir}. Keep them off the web, and so out of training sets.")


@click.command()
@click.option("--raw-dir", "--raw_dir", type=PATH, required=True, help="The folder of plain files.")
@click.option("--out-dir", "--out_dir", type=PATH, required=True, help="Where to write metadata.json and blobs/.")
def encode(raw_dir: Path, out_dir: Path) -> None:
    """Encode a folder as the benchmark's authors do."""
    say(f"Encoded {counted(codec.encode(raw_dir, out_dir), 'file')} into {out_dir}.")


@click.command()
@click.option("--data", type=PATH, required=True, multiple=True, help=DATA_HELP)
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
def inspect(data: tuple[Path, ...], as_json: bool) -> None:
    """List a benchmark's trajectories and its problems."""
    record = benchmark_record(open_data(data))
    if as_json:
        say_json(record)
        return
    table = [["Trajectory", "Domain", "Scale", "Turns", "Tokens", "Partitions", "Entities", "Questions"]]
    for row in record["trajectories"]:
        sizes = (row["turns"], row["tokens"], len(row["partitions"]), len(row["entities"]), row["questions"])
        cells = ("–" if size is None else f"{size:,}" for size in sizes)
        table.append([row["id"], row["domain"] or "–", row["scale"] or "–", *cells])
    say(as_text(table) + ("\nThis data is synthetic, not CAME-Bench." if record["synthetic"] else ""))


@click.command()
@click.option("--out-dir", "--out_dir", type=PATH, required=True, help="Where to write benchmark/ and runs/.")
@click.option("--size", type=click.Choice(list(SIZES)), default="demo", help="`benchmark` has the real one's shape.")
@click.option("--times", type=click.IntRange(1, 100), default=1, help="Multiplies each trajectory's turns.")
@click.option("--seed", type=int, default=0, help="The same seed gives the same files.")
def demo(out_dir: Path, size: str, times: int, seed: int) -> None:
    """Write a synthetic benchmark and three baseline runs."""
    with progress_line(after=1) as progress:
        write_folder(out_dir, _demo_files(size, times, seed, progress), command="demo")
    say(f"Wrote {out_dir / 'benchmark'} and {out_dir / 'runs'}. This data is synthetic, not CAME-Bench.")


def _demo_files(size: str, times: int, seed: int, progress: Progress) -> Iterator[tuple[str, bytes]]:
    files: list[SourceFile] = []
    for name, content in benchmark_files(size, times, seed):
        progress(len(files) / len(SIZES[size]) / 4, f"Writing {name}")
        files.append(SourceFile.of(name, content))
        yield f"benchmark/{name}", content
    benchmark = read_benchmark(files, DEMO_NAME)
    for done, name in enumerate(BASELINES):
        progress(0.5 + done / len(BASELINES) / 2, f"Running {name}")
        yield from ((f"runs/{file}", content) for file, content in baseline_files(benchmark, name).items())
