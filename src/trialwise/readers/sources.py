"""The files behind a `path`. Archives are read in memory, and nothing is ever written."""

import bz2
import glob
import gzip
import hashlib
import io
import lzma
import zipfile
from collections.abc import Callable
from functools import partial
from pathlib import Path, PurePosixPath, PureWindowsPath
from typing import Any, NamedTuple

from trialwise import limits
from trialwise.errors import InputError

COMPRESSED: dict[str, Any] = {".gz": gzip, ".bz2": bz2, ".xz": lzma}


def plain_path(name: str) -> PurePosixPath:
    """Without the ending of a compressed file."""
    path = PurePosixPath(name)
    return path.with_suffix("") if path.suffix.lower() in COMPRESSED else path


class Source(NamedTuple):
    name: str
    """Relative to the folder or archive."""
    size: int
    read: Callable[[], bytes]

    @property
    def path(self) -> PurePosixPath:
        return plain_path(self.name)

    def unpacked(self) -> bytes:
        library = COMPRESSED.get(PurePosixPath(self.name).suffix.lower())
        if library is None:
            return self.read()
        try:
            content = library.open(io.BytesIO(self.read())).read(limits.BYTES + 1)
        except Exception as error:  # each library has errors of its own
            raise InputError(f"cannot be unpacked ({error}). Copy or download it again.") from error
        if len(content) > limits.BYTES:
            raise InputError(f"holds more than {limits.BYTES // 2**20} MB, unpacked. Split the study.")
        return content


def within_limits(sources: list[Source], name: str) -> list[Source]:
    if len(sources) > limits.FILES or sum(source.size for source in sources) > limits.BYTES:
        raise InputError(
            f"{name}: more than {limits.FILES} files or {limits.BYTES // 2**20} MB, unpacked. "
            "Point `path` at the task's files alone, or split the study."
        )
    return sources


def read_member(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> bytes:
    try:
        return archive.read(member)
    except Exception as error:  # zipfile raises its decompressors' own errors
        raise InputError(
            f"{member.filename}: cannot be unpacked ({error}). Download the zip again."
        ) from error


def members(path: Path) -> list[Source]:
    try:
        archive = zipfile.ZipFile(path)
    except zipfile.BadZipFile as error:
        raise InputError(f"{path.name}: not a whole zip file. Download it again.") from error
    for name in archive.namelist():
        if PureWindowsPath(name).anchor or ".." in PureWindowsPath(name).parts:
            raise InputError(
                f"{path.name}: the entry '{name}' leaves the zip's folder. Export the data again."
            )
    return [
        Source(member.filename.replace("\\", "/"), member.file_size, partial(read_member, archive, member))
        for member in archive.infolist()
        if not member.is_dir()
    ]


def list_sources(location: str) -> list[Source]:
    path = Path(location)
    if path.is_file() and path.suffix.lower() == ".zip":
        found = members(path)
    else:
        if path.is_dir():
            named = {file.relative_to(path).as_posix(): file for file in path.rglob("*")}
        elif path.is_file():
            named = {path.name: path}
        else:
            fixed = (
                next(parent for parent in path.parents if not glob.has_magic(str(parent)))
                if path.parents
                else path
            )
            named = {
                file.relative_to(fixed).as_posix(): file for file in fixed.glob(str(path.relative_to(fixed)))
            }
        found = [
            Source(name, file.stat().st_size, file.read_bytes)
            for name, file in named.items()
            if file.is_file()
        ]
    litter = (".", "~$", "__MACOSX")
    found = [source for source in found if not any(part.startswith(litter) for part in source.path.parts)]
    if not found:
        raise InputError(f"No files at '{location}'. Check `path`, which is relative to {Path.cwd()}.")
    return within_limits(sorted(found, key=lambda source: source.name), location)


def checksums(location: str) -> dict[str, str]:
    path = Path(location)
    if path.is_file():
        within_limits([Source(path.name, path.stat().st_size, path.read_bytes)], location)
        with path.open("rb") as file:
            return {path.name: hashlib.file_digest(file, "sha256").hexdigest()}
    return {source.name: hashlib.sha256(source.read()).hexdigest() for source in list_sources(location)}
