"""numba, for the loops that are written by hand, and the way for them to call a kernel."""

import inspect
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any

import numba
from llvmlite import ir
from numba.extending import intrinsic

from trialwise.compiler.cache import digest, folder


@contextmanager
def kept_beside(function: Callable, *more: str) -> Iterator[bool]:
    """Points numba's cache at a folder for this version of the function's package. Says if there is one."""
    # numba's own check would miss a change to a neighbouring file. A folder each, because jobs that add
    # different entries to one numba index can overwrite each other.
    here = Path(__file__)
    files = [*sorted(Path(inspect.getfile(function)).parent.glob("*.py")), here, here.with_name("native.py")]
    name = f"{function.__name__}-{digest(*more, *(file.read_text(encoding='utf-8') for file in files))}"
    usual, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str((folder() or Path()) / name)
    try:
        yield folder() is not None
    finally:
        numba.config.CACHE_DIR = usual


@cache
def compiled(function: Callable) -> Any:
    """Its machine code is kept between jobs."""
    with kept_beside(function) as keep:
        return numba.njit(function, cache=keep, nogil=True, error_model="numpy")


@intrinsic
def call(typing: Any, address: Any, given: Any) -> Any:
    """Calls the machine code at `address` with a tuple of pointers and counts."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        arguments = [builder.extract_value(values[1], i) for i in range(len(given))]
        kind = ir.FunctionType(ir.VoidType(), [argument.type for argument in arguments])
        builder.call(builder.inttoptr(values[0], kind.as_pointer()), arguments)

    return numba.void(address, given), generate
