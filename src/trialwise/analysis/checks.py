"""Does a fitted model behave as its subjects did?"""

from copy import copy

import numpy as np
import pandas as pd

from trialwise.core.columns import SEQUENCE
from trialwise.core.task import Task
from trialwise.inference.agent import Agent
from trialwise.settings import INTERVAL

PLAYS, BLOCK = 100, 10


def agreement(trace: pd.DataFrame) -> pd.DataFrame:
    """One step ahead: how often the choice was the model's likeliest. Ties share the credit."""
    probabilities = trace.filter(regex=r"^probability_\d")
    tied = probabilities.ge(probabilities.max(axis=1) - 1e-9, axis=0).sum(axis=1)
    likeliest = (trace["probability"] >= probabilities.max(axis=1) - 1e-9) / tied
    table = pd.DataFrame({"likeliest": likeliest, "mean_probability": trace["probability"]})
    return table.groupby(trace["subject"], sort=False).mean().reset_index()


def typical_trace(trace: pd.DataFrame) -> pd.DataFrame:
    """The trace of the sequence that the model predicts with median success."""
    success = trace.groupby(SEQUENCE)["probability"].transform("mean")
    typical = trace.loc[(success - success.median()).abs().idxmin(), SEQUENCE]
    return trace[(trace[SEQUENCE] == typical).all(axis=1)]


def signatures(task: Task, trials: pd.DataFrame, position: np.ndarray) -> pd.Series:
    """Summaries of a cohort's play, by statistic and x. `position` counts trials within each sequence."""
    accurate, stayed, won = task.accurate(trials), task.stayed(trials), task.won(trials)
    found = {
        "accuracy": accurate.mean(),
        "win-stay": stayed[won].mean(),
        "lose-shift": 1 - stayed[~won].mean(),
        "accuracy by block": accurate.groupby(position // BLOCK + 1).mean(),
    } | task.signatures(trials)
    return pd.concat({name: pd.Series(value) for name, value in found.items()}, names=["statistic", "x"])


def free_play(
    agent: Agent, theta: np.ndarray, rng: np.random.Generator, level: float = INTERVAL
) -> pd.DataFrame:
    """The subjects' signatures beside those of agents who play the task alone, from posterior draws."""
    task, agent = agent.model.task, copy(agent)
    agent.trials = agent.trials.astype(dict.fromkeys(SEQUENCE, "category"))  # quicker to group by
    draws, position = rng.choice(theta.reshape(-1, *theta.shape[2:]), PLAYS), agent.positions[1]
    played = pd.concat([signatures(task, agent.play(draw, rng), position) for draw in draws], axis=1)
    summary = {
        "mean": played.mean(axis=1),
        "q05": played.quantile(0.05, axis=1),
        "q95": played.quantile(0.95, axis=1),
        "low": played.quantile((1 - level) / 2, axis=1),
        "high": played.quantile((1 + level) / 2, axis=1),
    }
    return pd.DataFrame({"observed": signatures(task, agent.trials, position), **summary}).reset_index()


def checks(
    agent: Agent, trace: pd.DataFrame, theta: np.ndarray, rng: np.random.Generator, level: float
) -> dict[str, pd.DataFrame]:
    return {
        "example_trace": typical_trace(trace),
        "agreement": agreement(trace),
        "free_play": free_play(agent, theta, rng, level),
    }
