"""Quick runs of the benchmark of error rates. Limits allow three standard errors of so few cohorts."""

import numpy as np
import questions
from questions import Design

BANDIT, WEATHER = Design("bandit", 30, 100), Design("wpt", 30, 100)


def answers(question, designs, cohorts, rng):
    found = {}
    for cohort in range(cohorts):
        for name, value in question(designs[cohort % len(designs)], rng).items():
            found.setdefault(name, []).append(float(value))
    return found


def at_most(rate, values, each=1):
    """`each` is the number of tests behind a value."""
    return np.mean(values) <= rate + 3 * np.sqrt(rate * (1 - rate) / (each * len(values)))


def test_days_that_differ_are_no_drug_effect_and_reliability_is_found(rng):
    found = answers(questions.sessions, [BANDIT], 6, rng)
    assert at_most(0.1, found["drug: interval excludes 0"], each=2)
    errors = [x - float(name.split()[-1]) for name, xs in found.items() if "truly" in name for x in xs]
    assert abs(np.mean(errors)) < 0.1


def test_a_covariate_is_credited_to_its_own_parameter(rng):
    found = answers(questions.covariate, [Design("wpt", 150, 60)], 6, rng)
    assert at_most(0.05, found["covariate: credited to alpha"])
    assert not at_most(0.05, found["covariate: credited to alpha, by posterior means"])
    assert np.mean(found["covariate: credited to beta"]) >= 0.8


def test_independent_parameters_are_not_found_to_be_related(rng):
    found = answers(questions.correlation, [Design("wpt", 80, 90)], 4, rng)
    assert at_most(0.1, 1 - np.array(found["correlation: interval covers 0"]))


def test_recovery_is_not_flattered(rng):
    found = answers(questions.recovery, [WEATHER], 8, rng)
    claimed, true = (
        np.add(*(found[f"recovery of {p}: {k}"] for p in ("alpha", "beta"))) / 2 for k in ("reported", "true")
    )
    assert abs(np.mean(claimed - true)) < 0.1 + 3 * np.std(claimed - true) / np.sqrt(len(true))
    assert np.mean([found[f"recovery of {p} among identical people"] for p in ("alpha", "beta")]) < 0.4


def test_groups_that_differ_in_something_else_do_not_differ_in_rate_times_beta(rng):
    found = answers(questions.product, [BANDIT, WEATHER], 8, rng)
    assert at_most(0.05, [x for name, xs in found.items() if name.endswith("rank_p") for x in xs])


def test_the_true_model_is_selected(rng):
    found = [questions.model(Design("bandit", 40, 100), rng, number) for number in (0, 2, 3)]
    assert all(one["model: the true one is selected"] for one in found)


def test_a_mixture_recovers_its_shares(rng):
    assert questions.mixture(Design("wpt", 60, 150), rng)["mixture: within 0.1"]
