"""The file that a run is written to as it goes, and from which the same run goes on."""

import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import msgspec
from filelock import FileLock, Timeout

from camebench_core.files.sources import fingerprint
from camebench_core.problems import InputError, counted, some_of
from camebench_core.systems.rows import PlainRow, Recipe, as_jsonl

_ROW_START = b'{"trajectory":'


class OutFile:
    """Use `open_out_file`."""

    def __init__(self, path: Path, recipe: Recipe) -> None:
        self._name, self._path = str(path), path.resolve()
        with self._using():
            self._path.parent.mkdir(parents=True, exist_ok=True)
            if self._path.exists() and not self._path.is_file():
                raise self._refusal("is not a file")
            content = self._path.read_bytes() if self._path.exists() else b""
            tempfile.TemporaryFile(dir=self._path.parent).close()  # fails now, before anything is paid for
        found = self._parse(content)
        self.warnings: list[str] = []
        self.rows = {row.key: row for row in self._same_run(found, recipe)}
        self._written: bytes | None = content

    def append(self, row: PlainRow) -> None:
        self.rows[row.key] = row
        with self._using(), self._path.open("ab") as file:
            file.write(as_jsonl([row]))
        self._written = None

    def replace(self, rows: Iterable[PlainRow]) -> None:
        """All at once, so that a kill leaves the old rows or the new."""
        self.rows = {row.key: row for row in rows}
        if (content := as_jsonl(self.rows.values())) != self._written:
            with self._using():
                (draft := self._path.with_name(f".{self._path.name}.part")).write_bytes(content)
                draft.replace(self._path)
            self._written = content

    def _parse(self, content: bytes) -> list[PlainRow]:
        *lines, last = content.split(b"\n")
        decoder = msgspec.json.Decoder(PlainRow)
        try:
            rows = [decoder.decode(line) for line in lines if line.strip()]
            return rows if _is_torn(last) else [*rows, decoder.decode(last)]
        except (msgspec.DecodeError, UnicodeError):
            raise self._refusal("already exists, and is not a run that this command wrote") from None

    def _same_run(self, rows: Sequence[PlainRow], recipe: Recipe) -> Sequence[PlainRow]:
        edited = []
        for row in rows:
            origin = recipe.origin_of(row.key)
            is_retried = origin and origin.run and row.origin.run and not row.has_context
            if not origin or (row.origin.run != origin.run and not is_retried):
                raise self._refusal("holds another run")
            if row.origin.data != origin.data:
                raise self._refusal("holds a run on other data")
            if row.origin.code != origin.code:
                edited.append(row)
        changes = {name: each for row in rows for name, each in _changes(row, recipe).items()}
        # A mistyped reader shows only after retrieval, which must not be lost to it.
        may_switch = all("reader" in row.settings and row.prediction is None for row in rows)
        if list(changes) == ["reader"] and may_switch and "reader" in recipe.settings:
            self.warnings.append(f"{self._name} has no answers yet, so its reader changes: {changes['reader']}.")
            rows = [msgspec.structs.replace(row, settings=recipe.settings) for row in rows]
        elif changes:
            raise self._refusal(f"holds a run with other settings ({some_of(list(changes.values()))})")
        older = sum(row.has_context for row in edited)
        if older and len(edited) == len(rows):
            if all(row.has_context for row in rows):  # nothing failed, so the edit is no repair
                raise self._refusal("holds a run of an earlier version of this system's code")
            self.warnings.append(
                f"The system's code was edited since {self._name} was begun. Its {counted(older, 'finished row')} "
                "from the earlier code will stay; delete the file to run them again."
            )
        return rows

    def _refusal(self, fault: str) -> InputError:
        return InputError(fault, self._name, advice="It was left untouched. Choose another file, or delete this one.")

    @contextmanager
    def _using(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise InputError(f"can't be written ({error.strerror})", self._name) from error


@contextmanager
def open_out_file(path: Path, recipe: Recipe) -> Iterator[OutFile]:
    """Refuses a file that holds anything but this same run, or that another process is writing."""
    lock = FileLock(Path(tempfile.gettempdir(), f"camebench-{fingerprint((ascii(path.resolve()),))}.lock"))
    try:
        lock.acquire(blocking=False)
    except Timeout:
        raise InputError("is being written by another command", str(path)) from None
    try:
        yield OutFile(path, recipe)
    finally:
        lock.release()


def _is_torn(line: bytes) -> bool:
    """Whether this is nothing, or what a kill leaves of one of our rows."""
    try:
        msgspec.json.decode(line)
    except (msgspec.DecodeError, UnicodeError):
        return _ROW_START.startswith(line[: len(_ROW_START)])
    return False


def _changes(row: PlainRow, recipe: Recipe) -> dict[str, str]:
    sides = [
        {name: msgspec.json.encode(value, order="sorted").decode() for name, value in each.settings.items()}
        for each in (row, recipe)
    ]
    return {
        name: f"{name} was {sides[0].get(name, 'not set')} and is now {sides[1].get(name, 'not set')}"
        for name in sides[0] | sides[1]
        if sides[0].get(name) != sides[1].get(name)
    }
