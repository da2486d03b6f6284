"""Mistakes in a user's own code, reported with that code's line."""

import inspect
import linecache
import sysconfig
import traceback
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from types import FrameType

from trialwise.errors import InputError
from trialwise.paths import PACKAGE

LIBRARIES = {"numpy", "scipy", "pandas"}


class Mistake(Exception):
    """Raised inside a learner's code, with the remedy. `blaming` adds where it happened."""


class LearnerError(InputError):
    """A learner, or a task's world, cannot be run as it is written."""


def is_library(filename: str) -> bool:
    path = Path(filename)
    if path.parent in (PACKAGE / "core", PACKAGE / "compiler") or filename.startswith("<frozen"):
        return True
    if "site-packages" in path.parts:
        return path.parts[path.parts.index("site-packages") + 1] in LIBRARIES
    return path.is_relative_to(sysconfig.get_path("stdlib"))


def quote(filename: str, line: int) -> str:
    return f"{filename}, line {line}:\n    {linecache.getline(filename, line).strip()}"


def innermost(frames: Iterable[tuple[FrameType, int]]) -> str | None:
    """The first line among `frames` that the user wrote."""
    own = ((frame.f_code.co_filename, line) for frame, line in frames)
    return next((quote(*place) for place in own if not is_library(place[0])), None)


@contextmanager
def blaming(method: Callable, place: Callable[[], str] = str) -> Iterator[None]:
    """Turns any error into one that names the user's line, or else `method`, and then the `place`."""
    try:
        yield
    except InputError:
        raise
    except Exception as error:
        code = inspect.unwrap(method).__code__
        frames = list(traceback.walk_tb(error.__traceback__))[:1:-1]
        line = innermost(frames) or quote(code.co_filename, code.co_firstlineno)
        message = str(error) if isinstance(error, Mistake) else f"{type(error).__name__}: {error}"
        if isinstance(error, IndexError):
            message += ". An index is a whole number from 0 to one less than the array's length."
        parts = [f"{method.__qualname__} fails at {line}", message, place()]
        raise LearnerError("\n".join(filter(None, parts))) from error
