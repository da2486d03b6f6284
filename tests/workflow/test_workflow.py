"""The workflow as a user runs it, on small simulated files."""

import base64
import json
import os
import re
import shutil
import signal
import time
from copy import deepcopy

import arviz
import numpy as np
import pytest
from helpers import Project, cohort

from trialwise.paths import ROOT

NASTY = "=<script>$x^$"
FAST = {"chains": 2, "warmup": 100, "draws": 100}
CONFIG = {
    "engine": "nutpie",
    "studies": {
        "mine": {
            "task": "bandit",
            "data": {"format": "table", "path": "my trials.csv"},
            "maximum_likelihood": {"models": ["all"]},
            "hierarchical": {"models": ["single_rate"], "sampler": FAST | {"draws": 20}},
            "recovery": {"replicates": 2, "sampler": FAST},
        },
        "cards": {
            "task": "wcst",
            "data": {"format": "simulated", "trials": 30, "groups": {"simulated": {"subjects": 12}}},
            "hierarchical": {"models": ["attention"], "sampler": FAST},
            "recovery": {"replicates": 0},
        },
    },
}
FITS = {"fit", "fit_family"}


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("project"))
    trials, _ = cohort("bandit", "single_rate", np.random.default_rng(0), subjects=8, trials=40)
    trials = trials.assign(group=np.where(trials.index < 160, NASTY, "control")).replace(
        {"simulated-0001": "007", "simulated-0002": "NA"}
    )
    trials[["subject", "group", "trial", "choice", "reward"]].to_csv(
        project.folder / "my trials.csv", index=False
    )
    project.configure(CONFIG)
    project.run()
    return project


@pytest.fixture
def again(finished, tmp_path):
    return Project(shutil.copytree(finished.folder, tmp_path / "with a space"))


def changed(project, study, **sections):
    config = deepcopy(CONFIG)
    config["studies"][study] |= sections
    project.configure(config)


def test_only_the_users_studies_run_and_tables_have_their_columns(finished):
    assert {path.name for path in (finished.folder / "results").iterdir()} == {"mine", "cards", "index.html"}
    columns = {
        "trials": "subject session trial choice reward",
        "subjects": "subject included exclusion_reason",
        "covariate_ranking": "covariate n f p q mutual_information rank_fcq rank_rfcq",
        "ml_fits": "subject session model n_trials log_lik aic bic laplace log_evidence alpha beta",
        "population": "sample model parameter statistic mean sd q05 q95 ess_bulk rhat",
        "subject_parameters": "sample model subject parameter mean sd q05 q95 rhat",
        "fits": "sample model engine converged divergences cpu_seconds",
        "model_comparison": "sample model elpd_waic elpd_loo elpd_diff diff_se converged",
    }
    for name, expected in columns.items():
        assert set(expected.split()) <= set(finished.table("mine", name)), name
    assert {"007", "NA"} <= set(finished.table("mine", "subject_parameters")["subject"])
    assert (
        len(
            arviz.summary(
                arviz.from_netcdf(finished.folder / "results/mine/posteriors/all/single_rate.nc"),
                var_names=["mu"],
            )
        )
        == 2
    )
    record = json.loads((finished.folder / "results/mine/provenance.json").read_text())
    assert list(record["sha256"]) == ["my trials.csv"]
    assert (record["config"]["seed"], "numba" in record["versions"]) == (1, True)


def test_pages_are_self_contained_escaped_and_honest(finished):
    page, summary = (
        (finished.folder / f"results/mine/{name}.html").read_text() for name in ("report", "summary")
    )
    assert "<script" not in page
    assert "=&lt;script&gt;$x^$" in page
    assert all(source.startswith("data:") for source in re.findall(r'src="([^"]*)"', page))
    assert "single_rate (not converged)" in page
    assert not finished.table("mine", "model_comparison")["best"].any()
    assert "my trials.csv" in page
    assert not re.search(r"my trials|simulated-000", re.sub(r'src="[^"]*"', "", summary))
    cards = (finished.folder / "results/cards/report.html").read_text()
    figures = [base64.b64decode(data).decode() for data in re.findall(r"base64,([^\"]*)", cards)]
    assert len(figures) > 10
    assert all("Simulated data" in figure for figure in figures)


def test_a_second_run_does_nothing_even_if_the_data_were_touched(again):
    (again.folder / "my trials.csv").touch()
    assert again.run() == {}


def test_a_changed_file_refits_only_its_study(again):
    with (again.folder / "my trials.csv").open("a") as file:
        file.write("new,control,1,1,1\n")
    assert again.run("--dry-run")["fit"] == 1
    assert "study=cards" not in again.output


def test_a_changed_report_setting_refits_nothing(again):
    changed(again, "mine", report={"title": "Another title"})
    assert set(again.run("--dry-run")) == {"provenance", "study_report", "index", "all"}


def test_a_changed_learner_refits_its_models_and_a_changed_figure_none(again, tmp_path):
    again.root = tmp_path / "checkout"
    shutil.copytree(ROOT, again.root, ignore=shutil.ignore_patterns(".*", "results", "downloads", "logs"))
    assert again.run("--dry-run") == {}
    with (again.root / "src/trialwise/report/style.py").open("a") as file:
        file.write("# changed\n")
    assert not FITS & set(again.run("--dry-run"))
    with (again.root / "src/trialwise/models/learners/attention.py").open("a") as file:
        file.write("# changed\n")
    jobs = again.run("--dry-run")
    assert (jobs["fit"], "fit_family" in jobs) == (1, False)


def test_tables_depend_on_neither_cores_nor_chunks_nor_the_compiler_cache(finished, project, monkeypatch):
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(project.folder / "cache"))
    shutil.copy(finished.folder / "my trials.csv", project.folder)
    changed(project, "mine", recovery={"replicates": 2, "sampler": FAST, "chunk": 1})
    names = ["population", "ml_fits", "selection", "recovery_points"]
    assert (
        project.run(*(f"results/mine/tables/{name}.csv" for name in names), cores=1)["recover_hierarchical"]
        == 2
    )
    for name in names:
        assert project.table("mine", name).equals(finished.table("mine", name)), name


def test_a_run_killed_during_a_fit_resumes(finished, again):
    target, log = "results/cards/tables/population.csv", again.folder / "logs/cards/fit/all/attention.log"
    posterior = again.folder / "results/cards/posteriors/all/attention.nc"
    log.unlink()
    process = again.start(target, "--forcerun", "fit", start_new_session=True)
    while not log.exists() and process.poll() is None:
        time.sleep(0.05)
    os.killpg(process.pid, signal.SIGKILL)
    process.communicate()
    posterior.write_text("half written")
    again.run("--unlock")
    assert again.run(target)["fit"] == 1
    assert again.table("cards", "population").equals(finished.table("cards", "population"))


def test_one_failed_fit_does_not_cost_the_others(again):
    regressions = {
        "bad": {"model": "single_rate", "covariates": ["height"]},
        "good": {"model": "single_rate", "covariates": ["group"]},
    }
    changed(again, "mine", hierarchical={"regressions": regressions, "sampler": FAST})
    again.run(*(f"results/mine/posteriors/all/{name}.nc" for name in regressions), fails=True, cores=1)
    assert (
        "fit (study mine, sample all, model bad): failed. See logs/mine/fit/all/bad.log\nThe covariate"
        " 'height'" in again.output
    )
    assert (again.folder / "results/mine/posteriors/all/good.nc").exists()


def test_a_misspelt_key_stops_the_run_before_any_job(project):
    changed(project, "mine", hierachical={})
    assert project.run(fails=True) == {}
    assert "unknown key 'hierachical'. Did you mean 'hierarchical'?" in project.output


def test_snakemakes_own_report(again):
    again.run("--report", "snakemake.html")
    assert "participant-level results" in (again.folder / "snakemake.html").read_text()


def test_use_as_a_module(project):
    project.configure({"trialwise": {"studies": {"cards": CONFIG["studies"]["cards"]}}})
    (project.folder / "Snakefile").write_text(
        "from trialwise.paths import ROOT\n"
        'module trialwise:\n    snakefile: str(ROOT / "Snakefile")\n    config: config["trialwise"]\n'
        "use rule * from trialwise as trialwise_*\n"
    )
    project.root = project.folder
    assert project.run("results/cards/tables/subjects.csv") == {
        "trialwise_simulate": 1,
        "trialwise_prepare": 1,
    }
    assert len(project.table("cards", "subjects")) == 12
