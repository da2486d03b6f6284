"""Removes the results that a config no longer gives. Only files with a receipt are ever touched."""

import json
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from trialwise.upkeep import receipts
from trialwise.upkeep.receipts import RESULTS, Receipt

LOGS = Path("logs")
OWNERS = Path(receipts.FOLDER, "configs.txt")


def config_name(files: Iterable[Path]) -> str:
    """Relative where it can be, so that a copied folder knows its config again."""
    here, paths = Path.cwd().resolve(), [Path(file).resolve() for file in files]
    names = [str(path.relative_to(here) if path.is_relative_to(here) else path) for path in paths]
    return json.dumps(names)


def owners(folder: Path) -> set[str]:
    """The configs that have run this study."""
    path = folder / OWNERS
    return set(path.read_text(encoding="utf-8").splitlines()) if path.exists() else set()


def set_owners(folder: Path, configs: set[str]) -> None:
    (folder / OWNERS).parent.mkdir(parents=True, exist_ok=True)
    (folder / OWNERS).write_text("".join(f"{name}\n" for name in sorted(configs)), encoding="utf-8")


def claim(folder: Path, config: str) -> None:
    set_owners(folder, owners(folder) | {config})


def still_exists(config: str) -> bool:
    return all(Path(file).exists() for file in json.loads(config))


def delete(file: Path) -> None:
    """Along with the folders that this leaves empty."""
    if file.is_symlink() or file.is_file():
        file.unlink()
    with suppress(OSError):
        for folder in [file, *file.parents[:-2]]:
            if folder.exists():
                folder.rmdir()


def files_of(result: Path, receipt: Receipt) -> list[Path]:
    if result.is_dir():
        return [file for file in result.iterdir() if file.name in {*receipt.members, ".snakemake_timestamp"}]
    return [result] if result.exists() else []


def logs_of(receipt: Receipt) -> list[Path]:
    """They can quote ids, so they go with their result."""
    log = Path(receipt.log or "")
    inside = log.is_relative_to(LOGS) and ".." not in log.parts
    return [log] * inside


def remove(folder: Path, kept: set[Path]) -> Iterator[str]:
    for result, receipt in receipts.of_folder(folder).items():
        if result.resolve() in kept:
            continue
        for file in [*files_of(result, receipt), *logs_of(receipt)]:
            if file.exists() and file.resolve() not in kept:
                delete(file)
                yield f"Removed {file}"
        delete(receipts.place(result) or result)


def tidy(config: str | None, studies: Iterable[str], kept: Iterable[str]) -> Iterator[str]:
    """After a whole run, removes all but `kept` from the config's studies, past and present, and says so."""
    staying = {Path(path).resolve() for path in kept}
    for folder in sorted(RESULTS.glob("[!_.]*/")):
        others = set(filter(still_exists, owners(folder) - {config}))
        if folder.name in studies:
            yield from remove(folder, staying)
        elif config in owners(folder) and not others:
            yield from remove(folder, staying)
            delete(folder / OWNERS)
        elif config in owners(folder):
            set_owners(folder, others)
            yield f"Kept {folder}, which another config also runs."
        elif not others and (folder / "tables").is_dir():
            yield f"Kept {folder}, which this config did not make. Delete it if it is no longer wanted."
