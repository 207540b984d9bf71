"""Paths, uploads and archives as one flat list of named files."""

import gzip
import hashlib
import io
import os
import re
import sys
import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePosixPath

from camebench_core.files import limits, workbooks
from camebench_core.files.encoding import HEAD_BYTES, check_is_text
from camebench_core.problems import InputError, UnusableFile

if sys.version_info >= (3, 14):
    import zipfile

    from compression import zstd
else:  # Inspect packs its logs with Zstandard
    from backports import zstd
    from backports.zstd import zipfile

StrPath = str | os.PathLike[str]
Uploads = Sequence[tuple[str, bytes]]
"""File names and contents, as they came."""
_ARCHIVE_FAULTS = (zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, ValueError, zstd.ZstdError)
_GZIP = b"\x1f\x8b"
_LARGE_BYTES = 2**23
_PEEK_BYTES = 2**12
_PACKED_ARRAYS = (".npz", ".pt", ".pth", ".ckpt", ".bin")
"""Zips that NumPy and PyTorch write. They are binaries to skip, not archives to open."""
_WORKBOOK_PARTS = ("xl/workbook.xml", "xl/workbook.bin", "content.xml")


@dataclass(frozen=True)
class SourceFile:
    """A file under the name its owner knows it by, with `/` between folders. It is read on demand."""

    name: str
    size: int
    load: Callable[[], bytes]
    sha256: str | None = None
    """The checksum of the content, where `load` verifies one."""
    peek: Callable[[int], bytes] | None = None
    """Gives so many of the first bytes, where that is cheaper than `load`."""

    @classmethod
    def of(cls, name: str, data: bytes) -> "SourceFile":
        return cls(name.replace("\\", "/"), len(data), lambda: data, peek=lambda count: data[:count])

    @property
    def path(self) -> PurePosixPath:
        return PurePosixPath(self.name)

    def read(self) -> bytes:
        """The content, unpacked if it is gzip. A large file that isn't data is refused without being loaded."""
        self._check_head()
        _check_size(self.name, self.size)
        data = self.load()
        return _gunzip(self.name, data) if data.startswith(_GZIP) else data

    def bytes_to_keep(self) -> bytes:
        """What there is to hash or keep: the bytes as they came, but of a large binary only the first ones."""
        try:
            self._check_head()
        except UnusableFile:
            return self.peek(_PEEK_BYTES) if self.peek else b""
        return self.load()

    def _check_head(self) -> None:
        if self.size < _LARGE_BYTES or not self.peek or self.path.suffix.lower() in (*workbooks.SUFFIXES, ".eval"):
            return
        head = self.peek(_PEEK_BYTES)
        if head.startswith(_GZIP):
            try:
                head = zlib.decompressobj(wbits=31).decompress(head, HEAD_BYTES)
            except zlib.error:  # unpacking it will say what is wrong
                return
        check_is_text(self.name, head[:HEAD_BYTES])


def from_paths(paths: Iterable[StrPath]) -> list[SourceFile]:
    """The files at these paths: folders are walked, and a zip that is named itself is opened."""
    files: dict[str, SourceFile] = {}
    for given in paths:
        path = Path(os.path.expanduser(given))
        try:
            found = list(_walk(path) if path.is_dir() else _single(path))
        except (OSError, ValueError) as error:
            raise InputError(f"can't be read: {getattr(error, 'strerror', error)}", str(given)) from error
        if not found:
            raise InputError("holds no files", str(given))
        files.update((file.name, file) for file in found)
    return list(files.values())


def from_uploads(uploads: Iterable[tuple[str, bytes]]) -> list[SourceFile]:
    """Uploaded names and bytes as files. Files that share a name are told apart by a number."""
    files: list[SourceFile] = []
    taken: set[str] = set()
    for position, (name, data) in enumerate(uploads, 1):
        file = SourceFile.of(f"{name} (file {position})" if name in taken else name, data)
        taken.add(name)
        if not _is_hidden(file.path):
            files.extend(_unzip(file) if _is_archive(name, data) else [file])
    return files


def without_binaries(uploads: Uploads) -> Uploads:
    """What is worth keeping of these uploads. A zip stays whole, since its members are read from it."""
    return [
        (name, data if _is_archive(name, data) else SourceFile.of(name, data).bytes_to_keep()) for name, data in uploads
    ]


def _is_archive(name: str, data: bytes) -> bool:
    return data.startswith(b"PK") and not name.lower().endswith(_PACKED_ARRAYS)


def fingerprint(parts: Iterable[str]) -> str:
    """A short, stable id for a sequence of strings."""
    return hashlib.sha256("\0".join(parts).encode()).hexdigest()[:12]


def inner_path(name: str, owner: str) -> PurePosixPath:
    """A path from a manifest or a zip, refused if it could leave its folder."""
    path = PurePosixPath(name.replace("\\", "/"))
    if path.is_absolute() or ".." in path.parts or not path.parts or re.match(r"[A-Za-z]:", name) or "\0" in name:
        raise InputError(f"the path {name!r} leaves its folder, so it is refused. Get a fresh copy.", owner)
    return path


def _is_hidden(path: PurePosixPath) -> bool:
    """Such as `.DS_Store`, or the lock file of a workbook that is open."""
    return any(part.startswith((".", "~$")) or part == "__MACOSX" for part in path.parts)


def _check_size(name: str, size: int) -> None:
    if size > limits.FILE_BYTES:
        raise UnusableFile(f"is larger than the limit of {limits.FILE_BYTES // 2**30} GiB for one file", name)


def _on_disk(path: Path, name: str) -> SourceFile:
    def load(count: int = -1) -> bytes:
        try:
            with path.open("rb") as stream:
                return stream.read(count)
        except OSError as error:
            raise InputError(f"can't be read: {error.strerror}", name) from error

    # File names need not be valid text, and everything downstream assumes that they are.
    return SourceFile(name.encode(errors="replace").decode(), path.stat().st_size, load, peek=load)


def _single(path: Path) -> list[SourceFile]:
    if not path.is_file():
        raise InputError("is not a regular file" if path.exists() else "no such file or folder", str(path))
    file = _on_disk(path, path.as_posix())
    with path.open("rb") as stream:
        return _unzip(file) if stream.read(2) == b"PK" else [file]


def _walk(root: Path) -> Iterator[SourceFile]:
    shown = root if root.name not in ("", "..") else Path(root.resolve().name)
    count = 0
    visited: set[str] = set()
    for folder, folders, names in os.walk(root, followlinks=True):
        if (real := os.path.realpath(folder)) in visited:  # a link back to a folder that has been read
            folders.clear()
            continue
        visited.add(real)
        folders[:] = sorted(name for name in folders if not _is_hidden(PurePosixPath(name)))
        count += len(names) + len(folders)
        if count > limits.FILE_COUNT:
            raise InputError(f"holds more than {limits.FILE_COUNT:,} files. Name a folder inside it.", str(root))
        for name in sorted(names):
            path = Path(folder, name)
            if not _is_hidden(PurePosixPath(name)) and path.is_file():
                yield _on_disk(path, (shown / path.relative_to(root)).as_posix())


def _too_large_unpacked(name: str) -> InputError:
    return InputError(f"unpacks to more than the limit of {limits.UNPACKED_BYTES // 2**30} GiB", name)


def _gunzip(name: str, data: bytes) -> bytes:
    try:
        with gzip.GzipFile(fileobj=io.BytesIO(data)) as stream:
            # Seeking measures the content without holding it.
            if stream.seek(limits.UNPACKED_BYTES + 1) > limits.UNPACKED_BYTES:
                raise _too_large_unpacked(name)
            stream.seek(0)
            return stream.read()
    except _ARCHIVE_FAULTS as error:
        raise InputError(f"is a damaged or cut-off gzip file ({error}). Pack it again.", name) from error


def _unzip(file: SourceFile) -> list[SourceFile]:
    """A workbook or an Inspect log stays one file."""
    found = members(file)
    is_workbook = any(each.name.removeprefix(f"{file.name}/") in _WORKBOOK_PARTS for each in found)
    return [file] if is_workbook or is_inspect_log(file, found) else found


def is_inspect_log(file: SourceFile, found: Sequence[SourceFile]) -> bool:
    names = {each.name.removeprefix(f"{file.name}/") for each in found}
    return "_journal/start.json" in names or ("header.json" in names and any("_epoch_" in name for name in names))


def members(file: SourceFile) -> list[SourceFile]:
    """The files in a zip."""
    _check_size(file.name, file.size)
    try:
        archive = zipfile.ZipFile(io.BytesIO(file.load()))
    except _ARCHIVE_FAULTS as error:
        raise InputError(f"is a damaged or cut-off zip ({error}). Pack it again.", file.name) from error
    packed = [member for member in archive.infolist() if member.filename and not member.is_dir()]
    if len(packed) > limits.FILE_COUNT:
        raise InputError(f"holds more than {limits.FILE_COUNT:,} files", file.name)
    if sum(member.file_size for member in packed) > limits.UNPACKED_BYTES:
        raise _too_large_unpacked(file.name)

    def load(member: zipfile.ZipInfo, count: int = -1) -> bytes:
        try:
            with archive.open(member) as stream:
                return stream.read(count)
        except _ARCHIVE_FAULTS as error:
            raise InputError(f"{member.filename} can't be unpacked ({error}). Pack it again.", file.name) from error

    paths = [(inner_path(member.filename, file.name), member) for member in packed]
    return [
        SourceFile(f"{file.name}/{path}", member.file_size, partial(load, member), peek=partial(load, member))
        for path, member in paths
        if not _is_hidden(path)
    ]
