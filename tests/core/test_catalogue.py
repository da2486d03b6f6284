import numpy as np
import pytest
from helpers import cohort, models_of

from trialwise import Family
from trialwise.core.catalogue import resolve
from trialwise.core.nesting import contains, duplicates, embed
from trialwise.inference.agent import Agent

WEATHER = {model.name: model for model in resolve(["all"], models_of("wpt"))}


def test_there_are_85_weather_models_and_chance():
    assert len(WEATHER) == 86
    assert [model.name for model in resolve(["pos", "neg-t2"], WEATHER)] == [
        *(f"pos-t{t}" for t in range(1, 6)),
        "neg-t2",
    ]


def test_what_extends_what():
    def extensions(name):
        return {
            m.family
            for m in WEATHER.values()
            if contains(m, WEATHER[name]) and len(m.ranges) == len(WEATHER[name].ranges) + 1
        }

    assert extensions("single-t1") == extensions("neg-t1") == {"pos_neg"}
    assert extensions("pos_repeat_input-t1") == {"pos_neg_repeat_input"}
    assert len(extensions("pos-t1")) == 6
    assert not contains(WEATHER["pos_neg-t1"], WEATHER["pos-t2"])


def test_a_nested_model_is_reproduced_by_the_larger_one(rng):
    trials, _ = cohort("wpt", "single-t2", rng)
    models = [model for model in WEATHER.values() if model.variant == "t2"]
    for small in models:
        theta = small.low + small.width * rng.random((6, len(small.ranges)))
        for large in (large for large in models if contains(large, small)):
            expected = Agent(small, trials).log_likelihood(theta)
            np.testing.assert_allclose(
                Agent(large, trials).log_likelihood(embed(theta, small, large)), expected, atol=1e-6
            )


def test_equal_models_are_known_in_any_family():
    own = {
        "neg_2beta": Family(parameters=["alpha_neg", "beta_pos", "beta_neg"]),
        "started_low": Family(parameters=["alpha_pos", "beta_pos", "beta_neg"], fixed={"q0": -0.5}),
    }
    copies = {
        name: original
        for name, original in duplicates(models_of("wpt", own).values()).items()
        if name.endswith("t1")
    }
    assert copies == {
        "pos_2beta-t1": "pos-t1",
        "pos_repeat_2beta-t1": "pos_repeat-t1",
        "neg_2beta-t1": "neg-t1",
    }


@pytest.mark.parametrize(
    ("family", "message"),
    [
        (Family(parameters=["alpha", "alpha_pos", "alpha_neg"]), "repeat each other"),
        (Family(parameters=["alpha", "temperature"]), "no learner has"),
        (Family(parameters=["beta"], fixed={"alpha": 2}), "must stay within"),
    ],
)
def test_impossible_families_are_refused(family, message):
    with pytest.raises(ValueError, match=message):
        models_of("wpt", {"mine": family})
