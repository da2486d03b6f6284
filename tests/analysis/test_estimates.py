import numpy as np
import pandas as pd
import pytest
from helpers import cohort, models_of

import trialwise
from trialwise.analysis.candidates import decision, model_choice
from trialwise.analysis.estimates import estimate, marked
from trialwise.analysis.reliability import retest
from trialwise.analysis.settings import Groups
from trialwise.inference.agent import Agent
from trialwise.inference.settings import Assumptions

MODELS = models_of("wcst")


def test_adjusted_estimates_undo_shrinkage_and_a_parameter_that_does_not_vary_is_marked():
    def group(low):
        return {"subjects": 100, "parameters": {"alpha": 0.5, "beta": {"uniform": [low, low + 3]}}}

    data = trialwise.simulate("wcst", "single_rate", trials=60, groups={"a": group(1), "b": group(3)})
    found = estimate(
        Agent(MODELS["single_rate"], data.trials), data.trials, data.subjects, Assumptions(), Groups()
    )
    both = found.values.join(data.subjects.set_index("subject")[["group", "true_beta"]])
    assert np.polyfit(both["true_beta"], both["beta"], 1)[0] == pytest.approx(1, abs=0.15)
    np.testing.assert_allclose(both.groupby("group")["alpha"].mean(), 0.5, atol=0.05)
    tests = marked(pd.DataFrame({"measure": ["accuracy", "alpha", "beta"]}), found, 0.7)
    assert tests["poorly_recovered"].tolist() == [False, True, False]


def test_a_difference_between_groups_is_not_reliability(rng):
    """Within a group, everyone's beta is drawn afresh each day."""
    trials, _ = cohort("wcst", "single_rate", rng, subjects=120, trials=200)
    number = pd.factorize(trials["subject"])[0]
    trials = trials.assign(subject=(number // 2).astype(str), session=(number % 2).astype(str))
    subjects = pd.DataFrame({"subject": np.arange(60).astype(str), "group": ["a", "b"] * 30})
    theta = np.column_stack(
        [rng.uniform(0.1, 0.9, 60).repeat(2), rng.uniform(1, 5, 120) + np.tile([0, 0, 4, 4], 30)]
    )
    agent = Agent(MODELS["single_rate"], Agent(MODELS["single_rate"], trials).play(theta, rng))
    behaviour = pd.DataFrame({"score": theta[:, 1]}, pd.MultiIndex.from_frame(agent.sequences))
    table = retest(agent, behaviour, subjects, Assumptions(), 0.95, rng).set_index("measure")
    assert table.loc["beta", "q95"] < 0.7 < table.loc["alpha", "q05"]
    assert abs(table.loc["score", "icc"]) < 0.3


def test_a_stated_model_is_used_and_a_better_one_is_named(rng):
    trials, _ = cohort("wcst", "attention", rng, subjects=20)
    models = [MODELS["single_rate"], MODELS["attention"]]
    assert model_choice(models, trials, Assumptions()).query("selected")["model"].item() == "attention"
    step = decision(model_choice(models, trials, Assumptions(), "single_rate"), stated=True).iloc[0]
    assert step["chosen"] == "single_rate"
    assert "attention predicts a new person clearly better" in step["account"]


def test_a_real_covariate_earns_its_place_and_an_idle_one_does_not(rng):
    data = trialwise.simulate("wcst", "single_rate", subjects=60, trials=60)
    data.subjects["idle"] = rng.normal(size=60)
    plain, real, idle = (
        trialwise.fit(data, "single_rate", engine="em", regression={"covariates": names})
        for names in ([], ["true_beta"], ["idle"])
    )
    assert trialwise.compare([plain, idle, real]).query("best")["model"].item() == real.name
    assert trialwise.compare([plain, idle]).query("best")["model"].item() == plain.name
