"""Finds CmdStan, and builds programs with it."""

import shutil
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import cmdstanpy

from trialwise.errors import InputError

MISSING = (
    "The config asks for `engine: stan`, but CmdStan was not found. Set `engine: nutpie`, which needs no"
    " compiler, or install it with `conda install -c conda-forge cmdstan` and activate that environment."
)
# Nothing here is specific to a processor, so that a program built on one node runs on another.
# The make variable of the same name would also rebuild CmdStan's main object, inside its installation.
BUILD_OPTIONS = {
    "CXXFLAGS_PROGRAM": "-DSTAN_NO_RANGE_CHECKS -DNDEBUG -O3 -fno-math-errno -fno-stack-protector"
}


def available() -> bool:
    try:
        return bool(cmdstanpy.cmdstan_path())
    except ValueError:
        return False


def build(program: Path, executable: Path, options: dict[str, Any] = BUILD_OPTIONS) -> Path:
    """Compile a copy, because CmdStan writes beside the source."""
    if not available():
        raise InputError(MISSING)
    if not program.exists():
        raise InputError(f"There is no {program.name}. Write it, or use `engine: nutpie` for this learner.")
    with TemporaryDirectory() as folder:
        source = shutil.copytree(program.parent, Path(folder, "stan"), copy_function=shutil.copyfile)
        for copied in [source, *source.rglob("*")]:
            copied.chmod(0o700)  # an installed package may be read-only
        shutil.move(cmdstanpy.compile_stan_file(source / program.name, cpp_options=dict(options)), executable)
    return executable
