"""One fit of `pos_neg-t2` to 200 trials, against a NumPy trial loop under L-BFGS-B with ten starts.

python benchmarks/maximum_likelihood.py [WPT.rda]
"""

import secrets
import sys
import time

import numpy as np
import pandas as pd
from scipy.optimize import minimize

import trialwise
from trialwise.core.catalogue import catalogue
from trialwise.inference.separate import fit_model
from trialwise.tasks.weather.task import Weather

MODEL, SEQUENCES, COMPARED = catalogue(Weather())["pos_neg-t2"], 48, 12
BITS = [np.array([bit for bit in range(1, 16) if bit & pattern == bit]) for pattern in range(16)]


def negative_log_likelihood(theta: np.ndarray, rows: list[list[int]]) -> float:
    (alpha_pos, alpha_neg, beta), q, total = theta, np.zeros((16, 2)), 0.0
    for pattern, choice, reward in rows:
        bits, choice = BITS[pattern], choice - 1
        logits = beta * q[bits].mean(axis=0)
        total += np.logaddexp(logits[0], logits[1]) - logits[choice]
        error = 2 * reward - 1 - q[bits, choice]
        q[bits, choice] += np.where(error > 0, alpha_pos, alpha_neg) * error / len(bits)
    return total


def rival(trials: pd.DataFrame, rng: np.random.Generator) -> float:
    rows, bounds = trials[["pattern", "choice", "reward"]].to_numpy(int).tolist(), list(MODEL.ranges.values())
    starts = MODEL.low + MODEL.width * rng.random((10, 3))
    return -min(
        minimize(negative_log_likelihood, start, (rows,), "L-BFGS-B", bounds=bounds).fun for start in starts
    )


def main() -> None:
    seed = secrets.randbelow(10**6)
    if sys.argv[1:]:
        data = trialwise.load(sys.argv[1], "wpt", columns={"choice": "r", "outcome": "y"})
    else:
        data = trialwise.simulate("wpt", MODEL.name, SEQUENCES, seed=seed, trials=200, missed=0)
    rng, sequences = (
        np.random.default_rng(seed),
        [rows for _, rows in data.trials.groupby(["subject", "session"])],
    )
    sequences = [sequences[i] for i in rng.permutation(len(sequences))]
    fit_model(MODEL, trials := pd.concat(sequences), None)  # compiles
    began = time.process_time()
    ours = fit_model(MODEL, trials, None)["log_lik"]
    middle = time.process_time()
    gain = ours[:COMPARED] - [rival(rows, rng) for rows in sequences[:COMPARED]]
    fast, slow = (middle - began) / len(sequences), (time.process_time() - middle) / COMPARED
    print(f"{'real' if sys.argv[1:] else 'simulated'} data, seed {seed}")
    print(f"per fit: {1000 * fast:.1f} ms against {slow:.2f} s, a ratio of {slow / fast:.0f}")
    print(f"our log-likelihood minus the rival's: {gain.min():.5f} to {gain.max():.5f}")


if __name__ == "__main__":
    main()
