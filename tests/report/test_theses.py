"""What the theses have: summed families, tests two parameters apart, and mRMR against parameters."""

import numpy as np
import pandas as pd
import pytest
from helpers import models_of
from scipy import stats

from trialwise.analysis import bms
from trialwise.analysis.association import parameter_correlations
from trialwise.analysis.nested import nested_tests
from trialwise.analysis.ranking import rank_by_f


def test_summed_families_count_their_models_people():
    """Where everyone's model is certain, the posterior is a Dirichlet of the counts."""
    evidence = pd.DataFrame(500 * np.eye(3)[[0] * 4 + [1] * 3 + [2] * 2], columns=list("abc"))
    table = bms.select_summed(evidence, {"one": ["a"], "two": ["b", "c"]}).table
    assert list(table["alpha"]) == pytest.approx([4.5, 5.5])
    assert table["exceedance"][0] == pytest.approx(stats.beta.sf(0.5, 4.5, 5.5))


def test_two_added_parameters_have_two_degrees_of_freedom():
    models = [models_of("wpt")[name] for name in ("pos-t5", "pos_neg_repeat-t5")]
    fits = pd.DataFrame({"model": [model.name for model in models], "log_lik": [-50.0, -47.0]})
    fits = fits.assign(subject="a", session="1", **dict.fromkeys(models[1].parameters, 0.5))
    tests = nested_tests(fits, pd.DataFrame({"subject": ["a"], "included": True}), models)[
        "likelihood_ratios"
    ]
    assert list(tests["p"]) == pytest.approx([np.exp(-3)])


def test_mrmr_ranks_a_copy_behind_a_weaker_independent_covariate(rng):
    strong, weak, noise, error = rng.normal(size=(4, 400))
    table = pd.DataFrame({"strong": strong, "copy": strong + 0.3 * noise, "weak": weak})
    estimates = pd.DataFrame({"rate": strong + 0.7 * weak + 0.5 * error})
    tests = parameter_correlations(estimates, table, False, rng)
    assert list(tests["f"].rank(ascending=False)) == [1, 2, 3]
    assert list(rank_by_f(tests, table, estimates)) == [1, 3, 2]
