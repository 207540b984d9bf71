"""Downloads the encoded benchmark from the Hugging Face Hub."""

import os
import shutil
from pathlib import Path
from urllib.parse import urlsplit

from camebench_core.files.output import check_file, writing
from camebench_core.files.sources import SourceFile
from camebench_core.formats import codec
from camebench_core.problems import InputError, Need, Progress, Remedy, no_progress

REPOSITORY = "Seattleyrz/CAME-Bench"
_COMPLETE = ".verified"
_STAGING = ".downloading"
_MANUAL_ROUTE = (
    f"Try again: what has arrived is kept. Or download the folder {codec.ENCODED_FOLDER} from "
    f"https://huggingface.co/datasets/{REPOSITORY} yourself."
)


def hub_host() -> str:
    return urlsplit(_endpoint()).netloc.rpartition("@")[2]


def fetched(out_dir: Path) -> Path | None:
    """The encoded benchmark in this folder, if a download there was completed and verified."""
    folder = out_dir / codec.ENCODED_FOLDER
    return folder if (folder / _COMPLETE).is_file() else None


def fetched_at(out_dir: Path) -> float:
    """When that download was verified, in seconds since the epoch, or 0."""
    folder = fetched(out_dir)
    return (folder / _COMPLETE).stat().st_mtime if folder else 0


def fetch(out_dir: Path, progress: Progress = no_progress) -> Path:
    """Downloads the manifest and the blobs that it lists, and nothing else. A blob that is already whole is kept.

    All arrives in a folder of its own, and replaces an earlier download only once it is whole and verified.
    """
    folder, staging = out_dir / codec.ENCODED_FOLDER, out_dir / _STAGING
    arrived = staging / codec.ENCODED_FOLDER
    progress(0, "Downloading the manifest")
    entries = codec.read_manifest(manifest := _download(staging, codec.MANIFEST))
    if not entries:
        raise InputError("lists no files", codec.MANIFEST, remedy=Remedy(Need.DOWNLOAD_AGAIN))
    is_download = any((each / _COMPLETE).is_file() for each in (folder, arrived))
    check_file(folder / codec.MANIFEST, lambda content: is_download or content == manifest.load())
    changed = []
    for done, entry in enumerate(entries):
        progress(done / len(entries), f"Downloading file {done + 1} of {len(entries)}")
        if not _is_whole(entry, folder / entry.blob):
            changed.append(str(entry.blob))
            if not _is_whole(entry, arrived / entry.blob):
                codec.reveal(entry, _download(staging, str(entry.blob)))
    _move_in(arrived, folder, [*dict.fromkeys(changed), codec.MANIFEST])
    shutil.rmtree(staging, ignore_errors=True)
    progress(1, "Verified")
    return folder


def _move_in(arrived: Path, folder: Path, names: list[str]) -> None:
    """Only renames, which need no room on the disk. The mark is away meanwhile, so that a mix never counts as whole."""
    with writing(folder):
        (arrived / _COMPLETE).touch()
        for name in names:
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / _COMPLETE).unlink(missing_ok=True)
        for name in (*names, _COMPLETE):
            (arrived / name).replace(folder / name)


def _endpoint() -> str:
    return (os.environ.get("HF_ENDPOINT") or "https://huggingface.co").rstrip("/")


def _is_whole(entry: codec.ManifestEntry, path: Path) -> bool:
    try:
        codec.reveal(entry, SourceFile.of(path.name, path.read_bytes()))
    except (InputError, OSError):
        return False
    return True


def _download(out_dir: Path, name: str) -> SourceFile:
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")  # read on import
    from huggingface_hub import hf_hub_download
    from huggingface_hub.utils import logging
    from huggingface_hub.utils.tqdm import tqdm

    class Silent(tqdm):
        def __init__(self, *args: object, **options: object) -> None:
            super().__init__(*args, **{**options, "disable": True})  # type: ignore[no-untyped-call]

    logging.set_verbosity_error()  # type: ignore[no-untyped-call]
    filename = f"{codec.ENCODED_FOLDER}/{name}"
    try:
        path = hf_hub_download(
            REPOSITORY,
            filename,
            repo_type="dataset",
            local_dir=out_dir,
            endpoint=_endpoint(),
            force_download=True,  # or the client passes off an old copy as a success when the Hub can't be reached
            tqdm_class=Silent,
        )
        return SourceFile.of(filename, Path(path).read_bytes())
    except Exception as error:  # the client raises its own, its HTTP library's and the system's errors
        raise InputError(_explain(error), filename, advice=_MANUAL_ROUTE, remedy=Remedy(Need.OPEN_AS_DATA)) from error


def _explain(error: BaseException) -> str:
    cause: BaseException | None = error
    while cause is not None:
        status = getattr(getattr(cause, "response", None), "status_code", None)
        if status in (401, 403):
            return (
                f"{hub_host()} refused the download (HTTP {status}). "
                "Set HF_TOKEN to a token that may read the data set."
            )
        if status == 429:
            return f"{hub_host()} is limiting requests (HTTP 429). Wait a few minutes, or set HF_TOKEN."
        if status:
            return f"{hub_host()} answered with HTTP {status}."
        if isinstance(cause, OSError) and cause.filename:
            return f"it can't be saved: {cause.strerror}."
        cause = cause.__cause__
    return f"{hub_host()} can't be reached, or the download was interrupted."
