"""What was looked at last. Losing this costs a click, so it is a small file beside the database."""

import json
import threading
from contextlib import suppress
from pathlib import Path

import msgspec

_MOST_KEPT = 20


class LastUsed:
    """Ids, the latest first, each with what was last chosen for it: a data's run, or a run's grader."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._lock = threading.Lock()
        self._choices: dict[str, str] = {}
        self._noted: tuple[str, str] | None = None
        self.saved_at = 0.0
        with suppress(OSError, msgspec.DecodeError):
            self._choices = msgspec.json.decode(self._path.read_bytes(), type=dict[str, str])
            self.saved_at = self._path.stat().st_mtime

    def ids(self) -> list[str]:
        return list(self._choices)

    def choice(self, key: str) -> str:
        return self._choices.get(key, "")

    def note(self, key: str, choice: str = "") -> None:
        """Writes only on a change. Without a choice, the id keeps the one it had."""
        with self._lock:
            latest = (key, choice or self.choice(key))
            if latest == self._noted:
                return
            self._noted = latest
            earlier = [pair for pair in self._choices.items() if pair[0] != key]
            self._choices = dict([latest, *earlier][:_MOST_KEPT])
            with suppress(OSError):
                self._path.parent.mkdir(parents=True, exist_ok=True)
                self._path.write_text(json.dumps(self._choices), encoding="utf-8")
                self.saved_at = self._path.stat().st_mtime
