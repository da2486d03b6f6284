"""Keeps what was compiled under a digest of its source. Where no folder can be written, nothing is kept."""

import hashlib
import os
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from tempfile import NamedTemporaryFile, TemporaryFile

import platformdirs


@cache
def folder() -> Path | None:
    chosen = Path(os.environ.get("NUMBA_CACHE_DIR") or platformdirs.user_cache_dir("trialwise"))
    with suppress(OSError):
        chosen.mkdir(parents=True, exist_ok=True)
        with TemporaryFile(dir=chosen):
            return chosen
    return None


def digest(*parts: str) -> str:
    return hashlib.sha256("\0".join(parts).encode()).hexdigest()[:24]


def kept(name: str, make: Callable[[], bytes]) -> bytes:
    """What `make` gave the first time that this name was asked for."""
    if (home := folder()) is None:
        return make()
    with suppress(OSError):
        content = (home / name).read_bytes()
        if hashlib.sha256(content[32:]).digest() == content[:32]:  # a full disk may have cut it short
            return content[32:]
    made = make()
    # Renamed into place, since other jobs may be reading it.
    with suppress(OSError), NamedTemporaryFile(dir=home, delete=False) as file:
        file.write(hashlib.sha256(made).digest() + made)
        file.close()
        Path(file.name).replace(home / name)
    return made
