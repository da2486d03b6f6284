"""The pages of awkward studies, from their raw files to a real browser."""

import json
import re
import shutil

import numpy as np
import pandas as pd
import pytest
from helpers import Project
from PIL import Image
from playwright.sync_api import sync_playwright
from scipy import stats

from trialwise.report.html import render

HOSTILE = "</script><img src=x onerror=alert(1)> $x^$ {{7*7}}"
LONG, TRIALS = "_" + "w" * 70, 30
PLUGIN = """
import trialwise

class Streak(trialwise.Learner):
    task = "bandit"
    pull = trialwise.Parameter(0, 4, "pull of <b>the last win</b>")

    def start(self, design):
        self.lead = 0.0

    def step(self, trial):
        choice = trial.choose([0, self.pull * self.lead])
        self.lead = trial.reward * (2 * choice - 1)
"""
STUDIES = {
    # Hostile labels, a group whose only person is excluded, and a fit too short to converge.
    "awkward": {
        "task": "bandit",
        "data": {
            "format": "table",
            "path": "awkward.csv",
            "columns": {"best": "best", "rt": "rt", "condition": "condition"},
        },
        "exclusions": {"subjects": ["dropped one"]},
        "hierarchical": {
            "regressions": {"both": {"model": "single_rate", "covariates": ["group", "condition"]}},
            "sampler": {"chains": 2, "warmup": 100, "draws": 20, "attempts": 1},
        },
        "groups": {"directions": {"rt": [LONG, HOSTILE]}},
        "recovery": {"replicates": 0},
        "report": {"title": HOSTILE, "interval": 0.8},
    },
    # One subject, one model, and no covariates.
    "alone": {
        "task": "bandit",
        "data": {"format": "table", "path": "alone.csv"},
        "maximum_likelihood": {"models": ["streak"]},
        "recovery": {"replicates": 0},
    },
}


def awkward_trials(rng):
    """Those in the second group are slower, and play twice. The best arm changes halfway."""
    sessions = [(f"first {n}", HOSTILE, "1", None) for n in range(7)] + [(HOSTILE, HOSTILE, "1", None)]
    sessions += [(f"second {n}", LONG, *visit) for n in range(8) for visit in [("1", "=on"), ("2", "<off>")]]
    people = pd.DataFrame([*sessions, ("dropped one", "emptied", "1", None)])
    rows = people.set_axis(["subject", "group", "session", "condition"], axis=1).merge(
        pd.DataFrame({"trial": range(TRIALS), "best": 1 + np.arange(TRIALS) // 15}), how="cross"
    )
    right = rng.random(len(rows)) < 0.7
    return rows.assign(
        choice=np.where(right, rows["best"], 3 - rows["best"]),
        reward=1 * (rng.random(len(rows)) < np.where(right, 0.8, 0.2)),
        rt=rng.normal(500 + 100 * (rows["group"] == LONG), 80).round(),
    )


@pytest.fixture(scope="module")
def trials():
    return awkward_trials(np.random.default_rng(0))


@pytest.fixture(scope="module")
def results(tmp_path_factory, trials):
    project = Project(folder := tmp_path_factory.mktemp("pages"))
    trials.to_csv(folder / "awkward.csv", index=False)
    trials[["subject", "trial", "choice", "reward"]][:TRIALS].to_csv(folder / "alone.csv", index=False)
    (folder / "streak.py").write_text(PLUGIN)
    project.configure({"engine": "nutpie", "plugins": ["streak.py"], "studies": STUDIES})
    project.run(cores=1)
    return folder / "results"


@pytest.fixture(scope="module")
def browser():
    found = next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None)
    assert found, "These tests need Chromium or Chrome on the PATH."
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=found)


@pytest.fixture
def visit(browser):
    """Opens a page, which must raise no error or dialog, and ask for no other file."""
    page, troubles, opened = browser.new_page(), [], []
    page.on("pageerror", troubles.append)
    page.on("dialog", lambda dialog: (troubles.append(dialog.message), dialog.dismiss()))
    page.on("request", lambda request: request.url.startswith("data:") or troubles.append(request.url))

    def open_page(path):
        opened.append(path.as_uri())
        page.goto(opened[-1])
        return page

    yield open_page
    page.close()
    assert troubles == opened


def section(page, title):
    return page.inner_text("body").rpartition(f"\n{title}\n")[2]


@pytest.mark.parametrize("study", STUDIES)
@pytest.mark.parametrize("name", ["report", "summary"])
def test_a_page_fits_a_phone_and_paper_and_has_no_raw_values(study, name, results, visit):
    page = visit(results / study / f"{name}.html")
    for media, width in [("screen", 360), ("print", 680)]:
        page.emulate_media(media=media)
        page.set_viewport_size({"width": width, "height": 700})
        if name == "report" and media == "screen":
            page.click("text=Next")
        assert page.evaluate("document.documentElement.scrollWidth") <= width, media
    assert page.evaluate("[...document.images].every(image => image.complete && image.naturalWidth)")
    assert not re.search(
        r"\b(nan|NaN|None(?! of)|inf|undefined|null(?! hypothesis))\b|<NA>|\{\w+[.\[}]",
        page.inner_text("body"),
    )
    assert [text for text in page.locator("th").all_text_contents() if "_" in text.replace(LONG, "")] == []


def test_every_figure_has_its_files_at_a_journals_width(results, visit):
    folder = results / "awkward"
    page = visit(folder / "report.html")
    links = page.eval_on_selector_all(
        "figure", "all => all.map(x => [...x.querySelectorAll('a')].map(a => a.getAttribute('href')))"
    )
    assert len(links) > 8
    for pdf, png, table in links:
        assert (folder / pdf).read_bytes().startswith(b"%PDF") and (folder / table).is_file()
        with Image.open(folder / png) as image:
            assert round(image.info["dpi"][0]) == 300
            assert round(image.width / 300 * 25.4) in (85, 174)


def test_hostile_labels_stay_text_and_doubts_are_stated(results, visit):
    page = visit(results / "awkward/report.html")
    assert page.inner_text("h1") == page.title() == HOSTILE
    text = page.inner_text("body")
    assert "did not converge" in section(page, "Reasons for caution").partition("Participants and data")[0]
    assert "In the regression both" not in text and "The regression both (not converged)" in text
    assert "Comparing " + LONG + ", <off> with " + HOSTILE in text
    assert "95%" not in text and "80% CI" in text
    assert "slope" not in text and "no linear trend" in text
    assert page.locator("tr", has_text="emptied").count() == 1  # among the exclusions


def test_a_sentence_has_the_numbers_that_scipy_finds(results, trials, visit):
    people = trials.groupby(["group", "subject"])["rt"].mean()
    slow, fast = people[LONG], people[HOSTILE]
    test = stats.ttest_ind(slow, fast, equal_var=False)
    text = visit(results / "awkward/report.html").inner_text("body")
    sentence = next(line for line in text.splitlines() if line.startswith("Response time was"))
    assert (
        f"as predicted, higher for {LONG} (n = 8, M = {slow.mean():.0f}, SD = {slow.std():.0f})" in sentence
    )
    assert "one-sided" in sentence and f"t({test.df:.1f}) = {test.statistic:.2f}" in sentence


def test_the_methods_tell_only_what_ran_and_cite_only_that(results, visit):
    expected = {"awkward": {"Holm", "Hoffman"}, "alone": {"Stephan"}}
    for study, cited in expected.items():
        methods = section(visit(results / study / "report.html"), "Methods").partition("References")[0]
        bibliography = (results / study / "references.bib").read_text()
        for text in (methods, bibliography):
            assert set(re.findall("Holm|Hoffman|Stephan|Piray", text)) == cited
        assert not re.search("recovery|WAIC|mixture", methods)
        assert ("maximum likelihood" in methods) == (study == "alone")
        assert (
            ("2 chains of 20 draws" in methods) == ("listed in the config" in methods) == (study == "awkward")
        )


def test_a_plugins_model_is_defined_by_its_own_code(results, visit):
    page = visit(results / "alone/report.html")
    assert "self.pull * self.lead" in page.inner_text("pre")
    assert "pull of <b>the last win</b>\t0 to 4" in page.inner_text("body")


def test_a_person_is_looked_up_and_the_summary_knows_nobody(results, trials, visit):
    page = visit(results / "awkward/report.html")
    page.fill("#who", HOSTILE)
    own = trials[trials["subject"] == HOSTILE]
    dots = page.eval_on_selector_all(
        "#person circle", "all => all.map(x => [+x.getAttribute('cy'), x.getAttribute('fill')])"
    )
    assert [[1 + (y > 13), int(fill == "#000")] for y, fill in dots] == own[
        ["choice", "reward"]
    ].to_numpy().tolist()
    assert f"Response time\t{own['rt'].mean():.0f}\t" in page.inner_text("#person")
    shades = page.eval_on_selector_all("#person rect", "all => all.map(x => +x.getAttribute('opacity'))")
    predicted = pd.read_csv(results / "awkward/regressors/all/both.csv").query("subject == @HOSTILE")
    assert shades == pytest.approx(
        predicted[["probability_1", "probability_2"]].to_numpy().ravel(), abs=0.021
    )
    page.fill("#who", "dropped one")
    assert "Excluded: listed in the config" in page.inner_text("#person")
    assert not re.search(
        "first \\d|second \\d|dropped one|emptied|<script", (results / "awkward/summary.html").read_text()
    )


def test_the_look_up_of_thousands_opens_at_once(results, visit, tmp_path):
    data = json.loads(visit(results / "awkward/report.html").text_content("#people"))
    data["people"] = [person | {"id": f"{n} {person['id']}"} for n in range(120) for person in data["people"]]
    data |= {name: data[name] * 400 for name in ("choices", "outcomes")}
    sections = {"One person": [{"kind": "Lookup", "data": data}]}
    (tmp_path / "many.html").write_text(
        render("study.html", title="", credit="", simulated=False, sections=sections)
    )
    page = visit(tmp_path / "many.html")
    assert (
        len(data["people"]) > 2000 and page.locator("*").count() < 40
    )  # nobody is drawn before being asked for
    page.fill("#who", "119 second 3")
    assert page.locator("#person circle").count() == 2 * TRIALS
