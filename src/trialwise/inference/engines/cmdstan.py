"""Finds CmdStan, and builds programs with it."""

from collections.abc import Iterable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import cmdstanpy

from trialwise.compiler import stan
from trialwise.compiler.cache import digest, kept
from trialwise.errors import InputError
from trialwise.inference.agent import Agent
from trialwise.paths import ROOT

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


def function_of(agent: Agent) -> str:
    return stan.body(agent.form.gradient_program, agent.model.parameters, agent.form.fields)


def source_of(agents: Iterable[Agent]) -> str:
    """One program for them all, since building takes as long for one model as for ten."""
    return stan.file([(agent.model.name, function_of(agent)) for agent in agents])


def build(source: str, executable: Path, options: dict[str, Any] = BUILD_OPTIONS) -> Path:
    """A program that was built before, from the same sources and for the same CmdStan, is reused."""
    if not available():
        raise InputError(MISSING)
    includes = {
        file.name: file.read_text(encoding="utf-8") for file in sorted(ROOT.glob("stan/include/*.stan"))
    }

    def compile_it() -> bytes:
        with TemporaryDirectory() as folder:
            Path(folder, "include").mkdir()
            for name, text in {
                "model.stan": source,
                **{f"include/{k}": x for k, x in includes.items()},
            }.items():
                Path(folder, name).write_text(text, encoding="utf-8")
            built = cmdstanpy.compile_stan_file(Path(folder, "model.stan"), cpp_options=dict(options))
            return Path(built).read_bytes()

    # The program loads CmdStan's libraries from where they were when it was built.
    installed = [
        str(Path(cmdstanpy.cmdstan_path()).resolve()),
        str(cmdstanpy.cmdstan_version()),
        repr(options),
    ]
    executable.write_bytes(kept(f"stan-{digest(source, *includes.values(), *installed)}", compile_it))
    executable.chmod(0o755)
    return executable
