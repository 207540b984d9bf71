"""The authors' obfuscation, which keeps the benchmark out of training sets: XOR with a hashed canary, then Base64."""

import base64
import binascii
import hashlib
import io
import json
import re
import uuid
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path, PurePosixPath

import numpy as np

from camebench_core.files.encoding import as_utf8
from camebench_core.files.fields import Fields
from camebench_core.files.output import write_folder
from camebench_core.files.records import read_records
from camebench_core.files.sources import SourceFile, from_paths, inner_path
from camebench_core.problems import InputError, Need, Problem, Remedy, some_of

_CREATOR = "camebench-explorer"
MANIFEST = "metadata.json"
ENCODED_FOLDER = "encoded_benchmark_codec"
_BLOCK = 2**18
_REMEDY = Remedy(Need.DOWNLOAD_AGAIN)


@dataclass(frozen=True)
class ManifestEntry:
    relpath: PurePosixPath
    blob: PurePosixPath
    canary: str
    nbytes: int | None
    sha256: str | None


def xor(data: bytes, canary: str) -> bytes:
    """Hides and reveals alike."""
    key = np.frombuffer(hashlib.sha256(canary.encode()).digest() * (min(len(data), _BLOCK) // 32 + 1), np.uint8)
    source, result = np.frombuffer(data, np.uint8), io.BytesIO()
    for start in range(0, len(data), _BLOCK):  # in blocks, so that a large file is copied only once
        block = source[start : start + _BLOCK]
        result.write((block ^ key[: block.size]).data)
    return result.getvalue()


def read_manifest(manifest: SourceFile) -> list[ManifestEntry]:
    try:
        record = next(read_records(manifest.name, manifest.read(), []), None)
    except InputError as error:
        raise InputError(error.fault, manifest.name, error.problem.line, remedy=_REMEDY) from error
    listing = Fields(record.value if record else None).get("files")
    if not isinstance(listing, list):
        raise InputError("has no list of files", manifest.name, remedy=_REMEDY)
    entries: dict[PurePosixPath, ManifestEntry] = {}
    for number, fields in enumerate(map(Fields, listing), 1):
        if missing := [key for key in ("relpath", "blob", "canary") if not fields.text(key)]:
            raise InputError(f"entry {number} lacks {' and '.join(missing)}", manifest.name, remedy=_REMEDY)
        relpath, blob = (inner_path(fields.text(key), manifest.name) for key in ("relpath", "blob"))
        if relpath in entries:
            raise InputError(f"lists {relpath} twice", manifest.name, remedy=_REMEDY)
        size = int(fields.id("nbytes")) if re.fullmatch(r"[0-9]{1,18}", fields.id("nbytes")) else None
        entries[relpath] = ManifestEntry(
            relpath, blob, fields.text("canary"), size, fields.text("sha256").lower() or None
        )
    return list(entries.values())


def reveal(entry: ManifestEntry, blob: SourceFile, lenient: list[Problem] | None = None) -> bytes:
    """The verified content of one file. With `lenient`, a failed check is noted there and not raised."""

    def damage(fault: str) -> InputError:
        return InputError(f"the blob of {entry.relpath} {fault}", blob.name, remedy=_REMEDY)

    try:
        text = as_utf8(blob.name, blob.read(), []) if entry.nbytes != 0 else blob.read()
        data = xor(base64.b64decode(text), entry.canary)
    except InputError as error:  # a blob that is something else, such as an LFS pointer, is never a file to skip
        raise damage(error.fault) from error
    except binascii.Error as error:
        raise damage("is damaged: it is not Base64") from error
    if entry.nbytes is not None and len(data) != entry.nbytes:
        failed = damage(f"is damaged: it holds {len(data):,} bytes where the manifest says {entry.nbytes:,}")
    elif entry.sha256 and hashlib.sha256(data).hexdigest() != entry.sha256:
        failed = damage("is damaged: its SHA-256 checksum is not the manifest's")
    else:
        return data
    if lenient is None:
        raise failed
    lenient.append(replace(failed.problem, level="warning"))
    return data


def find_manifest(files: list[SourceFile]) -> SourceFile | None:
    """The manifest of the encoded benchmark among these files, or None if they hold none."""
    blobs = [file for file in files if file.path.suffix == ".b64"]
    homes = {home for blob in blobs for home in (blob.path.parent, blob.path.parent.parent)}
    manifests = [
        file
        for file in files
        if file.path.name == MANIFEST and (file.path.parent in homes or b'"canary"' in file.read())
    ]
    if len(manifests) > 1:
        raise InputError(
            f"Several encoded benchmarks are here: {some_of([file.name for file in manifests])}. Name one."
        )
    if blobs and not manifests:
        raise _no_manifest(blobs[0].path.parent.parent)
    return manifests[0] if manifests else None


def decoded_files(
    manifest: SourceFile, files: list[SourceFile], lenient: list[Problem] | None = None
) -> list[SourceFile]:
    """The benchmark's files under their own relative names, each decoded in memory when it is read."""
    by_path = {file.path: file for file in files}
    folder = manifest.path.parent
    decoded = []
    for entry in read_manifest(manifest):
        # A browser sends chosen files without their folder.
        blob = by_path.get(folder / entry.blob) or by_path.get(folder / entry.blob.name)
        if blob is None:
            raise InputError(f"the blob of {entry.relpath} is missing", str(folder / entry.blob), remedy=_REMEDY)
        load = partial(reveal, entry, blob, lenient)
        decoded.append(SourceFile(str(entry.relpath), blob.size * 3 // 4, load, entry.sha256))
    return decoded


def decode(encoded_dir: Path, out_dir: Path, *, strict: bool = True) -> tuple[int, list[Problem]]:
    """Writes the plain files, all or none. Returns their number and the failed checks that `strict=False` let pass."""
    files = from_paths([encoded_dir])
    manifest = find_manifest(files) or next((file for file in files if file.path.name == MANIFEST), None)
    if manifest is None:
        raise _no_manifest(PurePosixPath(encoded_dir.as_posix()))
    problems: list[Problem] = []
    decoded = decoded_files(manifest, files, None if strict else problems)
    write_folder(out_dir, ((file.name, file.load()) for file in decoded))
    return len(decoded), problems


def encode(raw_dir: Path, out_dir: Path) -> int:
    """Encodes every file that is not hidden, and returns their number."""
    if not raw_dir.is_dir():
        raise InputError("no such folder", str(raw_dir))
    root, target = raw_dir.resolve(), out_dir.resolve()
    if target.is_relative_to(root):
        raise InputError("lies inside the folder to encode. Choose a folder outside it.", str(out_dir))
    files = from_paths([root])
    plain = ((Path(file.name).relative_to(root).as_posix(), file.load()) for file in files)
    write_folder(out_dir, encoded_files(plain), own=_encoded_before(out_dir))
    return len(files)


def _encoded_before(folder: Path) -> list[str]:
    """The files of an earlier `encode`, which names itself in its manifest."""
    with suppress(OSError, ValueError, LookupError, TypeError):
        manifest = json.loads((folder / MANIFEST).read_bytes())
        if manifest["created_by"] == _CREATOR:
            return [MANIFEST, *(entry["blob"] for entry in manifest["files"])]
    return []


def encoded_files(plain: Iterable[tuple[str, bytes]]) -> Iterator[tuple[str, bytes]]:
    """The blobs and, last, the manifest for these relative names and contents."""
    entries = []
    for relpath, data in plain:
        canary = str(uuid.uuid4())
        blob = f"blobs/{hashlib.sha256(relpath.encode()).hexdigest()}.b64"
        checksum = hashlib.sha256(data).hexdigest()
        entries.append({"relpath": relpath, "blob": blob, "canary": canary, "nbytes": len(data), "sha256": checksum})
        yield blob, base64.b64encode(xor(data, canary))
    manifest = {"version": "1.0", "created_by": _CREATOR, "files": entries}
    yield MANIFEST, json.dumps(manifest, indent=2).encode()


def _no_manifest(folder: PurePosixPath) -> InputError:
    return InputError(
        "the manifest is missing",
        str(folder / MANIFEST),
        advice=f"Name the {ENCODED_FOLDER} folder itself.",
        remedy=_REMEDY,
    )
