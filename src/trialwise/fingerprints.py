"""Digests of the code and the data behind a job, so that it reruns when they change, and only then."""

import ast
import hashlib
import re
import sys
from collections.abc import Iterable
from functools import cache
from pathlib import Path

from trialwise.compiler.cache import kept
from trialwise.errors import InputError
from trialwise.paths import PACKAGE, ROOT
from trialwise.readers.settings import Files
from trialwise.readers.sources import checksums

IMPORT = re.compile(r"^ *from (trialwise[\w.]*) import (.*)$", re.MULTILINE)


@cache
def content(file: Path) -> bytes:
    """Of Python, only what runs, so that editing a comment or the layout refits nothing."""
    written = file.read_bytes()
    if file.suffix != ".py":
        return written
    return kept(
        f"source-{digest([written, sys.version.encode()])}", lambda: ast.unparse(ast.parse(written)).encode()
    )


@cache
def imports(file: Path) -> set[Path]:
    """The library's files that `file` imports directly."""
    names = [
        name
        for module, members in IMPORT.findall(content(file).decode())
        for name in [module, *(f"{module}.{member.split()[0]}" for member in members.split(","))]
    ]
    places = [PACKAGE.joinpath(*name.split(".")[1:]) for name in names]
    return {
        file
        for place in places
        for file in (place.with_suffix(".py"), place / "__init__.py")
        if file.is_file()
    }


def digest(parts: Iterable[bytes]) -> str:
    return hashlib.sha256(b"".join(sorted(parts))).hexdigest()[:16]


@cache
def reached(*files: Path) -> set[Path]:
    """`files`, and everything in the library that the Python ones import."""
    found, waiting = set(), set(files)
    while waiting:
        found |= waiting
        waiting = {other for file in waiting if file.suffix == ".py" for other in imports(file)} - found
    return found


@cache
def code_digest(*files: Path) -> str:
    return digest(map(content, reached(*files)))


def settings_digest(settings: dict[str, object]) -> str:
    return digest([repr(settings).encode()])


def input_checksums(data: Files) -> dict[str, str]:
    """A download that is still to come stands as the checksum that it must have."""
    pending = data.sha256 and not Path(data.path).exists()
    found = {Path(data.path).name: str(data.sha256)} if pending else checksums(data.path)
    if data.participants:
        found |= {f"participants/{name}": value for name, value in checksums(data.participants.path).items()}
    return found


def data_digest(data: Files) -> str:
    try:
        return digest(f"{name}{value}".encode() for name, value in input_checksums(data).items())
    except InputError:
        return "unreadable"  # the job then reports why, and other studies carry on


def stan_digest() -> str:
    """Of the part of every Stan program that is written by hand."""
    return code_digest(*ROOT.glob("stan/include/*.stan"))
