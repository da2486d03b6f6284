"""Loads a user's file of learners and tasks, here and again in each job."""

import ast
import copyreg
import hashlib
import inspect
import sys
import traceback
from functools import reduce
from pathlib import Path
from types import ModuleType
from typing import Any

from trialwise.core.mistakes import innermost
from trialwise.errors import InputError
from trialwise.paths import PACKAGE


class Pluggable(type):
    """Such a class is sent to a job as its file and name, since the job cannot import it."""


def restore(file: str, name: str) -> Any:
    return reduce(getattr, name.split("."), load(file))


def send(kind: Pluggable) -> Any:
    file = getattr(sys.modules.get(kind.__module__), "__file__", None)
    imported = file is None or Path(file).resolve().is_relative_to(PACKAGE) or kind.__module__ == "__main__"
    return kind.__qualname__ if imported else (restore, (file, kind.__qualname__))


copyreg.pickle(Pluggable, send)


def with_neighbours(file: Path, found: tuple[Path, ...] = ()) -> tuple[Path, ...]:
    """The file, and the files of its folder that it imports."""
    found = (*found, file)
    for node in ast.walk(ast.parse(file.read_bytes(), str(file))):
        names = [alias.name for alias in node.names] if isinstance(node, ast.Import) else []
        names += [node.module] if isinstance(node, ast.ImportFrom) and node.module else []
        for other in (file.parent.joinpath(*name.split(".")).with_suffix(".py") for name in names):
            if other.is_file() and other not in found:
                found = with_neighbours(other, found)
    return found


def run(file: Path) -> ModuleType:
    # The module is named after its content, so that whatever shows a class's name changes with an edit.
    content = hashlib.sha256(b"".join(map(Path.read_bytes, with_neighbours(file)))).hexdigest()
    name = f"plugin_{content[:16]}"
    if name not in sys.modules or sys.modules[name].__file__ != str(file):
        module = sys.modules[name] = ModuleType(name)
        module.__file__ = str(file)
        if str(file.parent) not in sys.path:
            sys.path.append(str(file.parent))
        try:
            exec(compile(file.read_bytes(), file, "exec"), vars(module))
        except BaseException:
            del sys.modules[name]
            raise
    return sys.modules[name]


def load(path: str | Path) -> ModuleType:
    file = Path(path).resolve()
    if not file.is_file():
        raise InputError(f"There is no plugin {path}. Give its path from the working directory.")
    try:
        return run(file)
    except Exception as error:
        line = innermost(list(traceback.walk_tb(error.__traceback__))[::-1])
        place = f" at {line}\n" if line else ": "
        raise InputError(f"The plugin {path} fails{place}{type(error).__name__}: {error}") from error


def defined_in(module: ModuleType) -> list[Any]:
    """Its public learners and tasks."""
    own = [kind for kind in vars(module).values() if isinstance(kind, Pluggable)]
    return [kind for kind in own if kind.__module__ == module.__name__ and kind.__name__[0] != "_"]


def source_files(kind: type) -> set[Path]:
    """The files of a class and of those that it builds on."""
    return {Path(inspect.getfile(base)) for base in kind.__mro__ if isinstance(base, Pluggable)}
