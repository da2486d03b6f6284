"""Opt-in: `pytest -m install` installs trialwise in a plain virtual environment, and uses it from there."""

import os
import re
import shlex
import subprocess
import sys

import pytest
import yaml

from trialwise.paths import ROOT

pytestmark = pytest.mark.install


@pytest.fixture(scope="module")
def venv(tmp_path_factory):
    folder = tmp_path_factory.mktemp("venv")
    subprocess.run([sys.executable, "-m", "venv", folder], check=True)
    subprocess.run([folder / "bin/pip", "wheel", "--no-deps", "--quiet", "-w", folder, ROOT], check=True)
    subprocess.run([folder / "bin/pip", "install", "--quiet", *folder.glob("*.whl")], check=True)
    return folder


@pytest.fixture
def typed(venv, tmp_path):
    def run(line, fails=False):
        program, *arguments = shlex.split(line)
        # The environment is not even activated, and it has no CmdStan.
        plain = {"PATH": os.defpath, "HOME": str(venv)}
        done = subprocess.run(
            [venv / "bin" / program, *arguments], cwd=tmp_path, env=plain, capture_output=True, text=True
        )
        assert bool(done.returncode) == fails, done.stderr[-3000:]
        return done.stdout + done.stderr

    return run


def test_the_tutorial_works_from_the_wheel(venv, typed, tmp_path):
    package, tutorial = (
        next(venv.glob("lib/*/site-packages/trialwise")),
        (ROOT / "docs/tutorial.md").read_text(),
    )
    before = {path: path.stat().st_mtime for path in package.rglob("*")}
    assert "Ready to run" in "".join(map(typed, re.findall(r"```sh\n(.+)\n```", tutorial)))
    assert all((tmp_path / path).exists() for path in re.findall(r"`(results/\S+)`", tutorial))
    assert "Set `engine: nutpie`" in typed(
        "trialwise run results/study/tables/fits.csv --config engine=stan", fails=True
    )
    assert "engine: nutpie" in typed("trialwise demo results/simulated_adults/tables/subjects.csv")
    assert {path: path.stat().st_mtime for path in package.rglob("*")} == before


def test_a_plugin_works_after_installing_from_git(typed, tmp_path):
    typed(f"pip install --quiet --no-deps --force-reinstall git+{ROOT.as_uri()}")
    (tmp_path / "mine.py").write_text(
        re.findall(r"(?s)```python\n(.+?)```", (ROOT / "README.md").read_text())[0]
    )
    data = {"format": "simulated", "model": "fading", "groups": {"simulated": {"subjects": 12}}}
    study = {"task": "bandit", "data": data, "maximum_likelihood": {"models": ["fading"]}}
    (tmp_path / "trialwise.yaml").write_text(
        yaml.safe_dump({"plugins": ["mine.py"], "studies": {"own": study}})
    )
    typed("trialwise run")
    assert "share of each value that is lost" in (tmp_path / "results/own/report.html").read_text()
