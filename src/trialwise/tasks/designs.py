"""Trial sequences to be played: stimuli and what each option pays, with no choices yet."""

from itertools import permutations

import numpy as np
import pandas as pd

from trialwise.paths import ROOT
from trialwise.tasks.columns import KEYS
from trialwise.tasks.weather import NUMBER

RULE_LASTS = 10


def card_sorting(trials: int, rng: np.random.Generator) -> pd.DataFrame:
    """The 24 cards that match each key on at most one dimension. The rule changes without warning."""
    keys = rng.choice(list(permutations(range(1, 5), 3)), trials)
    rule = (rng.integers(3) + rng.integers(1, 3, trials).cumsum()[np.arange(trials) // RULE_LASTS]) % 3
    return pd.DataFrame(keys, columns=KEYS).assign(correct=keys[np.arange(trials), rule])


def weather_prediction(trials: int, rng: np.random.Generator) -> pd.DataFrame:
    """The patterns of `resources/weather_patterns.csv`, scaled to `trials`. Option 1 is rain."""
    table = pd.read_csv(ROOT / "resources/weather_patterns.csv", dtype={"pattern": str})
    edges = np.round(trials * table["per_200_trials"].cumsum() / table["per_200_trials"].sum()).astype(int)
    rows = [
        (NUMBER[pattern], 1 if showing < round(count * rain) else 2)
        for pattern, rain, count in zip(
            table["pattern"], table["rain"], np.diff(edges, prepend=0), strict=True
        )
        for showing in range(count)
    ]
    return pd.DataFrame(rng.permutation(rows), columns=["pattern", "correct"])


def design(task: str, trials: int, payoffs: list[float], rng: np.random.Generator) -> pd.DataFrame:
    if task == "bandit":
        rows = pd.DataFrame({f"payoff_{arm}": chance for arm, chance in enumerate(payoffs, 1)}, range(trials))
    else:
        rows = (card_sorting if task == "wcst" else weather_prediction)(trials, rng)
    return rows.assign(session="1", trial=np.arange(1, trials + 1), choice=1, reward=0, scored=True)


def stack(sequences: dict[str, pd.DataFrame]) -> pd.DataFrame:
    """One trial table from sequences by subject."""
    return pd.concat([rows.assign(subject=subject) for subject, rows in sequences.items()], ignore_index=True)
