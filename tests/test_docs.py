"""The manual's commands. `sh` and `python` blocks run in full; the long ones in `console` blocks run dry."""

import re
import shlex
import subprocess
import sys

import pandas as pd
import pytest
import yaml
from helpers import cohort

from trialwise.config import Study
from trialwise.generated import manual, programs
from trialwise.paths import ROOT

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]


FILE = r"# (\w+\.(?:py|yaml))\n"


def blocks(page, language):
    return re.findall(
        rf"^```{language}\n(?!{FILE.replace('(', '(?:', 1)})(.*?)^```", page.read_text(), re.M | re.S
    )


def pages_with(language):
    return pytest.mark.parametrize(
        "page", [page for page in PAGES if blocks(page, language)], ids=lambda page: page.name
    )


@pytest.fixture
def folder(page, tmp_path, rng):
    """A block that starts with a file's name is saved under it."""
    for name, text in re.findall(rf"^```\w+\n{FILE}(.*?)^```", page.read_text(), re.M | re.S):
        (tmp_path / name).write_text(text)
    trials, _ = cohort("bandit", "dual_rate", rng, subjects=8, trials=40)
    trials[["subject", "trial", "choice", "reward"]].to_csv(tmp_path / "trials.csv", index=False)
    pd.DataFrame(rng.normal(-50, 2, (9, 2)), columns=["a", "b"]).to_csv(
        tmp_path / "evidence.csv", index_label="subject"
    )
    return tmp_path


def check(command, folder):
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr[-3000:]


@pages_with("sh")
def test_shell_commands(page, folder):
    check(["bash", "-ec", "\n".join(blocks(page, "sh"))], folder)
    if page.name == "tutorial.md":
        tests = pd.read_csv(folder / "results/study/tables/group_tests.csv").set_index("measure")
        assert tests.loc["beta", "t_p_holm"] < 0.001 < 0.05 < tests.loc["alpha", "t_p"]
        assert "These data are simulated" in (folder / "results/study/report.html").read_text()
        assert all((folder / path).exists() for path in re.findall(r"`(results/\S+)`", page.read_text()))


@pages_with("python")
def test_python_examples(page, folder):
    check([sys.executable, "-c", "\n".join(blocks(page, "python"))], folder)


@pages_with("console")
def test_long_commands_dry(page, folder):
    for line in "".join(blocks(page, "console")).splitlines():
        program, *arguments = shlex.split(line.removeprefix("$ "), comments=True)
        if program == "make":
            check([program, "--dry-run", *arguments], ROOT)
        elif program == "snakemake":
            check([program, *arguments, "--dry-run", "--directory", folder], ROOT)
        elif program == "trialwise":
            check([program, *arguments, "--dry-run"], folder)
        else:
            assert program in ("pip", "python", "pytest", ".ci/slurm")
            assert all(
                (ROOT / word).exists()
                for word in [program, *arguments]
                if word.startswith(("benchmarks/", ".ci/"))
            )


@pages_with("yaml")
def test_config_snippets_are_valid_parts_of_a_study(page):
    for block in blocks(page, "yaml"):
        assert Study.model_validate({"task": "wpt", "data": {"format": "simulated"}} | yaml.safe_load(block))


def test_generated_files_are_current():
    stan = programs.programs()
    assert {f"stan/{path.name}" for path in ROOT.glob("stan/*.stan")} == set(stan)
    for path, text in (manual.pages() | stan).items():
        assert (ROOT / path).read_text() == text, "run `make docs stan`"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links(page):
    for target in re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text()):
        assert (page.parent / target).exists(), target
