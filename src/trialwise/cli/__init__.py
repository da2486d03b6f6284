"""The `trialwise` command. Each subcommand imports what it needs, so that the others start quickly."""

import os
import subprocess
import sys
from pathlib import Path
from typing import Annotated, Literal

import typer

from trialwise.errors import InputError
from trialwise.paths import ROOT

commands = typer.Typer(
    help="From raw task files to reinforcement-learning fits and a report.",
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    add_completion=False,
)
CONFIG = Path("trialwise.yaml")
PASS_ON = {"allow_extra_args": True, "ignore_unknown_options": True}


def snakemake(*arguments: str | Path) -> list[str]:
    """The command that runs the workflow."""
    given = [str(argument) for argument in arguments]
    if (
        "--profile" in given[:-1]
        and given[at := given.index("--profile") + 1] == "slurm"
        and not Path("slurm").exists()
    ):
        given[at] = str(ROOT / "profiles/slurm")
    cores = [] if {"--profile", "--executor"} & set(given) else ["--cores", "all"]  # a later --cores wins
    return [sys.executable, "-m", "snakemake", *cores, "--snakefile", str(ROOT / "Snakefile"), *given]


def environment() -> dict[str, str]:
    """Snakemake starts jobs with `python`, which must be this one even if it is not activated."""
    return os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ.get('PATH', '')}"}


def engine() -> str:
    from trialwise.inference.engines.cmdstan import available

    if available():
        return "stan"
    typer.echo(
        "CmdStan was not found, so the config says `engine: nutpie`. That samples the same posterior, faster."
    )
    return "nutpie"


@commands.command()
def init(
    data: Annotated[str, typer.Argument(help="A file, folder or zip.")],
    config: Path = CONFIG,
    task: Annotated[str | None, typer.Option(help="The task, if you know it.")] = None,
    plugin: Annotated[list[Path] | None, typer.Option(help="A file with your own task or learners.")] = None,
) -> None:
    """Write a config for your files, proposing the task and the columns."""
    from trialwise.cli.propose import propose

    if config.exists():
        raise InputError(f"{config} exists. Remove it, or name another with --config.")
    config.write_text(text := propose(data, "nutpie", task, plugin or []), encoding="utf-8")
    typer.echo(f"{text}\nWrote this to {config}. Read it, then run `trialwise check` and `trialwise run`.")


@commands.command()
def check(config: Annotated[Path, typer.Argument()] = CONFIG) -> None:
    """Read a config and its data, and list every problem."""
    from trialwise.cli.check import check_config

    if not check_config(config):
        raise typer.Exit(1)


@commands.command(context_settings=PASS_ON)
def run(context: typer.Context) -> None:
    """Run a config (trialwise.yaml, unless one comes first). Further arguments go to Snakemake."""
    arguments = list(context.args)
    if not any(argument.startswith("--configfile") for argument in arguments):
        config = Path(arguments.pop(0)) if arguments and arguments[0].endswith((".yaml", ".yml")) else CONFIG
        if not config.is_file():
            raise InputError(f"There is no {config}. Write one with `trialwise init DATA`.")
        arguments.insert(0, f"--configfile={config.resolve()}")
    # Snakemake takes this process's place, so that stopping the command stops the run.
    os.execve(sys.executable, snakemake(*arguments), environment())


@commands.command(context_settings=PASS_ON)
def demo(context: typer.Context, directory: Path = Path("trialwise-demo")) -> None:
    """Run the simulated studies. Further arguments go to Snakemake."""
    directory.mkdir(parents=True, exist_ok=True)
    config = directory / "demo.yaml"
    if not config.exists():
        default = (ROOT / "config/config.yaml").read_text(encoding="utf-8")
        config.write_text(default.replace("engine: stan", f"engine: {engine()}"), encoding="utf-8")
    command = snakemake(f"--configfile={config.resolve()}", "--directory", directory, *context.args)
    if code := subprocess.run(command, env=environment(), check=False).returncode:
        raise typer.Exit(code)
    if (index := directory.resolve() / "results/index.html").exists():
        typer.echo(f"The report is at {index}")


@commands.command()
def example(folder: Path) -> None:
    """Write the tutorial's simulated files into a new folder."""
    from trialwise.cli.example import write_example

    typer.echo(f"Wrote {write_example(folder)} files of simulated people to {folder}.")


@commands.command()
def bms(
    file: Annotated[
        str, typer.Argument(help="Subjects x models of log evidence; the first column is the subject.")
    ],
    seed: int = 1,
    score: Annotated[
        Literal["log-evidence", "bic", "aic"] | None,
        typer.Option(help="What the table holds, if it is positive."),
    ] = None,
) -> None:
    """Random-effects model selection. Prints CSV."""
    from trialwise.analysis.bms import select
    from trialwise.readers.evidence import read_evidence
    from trialwise.seeds import generator
    from trialwise.storage import as_csv

    typer.echo(as_csv(select(read_evidence(file, score), generator(seed)).table), nl=False)


def app() -> None:
    try:
        commands()
    except InputError as error:
        sys.exit(str(error))
