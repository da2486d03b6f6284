"""The clinical scores, against an independent program, sorts worked by hand, and planted strategies."""

import numpy as np
import pandas as pd
import pytest

import trialwise
from trialwise.analysis.groups import behaviour
from trialwise.analysis.learning import learning
from trialwise.tasks.cards.clinical import score


def test_card_sorting_scores_are_those_of_zhangs_script(shared):
    data = trialwise.load(shared / "data/wcst_standard_deck/trials.csv", "wcst")
    ours = data.task.tabulate(data.trials)["clinical_scores"].set_index("subject")
    theirs = pd.read_csv(shared / "reference/wcst_clinical_scores.csv", index_col="subid")
    answers = data.trials.groupby("subject")["reward"].agg(lambda x: "".join(map(str, x.astype(int))))
    # That script counts a run from its third answer, and misses a category completed on the last trial.
    theirs["CLR"] += 2 * answers.str.count("1{3,}")
    theirs["CAT"] += answers.str.contains("0(?:1{10})+$")
    names = {
        "correct": "TC",
        "perseverative_responses": "PR",
        "perseverative_errors": "PE",
        "other_errors": "NPE",
        "conceptual_level": "CLR",
        "categories": "CAT",
        "failures_to_maintain_set": "FMS",
    }
    assert ours[list(names)].rename(columns=names).to_dict() == theirs.to_dict()


def sorted_by(answers, rules, needed=10):
    """Each answer lists the dimensions that it matches: c, s or n."""
    used = np.array([[letter in answer for letter in "csn"] for answer in answers.split()])
    rule = np.array(["csn".index(letter) for letter in rules])
    return score(used, used[np.arange(len(used)), rule], rule, np.zeros(len(used), bool), needed, True)


def test_an_ambiguous_answer_is_perseverative_only_between_two_clear_ones():
    found = sorted_by("c " * 10 + "c cs c cs s cs c", "c" * 10 + "s" * 7)
    assert (found["perseverative_responses"], found["perseverative_errors"]) == (4, 3)
    assert (found["avoidable_perseverative_errors"], found["trials_to_first_category"]) == (2, 10)


def test_the_first_error_sets_the_rule_and_three_by_another_replace_it():
    assert sorted_by("s s n n", "cccc")["perseverative_errors"] == 1
    assert sorted_by("s s n n n s", "cccccc")["perseverative_errors"] == 3
    assert sorted_by("s s n n c n", "cccccc")["perseverative_errors"] == 1


def test_set_is_lost_after_five_and_a_fixed_schedule_has_no_categories():
    answers = "c c c c s c c c c c s c c"
    found = sorted_by(answers, "c" * 13)
    assert (found["failures_to_maintain_set"], found["conceptual_level"], found["categories"]) == (1, 9, 0)
    assert np.isnan(found["trials_to_first_category"])
    assert np.isnan(sorted_by(answers, "c" * 13, needed=0)["categories"])


def test_categories_are_the_rule_changes_even_if_a_miss_ends_no_run():
    data = trialwise.simulate(
        "wcst",
        "single_rate",
        subjects=8,
        missed=0.1,
        design={"switch_after": 10},
        parameters={"alpha": 0.8, "beta": 6},
    )
    found = data.task.tabulate(data.trials)["clinical_scores"].set_index("subject")["categories"]
    changes = data.trials["since_switch"].eq(0).groupby(data.trials["subject"]).sum()
    assert (found - changes).isin([0, 1]).all()  # a change after the last answer cannot be seen
    assert changes.min() > 1


def test_a_rule_that_keeps_switching_has_no_trend_and_no_categories(wolpe):
    trials = wolpe.trials[wolpe.trials["subject"].isin(wolpe.subjects.query("included")["subject"][:20])]
    tests = learning(wolpe.task, trials, wolpe.subjects, 50)["learning_trends"]["test"]
    assert list(tests) == ["accuracy against chance"]
    assert "categories" not in behaviour(wolpe.task, trials)
    assert "do not apply" in " ".join(wolpe.task.methods(trials))


def test_planted_weather_strategies_are_recovered(tmp_path, rng):
    """Agents err on a tenth of their trials. The cues follow the usual odds of the task."""
    odds, planted, rows = np.log([1 / 4, 2 / 3, 3 / 2, 4]), {}, []
    for number in range(140):
        cues = rng.integers(1, 15, (50, 1)) >> np.arange(4) & 1
        lean, guess = cues @ odds, rng.random(50) < 0.5
        best = np.where(np.abs(lean) < 1e-9, guess, lean > 0)
        plans = {
            "multi-cue": best,
            "singleton": np.where(cues.sum(axis=1) == 1, best, guess),
            "guessing": guess,
        }
        plans |= {f"one-cue {cue + 1}": cues[:, cue] == (cue > 1) for cue in range(4)}
        planted[str(number)] = name = list(plans)[number % 7]
        table = pd.DataFrame(cues, columns=["c1", "c2", "c3", "c4"])
        outcome = rng.random(50) < 1 / (1 + np.exp(-lean))
        choice = plans[name] ^ (rng.random(50) < 0.1)
        rows.append(table.assign(subject=number, trial=range(50), choice=1 + choice, outcome=1 + outcome))
    pd.concat(rows).to_csv(tmp_path / "trials.csv", index=False)
    data = trialwise.load(tmp_path / "trials.csv", "wpt", columns={"cues": ["c1", "c2", "c3", "c4"]})
    found = data.task.tabulate(data.trials)["strategies"]
    truth = found["subject"].map(planted)
    named = found["strategy"] != "none stands out"
    assert (found["strategy"] == truth)[named].mean() > 0.9
    assert (found["likeliest"] == truth).groupby(truth).mean().min() > 0.5
    assert named.mean() > 0.7


def test_win_stay_lose_shift_and_response_time_by_hand(tmp_path):
    rows = {
        "choice": [1, 1, 2, None, 2, 1, 1],
        "reward": [1, 0, 1, None, 1, 0, 0],
        "rt": [1, 2, 3, 99, 4, 5, 6],
    }
    pd.DataFrame(rows).assign(subject="a", trial=range(7)).to_csv(tmp_path / "trials.csv", index=False)
    data = trialwise.load(tmp_path / "trials.csv", "bandit", columns={"rt": "rt"})
    found = behaviour(data.task, data.trials).iloc[0]
    assert list(found[["win_stay", "lose_shift", "rt"]]) == pytest.approx([2 / 3, 1 / 2, 3.5])
