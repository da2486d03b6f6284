"""Opt-in: `pytest -m install` builds the wheel and uses it from a plain virtual environment."""

import os
import subprocess
import sys

import pytest
from helpers import cohort

from trialwise.paths import ROOT


@pytest.mark.install
def test_the_wheel_works_outside_the_checkout_and_without_cmdstan(tmp_path, rng):
    venv, work = tmp_path / "venv", tmp_path / "work"
    work.mkdir()
    subprocess.run(
        [sys.executable, "-m", "pip", "wheel", "--no-deps", "--quiet", "-w", tmp_path, ROOT], check=True
    )
    subprocess.run([sys.executable, "-m", "venv", venv], check=True)
    subprocess.run([venv / "bin/pip", "install", "--quiet", *tmp_path.glob("*.whl")], check=True)
    package = next(venv.glob("lib/*/site-packages/trialwise"))
    before = {path: path.stat().st_mtime for path in package.rglob("*")}

    def trialwise(*arguments, fails=False):
        # The environment is not even activated.
        plain = {"PATH": os.defpath, "HOME": str(tmp_path)}
        done = subprocess.run(
            [venv / "bin/trialwise", *arguments], cwd=work, env=plain, capture_output=True, text=True
        )
        assert bool(done.returncode) == fails, done.stderr[-3000:]
        return done.stdout + done.stderr

    cohort("bandit", "single_rate", rng, subjects=10, trials=50)[0].to_csv(work / "trials.csv", index=False)
    assert "engine: nutpie" in trialwise("init", "trials.csv")
    assert "Ready to run" in trialwise("check")
    assert "Set `engine: nutpie`" in trialwise(
        "run", "results/study/tables/fits.csv", "--config", "engine=stan", fails=True
    )
    trialwise("run")
    assert (work / "results/study/report.html").exists()
    assert "engine: nutpie" in trialwise("demo", "results/simulated_adults/tables/subjects.csv")
    assert {path: path.stat().st_mtime for path in package.rglob("*")} == before
