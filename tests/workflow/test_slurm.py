"""Opt-in: start SLURM with `.ci/slurm`, then `pytest -m slurm`."""

import pytest
from helpers import Project

from trialwise.paths import ROOT

STUDY = {
    "task": "bandit",
    "data": {"format": "simulated", "trials": 40, "groups": {"simulated": {"subjects": 8}}},
    "maximum_likelihood": {"models": ["single_rate"]},
    "hierarchical": {"models": ["single_rate", "dual_rate"], "engines": {"dual_rate": "nutpie"}},
}
TABLES = ["population", "model_comparison", "ml_fits"]


@pytest.mark.slurm
def test_a_cluster_gives_the_same_tables(tmp_path_factory):
    local, cluster = (Project(tmp_path_factory.mktemp(name)) for name in ("local", "cluster"))
    targets = [f"results/study/tables/{name}.csv" for name in TABLES]
    for project in (local, cluster):
        project.configure({"studies": {"study": STUDY}})
    options = [
        "--slurm-status-command",
        "squeue",
        "--slurm-no-account",
        "--slurm-init-seconds-before-status-checks",
        "5",
    ]
    cluster.run(*targets, "--profile", ROOT / "profiles/slurm", *options, cores=4)
    assert cluster.output.count("has been submitted with SLURM jobid") >= 6
    assert "localrule compare_fits" in cluster.output
    local.run(*targets)
    for name in TABLES:
        assert cluster.table("study", name).equals(local.table("study", name)), name
