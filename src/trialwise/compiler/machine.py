"""Turns a kernel's source into machine code, and calls it."""

import ctypes
from collections.abc import Sequence
from functools import cache
from typing import Any

import llvmlite
import llvmlite.binding as llvm
import numpy as np

from trialwise.compiler import kernel
from trialwise.compiler.cache import digest, kept
from trialwise.compiler.program import Program
from trialwise.compiler.vectors import DOUBLE, Lanes

POINTER, COUNT = ctypes.c_void_p, ctypes.c_int64
SIGNATURE = ctypes.CFUNCTYPE(None, POINTER, POINTER, COUNT, COUNT, POINTER, COUNT, POINTER, POINTER, POINTER)
PROCESSOR = llvm.get_host_cpu_name(), llvm.get_host_cpu_features().flatten()


def target() -> Any:
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    return llvm.Target.from_default_triple().create_target_machine(*PROCESSOR, opt=2, jit=True)


def object_code(source: str) -> bytes:
    machine, module = target(), llvm.parse_assembly(source)
    module.triple, module.data_layout = machine.triple, str(machine.target_data)
    module.verify()
    passes = llvm.create_pass_builder(machine, llvm.create_pipeline_tuning_options(speed_level=1))
    passes.getModulePassManager().run(module, passes)
    return machine.emit_object(module)


@cache
def engine(source: str) -> Any:
    """It holds the code in memory for as long as it lives."""
    code = kept(f"kernel-{digest(source, llvmlite.__version__, *PROCESSOR)}", lambda: object_code(source))
    loaded = llvm.create_mcjit_compiler(llvm.parse_assembly(""), target())
    loaded.add_object_file(llvm.ObjectFileRef.from_data(code))
    loaded.finalize_object()
    return loaded


class Kernel:
    def __init__(self, program: Program, fields: Sequence[Any], small: bool, lanes: Lanes = DOUBLE) -> None:
        self.address = engine(kernel.source(program, fields, small, lanes)).get_function_address("run")
        self.function = SIGNATURE(self.address)
        self.sums, self.rows, self.scratch = (
            len(program.sums),
            len(program.rows),
            kernel.scratch_size(program),
        )

    def __call__(
        self, data: np.ndarray, lengths: np.ndarray, theta: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """The sums and the rows. `kernel` describes the arrays."""
        theta, (blocks, trials), runs = np.ascontiguousarray(theta, float), data.shape[:2], theta.shape[1]
        sums, rows = np.empty((self.sums, runs)), np.zeros((self.rows, trials, runs))
        scratch = np.zeros(self.scratch)
        given = [
            array.ctypes.data if array.size else None for array in (data, lengths, theta, sums, rows, scratch)
        ]
        if runs:
            self.function(*given[:2], blocks, trials, given[2], runs, *given[3:])
        return sums, rows
