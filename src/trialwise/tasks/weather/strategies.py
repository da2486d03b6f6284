"""Which strategy a block of answers follows best (Gluck et al. 2002)."""

import numpy as np
import pandas as pd
from scipy.special import betainc, betaln, softmax

from trialwise.core.columns import SEQUENCE

BLOCK, FEWEST_ANSWERS = 50, 10
LEAD = 3
"""A strategy stands out if the answers are this many times likelier under it than under any other."""
MULTI_CUE, GUESSING, UNCLEAR = "multi-cue", "guessing", "none stands out"


def prescriptions(trials: pd.DataFrame) -> pd.DataFrame:
    """Each strategy's answer on each trial. It is missing where the strategy guesses."""
    optimal = trials["optimal"].astype(float)
    shown = trials[["pattern"]].to_numpy(int) >> np.arange(4) & 1 == 1
    answers = {MULTI_CUE: optimal}
    for cue, there in enumerate(shown.T, 1):
        # A cue's presence points to the answer that is more often best with it, and its absence to the other.
        answers[f"one-cue {cue}"] = 1.0 + (there == (optimal[there].mean() > optimal[~there].mean()))
    answers["singleton"] = optimal.where(shown.sum(axis=1) == 1)
    return pd.DataFrame(answers, trials.index).assign(**{GUESSING: np.nan})


def strategies(trials: pd.DataFrame) -> pd.DataFrame:
    """A row per sequence and block. A strategy's error rate is unknown, and uniform between 0 and 0.5."""
    block = (trials.groupby(SEQUENCE).cumcount() // BLOCK + 1).rename("block")
    keys, answered = [*(trials[name] for name in SEQUENCE), block], trials["choice"].notna()
    prescribed = prescriptions(trials).where(answered, axis=0)
    followed = prescribed.eq(trials["choice"].astype(float), axis=0).groupby(keys).sum()
    broken = prescribed.notna().groupby(keys).sum() - followed
    # Against guessing, which gives every answer a half.
    shape = broken + 1.0, followed + 1.0
    evidence = (followed + broken + 1) * np.log(2) + betaln(*shape) + np.log(betainc(*shape, 0.5))
    shares = pd.DataFrame(softmax(evidence, axis=1), evidence.index, evidence.columns)
    likeliest, (second, first) = shares.idxmax(axis=1), np.sort(shares)[:, -2:].T
    answers = answered.groupby(keys).sum()
    clear = ((first >= LEAD * second) | (likeliest == GUESSING)) & (answers >= FEWEST_ANSWERS)
    table = {"strategy": likeliest.where(clear, UNCLEAR), "likeliest": likeliest, "probability": first}
    return pd.DataFrame(table | {"answers": answers}).reset_index()
