"""Runs each job's script in a copy of a process that has loaded the libraries already.

Snakemake still decides what runs and when. Its `script:` would start Python afresh for every job, and the
imports alone take longer than most jobs do.
"""

import atexit
import gc
import multiprocessing
import os
import tempfile
import threading
from collections import Counter
from collections.abc import Iterable, Mapping
from multiprocessing import connection, forkserver
from pathlib import Path
from typing import Any

from snakemake.iocontainers import Namedlist
from snakemake_interface_common.exceptions import WorkflowError

from trialwise.fingerprints import reached
from trialwise.job import Order, carry_out
from trialwise.paths import PACKAGE
from trialwise.upkeep.receipts import installed

CONTEXT = multiprocessing.get_context("forkserver")
CHILDREN = threading.Lock()
"""Starting a process polls all the others. If two threads read one exit code, the second sees a failure."""
THREAD_LIMITS = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS")


def preload(scripts: Iterable[Path]) -> None:
    """Given each job's script, loads the modules that several of them will need."""
    uses = Counter(file for script in scripts for file in reached(script) if file.is_relative_to(PACKAGE))
    shared = [file.relative_to(PACKAGE.parent).with_suffix("") for file, n in uses.items() if n > 1]
    modules = sorted(".".join(path.parts).removesuffix(".__init__") for path in shared)
    # ArviZ inspects every module that was loaded before it, so nutpie, which brings it, goes first.
    modules.sort(key=lambda name: not name.endswith("nutpie"))
    CONTEXT.set_forkserver_preload(["__main__", __name__, *modules])


def in_copy(order: Order, temporary: str) -> None:
    gc.freeze()  # else each collection would go through all that was imported
    os.environ["TMPDIR"] = tempfile.tempdir = temporary
    carry_out(order)


def run_script(given: Mapping[str, Any]) -> None:
    """`given` holds the variables of a rule's `run:` block."""
    # A job's threads are for its chains.
    os.environ.update(dict.fromkeys(THREAD_LIMITS, "1"))
    named = {key: Namedlist(toclone=given[key], plainstr=True) for key in ("input", "output", "wildcards")}
    order = Order(
        given["rule"], **named, threads=given["threads"], log=str(given["log"][0]), **given["params"].settings
    )
    process = CONTEXT.Process(target=in_copy, args=(order, str(given["resources"].tmpdir)))
    with CHILDREN:
        process.start()
    connection.wait([process.sentinel])
    with CHILDREN:
        process.join()
    if process.exitcode:
        killed = " It was killed, perhaps for want of memory." * (process.exitcode < 0)
        raise WorkflowError(f"The job failed.{killed} See {order.log}")


installed()  # in the server, so that each job inherits the answer
# Waiting for the server is what makes the jobs' CPU time count as this run's.
atexit.register(forkserver._forkserver._stop)  # type: ignore[attr-defined]
