"""People who play two tasks, written from the models' equations. Nothing here comes from trialwise.

They are messier than the fitted models: they guess on 1% of trials, and miss 2%.
"""

from itertools import product

import numpy as np
import pandas as pd

GUESSES, MISSES = 0.01, 0.02
PAYOFFS = np.array([0.8, 0.5, 0.3])
PATTERNS = np.array(list(product((0, 1), repeat=4)))[1:-1]
CUE_LOG_ODDS = np.array([1.4, 0.5, -0.5, -1.4])
CUE_SETS = {"t5": np.eye(4, dtype=int), "t2": np.array(list(product((0, 1), repeat=4)))[1:]}


def pick(logits: np.ndarray, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """Each person's choice, and whether they answered."""
    attends = rng.random((len(logits), 1)) > GUESSES
    return (attends * logits + rng.gumbel(size=logits.shape)).argmax(axis=1), rng.random(len(logits)) > MISSES


def table(people: pd.DataFrame, played: list[dict]) -> pd.DataFrame:
    labels = people.filter(["subject", "session", "group", "condition"])
    columns = {name: np.column_stack([trial[name] for trial in played]).ravel() for name in played[0]}
    rows = labels.iloc[np.repeat(np.arange(len(people)), len(played))].assign(**columns)
    rows["trial"] = np.tile(np.arange(1, len(played) + 1), len(people))
    return rows.assign(choice=rows["choice"].astype("Int64").where(rows.pop("answered")))


def column(people: pd.DataFrame, *names: str) -> np.ndarray:
    return next((people[name].to_numpy(float) for name in names if name in people), np.zeros(len(people)))


def bandit(people: pd.DataFrame, trials: int, rng: np.random.Generator) -> pd.DataFrame:
    """`people` has a row for each session, and a column for each parameter."""
    up, down = (column(people, name, "alpha") for name in ("alpha_pos", "alpha_neg"))
    beta, stay, who = column(people, "beta")[:, None], column(people, "stay")[:, None], np.arange(len(people))
    values, last, played = np.full((len(people), 3), 1 / 3), np.full(len(people), -1), []
    for _ in range(trials):
        choice, answered = pick(beta * values + stay * (np.arange(3) == last[:, None]), rng)
        reward = (rng.random(len(people)) < PAYOFFS[choice]).astype(int)
        values[who, choice] += answered * np.where(reward, up, down) * (reward - values[who, choice])
        last = np.where(answered, choice, last)
        played.append({"choice": choice + 1, "reward": reward * answered, "answered": answered})
    return table(people, played)


def weather(people: pd.DataFrame, trials: int, rng: np.random.Generator, kind: str = "t5") -> pd.DataFrame:
    up, down = (column(people, name, "alpha") for name in ("alpha_pos", "alpha_neg"))
    beta, repeat, who = (
        column(people, "beta")[:, None],
        column(people, "repeat")[:, None],
        np.arange(len(people)),
    )
    sets, last, played = CUE_SETS[kind], np.full(len(people), -1), []
    values = np.zeros((len(people), 2, len(sets)))
    for _ in range(trials):
        cues = PATTERNS[rng.integers(len(PATTERNS), size=len(people))]
        shown = cues @ sets.T == sets.sum(axis=1)
        say = shown / shown.sum(axis=1, keepdims=True)
        votes = np.sum(values * say[:, None], axis=2)
        choice, answered = pick(beta * votes + repeat * (np.arange(2) == last[:, None]), rng)
        outcome = (rng.logistic(size=len(people)) < cues @ CUE_LOG_ODDS).astype(int)
        rate, result = answered * np.where(choice == outcome, up, down), np.where(choice == outcome, 1, -1)
        values[who, choice] += rate[:, None] * say * (result[:, None] - values[who, choice])
        last = np.where(answered, choice, last)
        seen = {f"cue{k + 1}": cues[:, k] for k in range(4)}
        played.append(seen | {"choice": choice + 1, "outcome": outcome + 1, "answered": answered})
    return table(people, played)
