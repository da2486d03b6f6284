"""Fetches a study's data."""

from pathlib import Path

import pooch

from trialwise.errors import InputError


def download(url: str, sha256: str, path: Path) -> None:
    """The file appears at `path` only once it is whole and its checksum is right."""
    try:
        pooch.retrieve(url, f"sha256:{sha256}", fname=path.name, path=path.parent)
    except (OSError, ValueError) as error:
        raise InputError(
            f"Could not get {url}: {error}\nTry again, or save the file yourself as {path}."
        ) from error
