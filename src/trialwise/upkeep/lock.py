"""One run at a time in a folder. The operating system frees the lock however its holder ends."""

from pathlib import Path

from filelock import BaseFileLock, FileLock, Timeout

from trialwise.errors import InputError


def folder_lock() -> BaseFileLock:
    """It lasts as long as the caller keeps it."""
    lock = FileLock(Path(".snakemake/trialwise.lock"))
    try:
        lock.acquire(blocking=False)
    except Timeout:
        raise InputError(
            f"Another run is working in {Path.cwd()} and holds its lock. Wait for it to end, or stop it."
        ) from None
    return lock
