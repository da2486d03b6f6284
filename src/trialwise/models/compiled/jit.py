"""Compiles functions for one learner at a time, and keeps the machine code between jobs."""

import hashlib
from collections.abc import Callable
from functools import cache
from pathlib import Path
from types import FunctionType
from typing import Any

import llvmlite.binding
import numba
import platformdirs
from numba.extending import register_jitable

from trialwise.models.compiled.memory import INLINE

step = register_jitable(**INLINE)
"""Marks a function that is compiled into its callers."""


@cache
def fingerprint(file: str) -> str:
    # numba's own check would miss a change to a learner, which lives outside the compiled function's file.
    sources = [*sorted(Path(file).parent.glob("*.py")), *sorted(Path(__file__).parents[1].rglob("*.py"))]
    machine = numba.__version__ + llvmlite.binding.get_host_cpu_features().flatten()
    return hashlib.sha256(b"".join(map(Path.read_bytes, sources)) + machine.encode()).hexdigest()[:16]


def specialise(function: Callable, label: str, **constants: Any) -> Any:
    """Compile `function` with some of its globals replaced by `constants`, which `label` identifies.

    A closure would do the same, but numba cannot find one that holds compiled functions in its cache.
    """
    copy = FunctionType(function.__code__, function.__globals__ | constants)
    copy.__qualname__ = f"{function.__name__}_{label}_{fingerprint(function.__code__.co_filename)}"
    # A folder each, because jobs that add different entries to one numba index can overwrite each other.
    usual = numba.config.CACHE_DIR
    numba.config.CACHE_DIR = str(Path(usual or platformdirs.user_cache_dir("trialwise"), copy.__qualname__))
    try:
        return numba.njit(copy, cache=True, nogil=True, error_model="numpy")
    finally:
        numba.config.CACHE_DIR = usual
