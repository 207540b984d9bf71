"""The key under which hidden settings get their digests. It never leaves this machine."""

import os
import tempfile
from contextlib import suppress
from pathlib import Path


def secret_key(home: Path) -> bytes:
    """Where it can't be kept, it holds for this process alone: a run with a secret then doesn't resume."""
    path, key = home / "secret.key", os.urandom(32)
    with suppress(OSError):
        if not path.exists():
            home.mkdir(parents=True, exist_ok=True)
            with tempfile.NamedTemporaryFile(dir=home, delete=False) as draft:  # only its owner can read it
                draft.write(key)
            os.replace(draft.name, path)
        return path.read_bytes()
    return key
