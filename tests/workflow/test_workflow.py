"""The workflow as a user runs it, on small simulated files."""

import base64
import json
import os
import re
import shutil
import signal
import subprocess
import time
from copy import deepcopy
from importlib import metadata

import arviz
import pytest
import yaml
from helpers import Project

from trialwise.paths import ROOT
from trialwise.storage import read_table

FAST = {"chains": 2, "warmup": 100, "draws": 100}
RELEASE = ROOT / "tests/data/release_0.1.0"
CONFIG = {
    "engine": "nutpie",
    "studies": {
        **yaml.safe_load((RELEASE / "config.yaml").read_text())["studies"],
        "cards": {
            "task": "wcst",
            "data": {"format": "simulated", "trials": 30, "groups": {"simulated": {"subjects": 12}}},
            "hierarchical": {"models": ["attention"], "sampler": FAST},
            "recovery": {"replicates": 0},
        },
    },
}
# Too few runs for so few draws, so that the report has an unconverged fit to show.
CONFIG["studies"]["mine"]["hierarchical"]["sampler"]["attempts"] = 4
FITS = {"fit", "fit_family"}
USERS_OWN = [
    "notes.txt",
    "tables/mine.csv",
    "figures/mine.svg",
    "regressors/all/mine.csv",
    "posteriors/all/mine.nc",
]


def unpacked(folder):
    shutil.unpack_archive(RELEASE / "folder.tar.xz", folder, filter="data")
    return folder


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    """A folder of the first release, in which its config has run again beside a new study."""
    project = Project(unpacked(tmp_path_factory.mktemp("project")))
    for name in USERS_OWN:
        (project.folder / "results/mine" / name).write_text("The user wrote this.")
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
    assert page.count("<script") == 2  # the look-up of one person, and its data
    assert "<script" not in summary
    assert "=&lt;script&gt;$x^$" in page
    assert all(source.startswith("data:") for source in re.findall(r'src="([^"]*)"', page))
    assert "single_rate (not converged)" in page
    assert not finished.table("mine", "model_comparison")["best"].any()
    assert "my trials.csv" in page
    assert not re.search(r"\bnan\b", re.sub(r'src="[^"]*"', "", page))
    assert not re.search(r"my trials|simulated-000|control", re.sub(r'src="[^"]*"', "", summary))
    cards = (finished.folder / "results/cards/report.html").read_text()
    figures = [base64.b64decode(data).decode() for data in re.findall(r"base64,([^\"]*)", cards)]
    assert len(figures) > 10
    assert all("Simulated data" in figure for figure in figures)


def files(folder):
    return {str(path.relative_to(folder)) for path in folder.rglob("*") if path.is_file()}


def test_a_folder_of_the_first_release_opens_and_reruns(finished, tmp_path):
    old, new = unpacked(tmp_path) / "results/mine", finished.folder / "results/mine"
    tables = {path.stem: read_table(path) for path in old.glob("tables/*.csv")}
    assert len(tables) == 38
    for name, table in tables.items():
        assert len(table) == len((old / f"tables/{name}.csv").read_text().splitlines()) - 1, name
    for path in old.glob("posteriors/all/*.nc"):
        assert list(arviz.from_netcdf(path)["posterior"]["subject"]) == list(
            tables["subjects"]["subject"].sort_values()
        )
    for column in ("subject", "choice", "reward"):
        assert finished.table("mine", "trials")[column].equals(tables["trials"][column])
    gone = {name for name in files(old) - files(new) if not name.startswith("figures/")}
    assert gone == {name for name in files(old) if re.search("(all|likelihood)/dual_rate", name)}
    assert all(f"Removed results/mine/{name}" in finished.output for name in gone)
    assert set(USERS_OWN) <= files(new)


def test_a_second_run_does_nothing_even_if_the_data_were_touched_and_the_metadata_lost(again):
    (again.folder / "my trials.csv").touch()
    shutil.rmtree(again.folder / ".snakemake")
    assert again.run() == {}


def test_a_changed_file_refits_only_its_study_even_without_metadata(again):
    shutil.rmtree(again.folder / ".snakemake")
    with (again.folder / "my trials.csv").open("a") as file:
        file.write("new,control,1,1,1\n")
    before = files(again.folder / "results")
    assert again.run("results/mine/tables/subjects.csv") == {"prepare": 1}
    assert files(again.folder / "results") == before
    # Nor do dates help, as after a checkout.
    shutil.rmtree(again.folder / ".snakemake")
    for path in again.folder.rglob("*"):
        os.utime(path, (1e9, 1e9))
    jobs = again.run("--dry-run")
    assert (jobs["fit"], "prepare" in jobs, "study=cards" in again.output) == (1, False, False)


def test_a_study_goes_with_its_own_config_and_not_with_another(again):
    results, fewer = again.folder / "results", CONFIG | {"studies": {"cards": CONFIG["studies"]["cards"]}}
    before = files(results)
    (again.folder / "other.yaml").write_text(yaml.safe_dump(fewer))
    subprocess.run(["trialwise", "run", "other.yaml"], cwd=again.folder, capture_output=True, check=True)
    assert files(results) == before
    shutil.rmtree(again.folder / ".snakemake")
    again.configure(fewer)
    assert set(again.run()) == {"index", "all"}
    assert files(results / "mine") == set(USERS_OWN)
    assert not files(again.folder / "logs/mine")
    assert "Removed results/mine/tables/trials.csv" in again.output


def test_a_dropped_analysis_goes_and_the_report_names_the_versions_that_made_each_result(again):
    made_with = metadata.version("nutpie")
    (again.folder / "site/nutpie-99.dist-info").mkdir(parents=True)
    (again.folder / "site/nutpie-99.dist-info/METADATA").write_text("Name: nutpie\nVersion: 99\n")
    again.path.append(again.folder / "site")
    changed(again, "mine", recovery={"replicates": 0})
    folder, asked_for = again.folder / "results/mine", "regressors/maximum_likelihood/single_rate.csv"
    again.run(f"results/mine/{asked_for}", "all")
    assert not [name for name in files(folder) if "recovery" in name]
    assert {asked_for, *USERS_OWN} <= files(folder)
    assert json.loads((folder / "provenance.json").read_text())["versions"]["nutpie"] == made_with
    assert json.loads((folder / f"receipts/{asked_for}.json").read_text())["versions"]["nutpie"] == "99"
    assert f'>nutpie</td><td class="text">{made_with}<' in (folder / "report.html").read_text()


def test_a_fit_inside_a_cluster_job_uses_a_thread_for_each_chain(again):
    changed(again, "mine", hierarchical={"models": ["all"], "samples": ["all", "top", "random"]})
    again.run("results/mine/posteriors/all/single_rate.nc", "--mode", "remote", "--dry-run", cores=4)
    assert "threads: 4" in again.output


def test_a_changed_report_setting_refits_nothing(again):
    changed(again, "mine", report={"title": "Another title"})
    assert set(again.run("--dry-run")) == {"provenance", "study_report", "index", "all"}


def test_a_changed_learner_refits_its_models_and_a_changed_figure_none(again, tmp_path):
    again.root = tmp_path / "checkout"
    shutil.copytree(ROOT, again.root, ignore=shutil.ignore_patterns(".*", "results", "downloads", "logs"))
    assert again.run("--dry-run") == {}
    for name, line in {"report/style": "changed = 1", "inference/agent": "# only a comment"}.items():
        with (again.root / f"src/trialwise/{name}.py").open("a") as file:
            file.write(line + "\n")
    jobs = again.run("--dry-run")
    assert ("study_report" in jobs, FITS & set(jobs)) == (True, set())
    with (again.root / "src/trialwise/tasks/cards/learners/attention.py").open("a") as file:
        file.write("changed = 1\n")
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


def test_a_live_run_keeps_others_out_and_a_killed_one_resumes(finished, again):
    target, log = "results/cards/tables/population.csv", again.folder / "logs/cards/fit/all/attention.log"
    posterior = again.folder / "results/cards/posteriors/all/attention.nc"
    log.unlink()
    process = again.start(target, "--forcerun", "fit", start_new_session=True)
    while not log.exists() and process.poll() is None:
        time.sleep(0.05)
    os.killpg(process.pid, signal.SIGSTOP)
    try:
        again.run(target, fails=True)
    finally:
        os.killpg(process.pid, signal.SIGKILL)
    process.communicate()
    assert "Another run is working" in again.output
    posterior.write_text("half written")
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
    project.root, project.path = project.folder, [ROOT / "src"]
    assert project.run("results/cards/tables/subjects.csv") == {
        "trialwise_simulate": 1,
        "trialwise_prepare": 1,
    }
    assert len(project.table("cards", "subjects")) == 12
