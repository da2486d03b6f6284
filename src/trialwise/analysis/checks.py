"""Does a fitted model behave as its subjects did?"""

import numpy as np
import pandas as pd

from trialwise.models.agent import Agent
from trialwise.tasks import cards
from trialwise.tasks.columns import SEQUENCE, task_of
from trialwise.tasks.weather import is_optimal

PLAYS, AFTER_SWITCH, BLOCK = 100, 10, 10


def is_accurate(trials: pd.DataFrame) -> pd.Series:
    return is_optimal(trials) if task_of(trials) == "wpt" else trials["reward"].fillna(0).astype(float)


def agreement(trace: pd.DataFrame) -> pd.DataFrame:
    """One step ahead: how often the choice was the model's likeliest. Ties share the credit."""
    probabilities = trace.filter(regex="^probability_")
    tied = probabilities.ge(probabilities.max(axis=1) - 1e-9, axis=0).sum(axis=1)
    likeliest = (trace["probability"] >= probabilities.max(axis=1) - 1e-9) / tied
    table = pd.DataFrame({"likeliest": likeliest, "mean_probability": trace["probability"]})
    return table.groupby(trace["subject"], sort=False).mean().reset_index()


def typical_trace(trace: pd.DataFrame) -> pd.DataFrame:
    """The trace of the sequence that the model predicts with median success."""
    success = trace.groupby(SEQUENCE)["probability"].transform("mean")
    typical = trace.loc[(success - success.median()).abs().idxmin(), SEQUENCE]
    return trace[(trace[SEQUENCE] == typical).all(axis=1)]


def signatures(trials: pd.DataFrame, position: np.ndarray) -> pd.Series:
    """Summaries of a cohort's play, by statistic and x. `position` counts trials within each sequence."""
    accurate, reward = is_accurate(trials), trials["reward"].to_numpy(int)
    if task_of(trials) == "wcst":
        used = cards.matches(trials, "choice")
        stayed = (used & np.roll(used, 1, axis=0)).any(axis=1)
    else:
        stayed = np.diff(trials["choice"].to_numpy(int), prepend=0) == 0
    after = pd.Series(stayed[position > 0]).groupby(np.roll(reward, 1)[position > 0]).mean().reindex([0, 1])
    overall = {"accuracy": accurate.mean(), "win-stay": after[1], "lose-shift": 1 - after[0]}
    curves = {"accuracy by block": accurate.groupby(position // BLOCK + 1).mean()}
    if task_of(trials) == "wcst":
        overall["perseverative errors"] = cards.is_perseverative(trials).mean()
        since = accurate.groupby(trials["since_switch"]).mean()
        curves["accuracy after a rule switch"] = since[since.index < AFTER_SWITCH]
    return pd.concat(
        {name: pd.Series([value]) for name, value in overall.items()} | curves, names=["statistic", "x"]
    )


def free_play(agent: Agent, theta: np.ndarray, rng: np.random.Generator) -> pd.DataFrame:
    """The subjects' signatures beside those of agents who play the task alone, from posterior draws."""
    draws, position = rng.choice(theta.reshape(-1, *theta.shape[2:]), PLAYS), agent.positions[1]
    played = pd.concat([signatures(agent.play(draw, rng), position) for draw in draws], axis=1)
    summary = {
        "mean": played.mean(axis=1),
        "q05": played.quantile(0.05, axis=1),
        "q95": played.quantile(0.95, axis=1),
    }
    return pd.DataFrame({"observed": signatures(agent.trials, position), **summary}).reset_index()
