"""Progress bars, which in a log become an occasional plain line."""

import sys
from typing import Any


class _Lines:
    def write(self, text: str) -> None:
        if line := text.replace("\x1b[A", "").strip():
            print(line, file=sys.stderr)


def progress_bar(title: str, total: int, unit: str) -> Any:
    from tqdm import tqdm

    is_live = sys.stderr.isatty() or "ipykernel" in sys.modules
    file, interval = (sys.stderr, 0.1) if is_live else (_Lines(), 10)
    return tqdm(desc=title, total=total, unit=unit, disable=not total, file=file, mininterval=interval)
