"""A simulated PsyToolkit export. One hidden ability links the other tasks to the model's first parameter."""

import numpy as np
import pandas as pd
from scipy.special import expit, ndtri

from trialwise.readers.psytoolkit.layouts import COLOURS, SHAPES
from trialwise.tasks.cards.decoding import rules_in_force, with_rules

SURVEY = ["age", "gender", "handedness", "education", "income", "computer_hours"]
ABILITY_CORRELATION = 0.7
ANSWERS = {
    "gender": ["male", "female", "other"],
    "handedness": ["right", "left", "ambidextrous"],
    "education": ["high school", "university", "graduate school"],
}


def lines(*columns: object) -> str:
    table = np.column_stack(np.broadcast_arrays(*(np.asarray(column).astype(str) for column in columns)))
    return "".join(" ".join(row) + "\n" for row in table)


def times(typical: float, count: int, rng: np.random.Generator) -> np.ndarray:
    return (typical * rng.lognormal(0, 0.3, count)).astype(int)


def wcst(rows: pd.DataFrame, ability: float, rng: np.random.Generator) -> str:
    missed, wrong = rows["choice"].isna(), rows["reward"].fillna(0) == 0
    card = (
        np.take(SHAPES, rows["key_shape"] - 1)
        + rows["key_number"].astype(str)
        + np.take(COLOURS, rows["key_colour"] - 1)
    )
    rt = np.where(missed, 10_000, times(1600 * np.exp(-0.1 * ability + rng.normal(0, 0.15)), len(rows), rng))
    key = rows["choice"].ffill().fillna(0)  # as the real task does after a timeout
    start = 1, rows["correct"], 0, rows["trial"], rows["rule"].replace("colour", "color"), card
    return lines(*start, rt, 1 + wrong + missed, key.astype(int), wrong * 1, 0, wrong * 1)


def nback(ability: float, rng: np.random.Generator) -> str:
    target, right = rng.random((2, 80)) < [[0.3], [expit(1.6 + 0.7 * ability)]]
    rt = np.where(target == right, times(650, 80, rng), 3000)
    flags = [flag * 1 for flag in (target, right, target & right, target & ~right, ~target & ~right)]
    return lines(1, range(1, 81), *flags, rt, 1, 1, 1, 1)


def corsi(ability: float, rng: np.random.Generator) -> str:
    span = int(np.clip(5.5 + ability + rng.normal(), 2, 9))
    return lines(range(2, span + 1), range(2, span + 1), 1) + lines([span] * 2, span + 1, 0)


def fitts(ability: float, rng: np.random.Generator) -> str:
    predicted = rng.integers(350, 800, 20)
    return lines(400, 300, 40, 500, predicted, predicted + times(150 * np.exp(-0.2 * ability), 20, rng), 1)


def navon(ability: float, rng: np.random.Generator) -> str:
    code, right = np.arange(48) % 4 % 3, rng.random(48) < expit(1.2 + 0.3 * ability + rng.normal())
    return lines("Hs", np.take(["none", "local", "global"], code), code, 2 - right, times(900, 48, rng))


def psytoolkit_export(trials: pd.DataFrame, truth: pd.DataFrame, rng: np.random.Generator) -> dict[str, str]:
    count, answers = len(truth), ANSWERS | {"group": list(truth["group"].unique())}
    standing = ndtri((truth.iloc[:, min(2, truth.shape[1] - 1)].rank() - 0.5) / count)
    abilities = ABILITY_CORRELATION * standing + rng.normal(0, np.sqrt(1 - ABILITY_CORRELATION**2), count)
    files: dict[str, str] = {}
    listed = []
    for (subject, rows), ability in zip(
        with_rules(trials, rules_in_force(trials)).groupby("subject", sort=False), abilities, strict=True
    ):
        texts = {"wcst": wcst(rows, ability, rng)} | {
            task.__name__: task(ability, rng) for task in (nback, corsi, fitts, navon)
        }
        listed.append({f"{task}:1": f"{task}.2000-01-01-0000.data.{subject}.txt" for task in texts})
        files |= dict(zip(listed[-1].values(), texts.values(), strict=True))
    ids = pd.DataFrame({"participant": "s." + truth["subject"] + ".txt"})
    survey = {
        "age:1": rng.integers(18, 70, count),
        "gender:1": rng.choice([1, 2, 3], count, p=[0.49, 0.49, 0.02]),
        "handedness:1": rng.choice([1, 2, 3], count, p=[0.88, 0.1, 0.02]),
        "education:1": rng.integers(1, 4, count),
        "income:1": rng.integers(1, 11, count),
        "computer_hours:1": rng.integers(0, 60, count),
        "group:1": truth["group"].map(answers["group"].index) + 1,
    }
    questions = [
        f"l: {name}\nt: radio\nq: {name}\n" + "".join(f"- {x}\n" for x in labels)
        for name, labels in answers.items()
    ]
    return files | {
        "data.csv": ids.assign(**survey).join(pd.DataFrame(listed)).to_csv(index=False),
        "data_times.csv": (
            ids.assign(**{page: times(6000, count, rng) for page in SURVEY}).to_csv(index=False)
        ),
        "survey.txt": "\n".join(questions),
    }
