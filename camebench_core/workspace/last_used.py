"""Which data and runs were looked at last. Losing this costs a click, so it is a small file beside the database."""

import json
import threading
from contextlib import suppress
from pathlib import Path

import msgspec

_MOST_KEPT = 20


class LastUsed:
    def __init__(self, home: Path) -> None:
        self._path = home / "last-used.json"
        self._lock = threading.Lock()
        self._runs: dict[str, str] = {}
        """Each data's last run, or "". The latest data comes first."""
        self._noted: tuple[str, str] | None = None
        self.saved_at = 0.0
        with suppress(OSError, msgspec.DecodeError):
            self._runs = msgspec.json.decode(self._path.read_bytes(), type=dict[str, str])
            self.saved_at = self._path.stat().st_mtime

    def data_ids(self) -> list[str]:
        """The latest first."""
        return list(self._runs)

    def run_id(self, data_id: str) -> str:
        return self._runs.get(data_id, "")

    def note(self, data_id: str, run_id: str = "") -> None:
        """Writes only on a change. Without a run, the data keeps the one it had."""
        with self._lock:
            latest = (data_id, run_id or self.run_id(data_id))
            if latest == self._noted:
                return
            self._noted = latest
            earlier = [pair for pair in self._runs.items() if pair[0] != data_id]
            self._runs = dict([latest, *earlier][:_MOST_KEPT])
            with suppress(OSError):
                self._path.parent.mkdir(parents=True, exist_ok=True)
                self._path.write_text(json.dumps(self._runs), encoding="utf-8")
                self.saved_at = self._path.stat().st_mtime
