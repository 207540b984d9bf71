"""The file that a run is written to as it goes, and from which the same run resumes."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import msgspec
from filelock import FileLock, Timeout
from msgspec.structs import replace

from camebench_core.files.output import writing
from camebench_core.problems import InputError, counted, some_of
from camebench_core.systems.rows import Origin, PlainRow, RunSpec, as_jsonl
from camebench_core.systems.version import CodeVersion

_ROW_START = b'{"trajectory":'
_NOT_OURS = "already exists, and is not a run that this command wrote"


class OutFile:
    """Use `open_out_file`."""

    def __init__(self, path: Path, spec: RunSpec, version: CodeVersion | None, *, overwrite: bool) -> None:
        self.path, self.spec, self._version = path, spec, version
        self._path = path.resolve()
        with writing(path):
            if self._path.exists() and not self._path.is_file():
                raise self._refusal("is not a file", is_ours=False)
            self._written: bytes | None = self._path.read_bytes() if self._path.exists() else b""
        self.reader_change = ""
        found = self._parse(self._written)
        try:
            self._resume([] if overwrite else found)
        except InputError:
            if not all(row.system_failed for row in found):
                raise
            self._resume([])  # it holds no result to lose or to mix with

    def _resume(self, found: Sequence[PlainRow]) -> None:
        self._imports = {name: each for row in found if row.origin for name, each in row.origin.imports.items()}
        self.stores = {row.trajectory: row.memory_store for row in found if row.memory_store}
        """By trajectory. Like the imports, they are held apart from the rows, and written once."""
        self.rows = {row.key: _with(row, {}, ()) for row in self._same_run(found)}

    def append(self, row: PlainRow, store: tuple[Mapping[str, Any], ...] = ()) -> None:
        imports = self._version.imports() if self._version else {}
        new = {name: digest for name, digest in imports.items() if name not in self._imports}
        with writing(self.path), self._path.open("ab") as file:
            file.write(as_jsonl([_with(row, new, store)]))
        self.rows[row.key], self._written = row, None
        self._imports |= new
        self.stores |= {row.trajectory: store} if store else {}

    def replace(self, rows: Iterable[PlainRow]) -> None:
        """All at once, so that a kill leaves the old rows or the new."""
        self.rows = {row.key: row for row in rows}
        self._imports = self._imports if self.rows else {}
        stores, imports = dict(self.stores), dict(sorted(self._imports.items()))
        content = as_jsonl(
            _with(row, {} if place else imports, stores.pop(row.trajectory, ()))
            for place, row in enumerate(self.rows.values())
        )
        if content != self._written:
            with writing(self.path):
                (draft := self._path.with_name(f".{self._path.name}.part")).write_bytes(content)
                draft.replace(self._path)
            self._written = content

    def _parse(self, content: bytes) -> list[PlainRow]:
        *lines, last = content.split(b"\n")
        decoder = msgspec.json.Decoder(PlainRow)
        try:
            rows = [decoder.decode(line) for line in (*lines, b"" if _is_torn(last) else last) if line.strip()]
        except (msgspec.DecodeError, UnicodeError):
            raise self._refusal(_NOT_OURS, is_ours=False) from None
        if not all(row.origin for row in rows):
            raise self._refusal(_NOT_OURS, is_ours=False)
        return rows

    def _same_run(self, rows: Sequence[PlainRow]) -> Sequence[PlainRow]:
        spec, edited = self.spec, self._version.edited(self._imports) if self._version else []
        for row in rows:
            then, now = row.origin, spec.origin_of(row.key)
            if not then or not now or (then.run != now.run and not (then.run and now.run and row.system_failed)):
                raise self._refusal("holds another run")
            if then.data != now.data:
                raise self._refusal("holds a run on other data")
            if then.code != now.code:
                edited = [str(spec.settings["system"])]
        changes = {name: each for row in rows for name, each in _changes(row, spec).items()}
        # A mistyped reader shows only after retrieval, which must not be lost to it.
        may_switch = all("reader" in row.settings and row.prediction is None for row in rows)
        if list(changes) == ["reader"] and may_switch and "reader" in spec.settings:
            self.reader_change = changes["reader"]
            rows = [replace(row, settings=spec.settings) for row in rows]
        elif changes:
            raise self._refusal(f"holds a run with other settings ({some_of(list(changes.values()))})")
        if edited:
            raise self._refusal(f"holds a run of an earlier version of the code: {some_of(edited)} was edited since")
        return rows

    def _refusal(self, fault: str, *, is_ours: bool = True) -> InputError:
        return InputError(
            fault,
            str(self.path),
            advice=f"It was left untouched. Choose another file{', or start it afresh with --overwrite' * is_ours}.",
        )


@contextmanager
def open_out_file(
    path: Path, spec: RunSpec, version: CodeVersion | None, tell: Callable[[str], None], *, overwrite: bool
) -> Iterator[OutFile]:
    """Refuses a file that holds anything but this same run, or that another process is writing."""
    real = path.resolve()
    lock = FileLock(real.parent / f".{real.name}.lock")  # beside the file, where every process looks for it
    with writing(path):
        real.parent.mkdir(parents=True, exist_ok=True)
        try:
            lock.acquire(blocking=False)
        except Timeout:
            raise InputError("is being written by another command", str(path)) from None
    try:
        file = OutFile(path, spec, version, overwrite=overwrite)
        if file.reader_change:
            tell(f"warning: {path} has no answers yet, so its reader changes: {file.reader_change}.")
        if file.rows:
            tell(f"Resuming {path}, which holds {counted(len(file.rows), 'question')}.")
        yield file
    finally:
        with suppress(OSError):
            Path(lock.lock_file).unlink()
        lock.release()


def _with(row: PlainRow, imports: dict[str, str], store: tuple[Mapping[str, Any], ...]) -> PlainRow:
    return replace(row, origin=replace(row.origin or Origin(""), imports=imports), memory_store=store)


def _is_torn(line: bytes) -> bool:
    """Whether this is nothing, or what a kill leaves of one of our rows."""
    try:
        msgspec.json.decode(line)
    except (msgspec.DecodeError, UnicodeError):
        return _ROW_START.startswith(line[: len(_ROW_START)])
    return False


def _changes(row: PlainRow, spec: RunSpec) -> dict[str, str]:
    is_own_answer = row.prediction is not None and "reader" not in row.settings
    then, now = (
        {name: msgspec.json.encode(value, order="sorted").decode() for name, value in settings.items()}
        for settings in (row.settings, spec.own_answer_settings if is_own_answer else spec.settings)
    )
    return {
        name: f"{name} was {then.get(name, 'not set')} and is now {now.get(name, 'not set')}"
        for name in then | now
        if then.get(name) != now.get(name)
    }
