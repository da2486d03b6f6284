"""Which results the config, data and code would no longer give. Snakemake knows only with its metadata."""

from collections.abc import Callable, Iterable
from functools import cache
from pathlib import Path

from trialwise.upkeep import receipts

Plan = Callable[[str, dict[str, str]], tuple[str, list[str]] | None]
"""From a rule and its wildcards to the job's digest and inputs today, if the config has such a job."""


def outdated(folders: Iterable[Path], plan: Plan) -> set[str]:
    """Everything in `folders` that no current receipt vouches for."""

    @cache
    def is_current(result: Path) -> bool:
        receipt = receipts.read(result)
        if not (receipt and receipt.key and (job := plan(receipt.rule, receipt.wildcards))):
            return False
        settings, inputs = job
        return receipt.key == receipts.key(settings, inputs) and all(
            is_current(Path(path)) for path in receipts.sources(inputs) if receipts.read(path)
        )

    return {
        str(path)
        for folder in folders
        for path in {*folder.rglob("*"), *receipts.of_folder(folder)}
        if not path.is_relative_to(folder / receipts.FOLDER) and not is_current(path)
    }
