"""What every script needs from the job that runs it: files, a random stream, a log and receipts."""

import inspect
import logging
import os
import resource
import runpy
import sys
import time
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from trialwise.core.columns import trials_of
from trialwise.errors import InputError
from trialwise.paths import ROOT
from trialwise.progress import counted
from trialwise.seeds import generator
from trialwise.storage import read_table, write_table
from trialwise.upkeep.receipts import Draft, Receipt

logger = logging.getLogger("trialwise")
PROGRESS_SECONDS = 15


class Order(NamedTuple):
    """What Snakemake says of a job."""

    rule: str
    input: Any
    output: Any
    wildcards: Any
    threads: int
    log: str
    script: str
    seed: int
    fingerprint: str
    settings: dict[str, Any]
    """The arguments of the script's `main`, which declares their types. Others only go into `fingerprint`."""


class Job:
    def __init__(self, given: Order) -> None:
        self.input, self.output, self.wildcards = given.input, given.output, given.wildcards
        self.threads, self.log = given.threads, given.log
        self.seed, self.rng = given.seed, generator(given.seed)
        self.name = f"{given.rule} ({', '.join(f'{key} {value}' for key, value in self.wildcards.items())})"
        self.last_progress = time.monotonic()

        receipt = Receipt(given.rule, dict(self.wildcards.items()), list(map(str, self.input)), str(self.log))
        self.draft = Draft(receipt, given.fingerprint, self.output)

        logging.basicConfig(
            filename=self.log, filemode="w", format="%(asctime)s %(message)s", encoding="utf-8"
        )
        logging.captureWarnings(True)
        console = logging.StreamHandler()
        console.setFormatter(logging.Formatter(f"{self.name}: %(message)s"))
        console.addFilter(self.is_news)
        logger.addHandler(console)
        logger.setLevel(logging.INFO)
        logger.info("%s, seed %d", self.name, given.seed)

    def is_news(self, record: logging.LogRecord) -> bool:
        """The console shows warnings, and the progress of long jobs."""
        if getattr(record, "progress", False) and time.monotonic() - self.last_progress >= PROGRESS_SECONDS:
            self.last_progress = time.monotonic()
            return True
        return record.levelno >= logging.WARNING

    def read(self, name: str) -> pd.DataFrame:
        return read_table(self.input[name])

    def trials(self, sample: str = "all") -> pd.DataFrame:
        """Those of the sample's included subjects."""
        return trials_of(self.read("trials"), self.read("subjects"), sample)

    def replicate(self, once: Callable[[np.random.Generator], pd.DataFrame]) -> None:
        """Run this chunk's replicates, each on a random stream of its own, and write their rows."""
        first, last = map(int, self.wildcards.chunk.split("-"))
        numbers = counted(range(first, last + 1), "replicates")
        tables = [once(generator(self.seed, n)).assign(replicate=n) for n in numbers]
        write_table(pd.concat(tables, ignore_index=True), self.output[0])

    def write(self, tables: Mapping[str, pd.DataFrame], **labels: object) -> None:
        """Each table to the output of its name, with `labels` as its first columns."""
        for name, table in tables.items():
            write_table(
                table.assign(**labels)[[*labels, *table.columns.drop(list(labels), "ignore")]],
                self.output[name],
            )


def carry_out(order: Order) -> None:
    """Runs the job's script, and vouches for its outputs if it finishes."""
    job = Job(order)
    try:
        main = runpy.run_path(str(ROOT / f"scripts/{order.script}.py"))["main"]
        wanted = list(inspect.signature(main).parameters)[1:]
        main(job, **{name: order.settings[name] for name in wanted if name in order.settings})
    except Exception as error:
        if not isinstance(error, InputError):
            logger.info("unexpected error", exc_info=True)
        logger.error("failed. See %s\n%s", order.log, error)
        sys.exit(1)
    job.draft.sign()
    used = resource.getrusage(resource.RUSAGE_SELF)
    logger.info("finished in %.1f CPU seconds, with %d MB", sum(os.times()[:4]), used.ru_maxrss / 1024)
