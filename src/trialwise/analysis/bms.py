"""Random-effects Bayesian model selection (Stephan et al. 2009; Rigoux et al. 2014)."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import digamma, entr, expit, gammainc, gammaln, logsumexp, softmax

from trialwise.compiler.jit import compiled

CHAINS, FIRST_SWEEPS, MOST_SWEEPS = 32, 250, 256_000
TARGET_ERROR = 0.0045  # an estimate itself, so below the promised 0.005


class Selected(NamedTuple):
    table: pd.DataFrame
    """A row per model."""
    attributions: pd.DataFrame
    """Each subject's probability of each model."""


def log_beta(alpha: np.ndarray) -> float:
    return gammaln(alpha).sum() - gammaln(alpha.sum())


def variational(evidence: np.ndarray, prior: np.ndarray | None = None) -> tuple[np.ndarray, float]:
    """The Dirichlet's counts and the free energy."""
    alpha = prior = np.full(evidence.shape[1], 1 / evidence.shape[1]) if prior is None else prior
    for _ in range(100_000):
        shares = softmax(evidence + digamma(alpha), axis=1)
        alpha, before = prior + shares.sum(axis=0), alpha
        if np.abs(alpha - before).max() < 1e-9:
            break
    return alpha, np.sum(shares * evidence) + entr(shares).sum() + log_beta(alpha) - log_beta(prior)


def dirichlet_exceedance(alpha: np.ndarray) -> np.ndarray:
    """The chance that each of independent gamma variables is the largest, by quadrature over log x."""
    top = alpha.max()
    step = 0.1 / np.sqrt(1 + top)
    log_x, alpha = np.arange(-25, np.log(top + 12 * np.sqrt(top) + 40), step), alpha[:, None]
    log_cdf = np.log(gammainc(alpha, np.exp(log_x)).clip(1e-300))
    log_pdf = alpha * log_x - np.exp(log_x) - gammaln(alpha)
    return step * np.exp(log_pdf + log_cdf.sum(axis=0) - log_cdf).sum(axis=1)


@compiled
def gibbs(likelihood: np.ndarray, state: np.ndarray, sweeps: int, rng: np.random.Generator) -> tuple:
    """Advances the frequencies in `state`. Returns mean frequency, exceedance and attributions.

    `state` is models x chains, so that the innermost loops work on several chains at once.
    """
    (subjects, models), chains = likelihood.shape, state.shape[1]
    frequency, exceedance, attributions = (
        np.zeros_like(state),
        np.zeros_like(state),
        np.zeros_like(likelihood),
    )
    counts, running = np.empty_like(state), np.zeros((1 + models, chains))
    target, chosen = np.empty(chains), np.empty(chains, np.int64)
    for _ in range(sweeps):
        counts[:] = 1 / models
        for i in range(subjects):
            for k in range(models):
                own, below, upto = likelihood[i, k], running[k], running[k + 1]
                for c in range(chains):
                    upto[c] = below[c] + own * state[k, c]
            for c in range(chains):
                target[c], chosen[c] = rng.random() * running[models, c], 0
            for k in range(1, models):
                for c in range(chains):
                    chosen[c] += running[k, c] < target[c]
            for c in range(chains):
                counts[chosen[c], c] += 1
                attributions[i, chosen[c]] += 1
        for c in range(chains):
            for k in range(models):
                state[k, c] = rng.standard_gamma(counts[k, c])
                frequency[k, c] += counts[k, c] / (subjects + 1)
            exceedance[state[:, c].argmax(), c] += 1
    return frequency.T / sweeps, exceedance.T / sweeps, attributions / (sweeps * chains)


def exact(evidence: np.ndarray, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray, np.ndarray, float]:
    """Each round is twice as long as the last. The latest two count, and the rest are warm-up."""
    likelihood = np.ascontiguousarray(softmax(evidence, axis=1))
    state, sweeps = rng.dirichlet(np.ones(evidence.shape[1]), CHAINS).T.copy(), FIRST_SWEEPS
    gibbs(likelihood, state, sweeps, rng)
    latest = gibbs(likelihood, state, sweeps, rng)
    while True:
        sweeps *= 2
        before, latest = latest, gibbs(likelihood, state, sweeps, rng)
        frequency, exceedance, attributions = (
            (old + 2 * new) / 3 for old, new in zip(before, latest, strict=True)
        )
        error = np.hstack([frequency, exceedance]).std(axis=0, ddof=1).max() / np.sqrt(CHAINS)
        if error < TARGET_ERROR or sweeps >= MOST_SWEEPS:
            return frequency.mean(axis=0), exceedance.mean(axis=0), attributions, error


def pool(evidence: pd.DataFrame, families: dict[str, list[str]]) -> pd.DataFrame:
    """A family's evidence is the mean of its models', so that its size earns it nothing."""
    means = {
        name: logsumexp(evidence[models], axis=1) - np.log(len(models)) for name, models in families.items()
    }
    return pd.DataFrame(means, evidence.index)


def select(evidence: pd.DataFrame, rng: np.random.Generator) -> Selected:
    """`evidence` is subjects x models, on the log scale."""
    values, count = evidence.to_numpy(float), evidence.shape[1]
    alpha, free_energy = variational(values)
    bor = expit(np.sum(logsumexp(values, axis=1) - np.log(count)) - free_energy)
    frequency, exceedance, attributions, error = exact(values, rng)
    table = {
        "model": evidence.columns,
        "frequency": frequency,
        "exceedance": exceedance,
        "protected_exceedance": exceedance * (1 - bor) + bor / count,
        "bor": bor,
        "alpha": alpha,
        "exceedance_variational": dirichlet_exceedance(alpha),
        "free_energy": free_energy,
        "monte_carlo_error": error,
    }
    return Selected(pd.DataFrame(table), pd.DataFrame(attributions, evidence.index, evidence.columns))


def select_summed(evidence: pd.DataFrame, families: dict[str, list[str]]) -> Selected:
    """As the VBA toolbox does it: the variational posterior over models, summed over each family."""
    values = evidence[[name for names in families.values() for name in names]].to_numpy(float)
    sizes = np.array([len(names) for names in families.values()])
    within = np.repeat(np.eye(len(sizes)), sizes, axis=0)
    prior = within @ (1 / sizes) / len(sizes)
    counts, free_energy = variational(values, prior)
    bor, alpha = expit(np.sum(logsumexp(values + np.log(prior), axis=1)) - free_energy), counts @ within
    exceedance = dirichlet_exceedance(alpha)
    table = {
        "model": list(families),
        "frequency": alpha / alpha.sum(),
        "exceedance": exceedance,
        "protected_exceedance": exceedance * (1 - bor) + bor / len(sizes),
        "bor": bor,
        "alpha": alpha,
        "exceedance_variational": exceedance,
        "free_energy": free_energy,
        "monte_carlo_error": 0.0,
    }
    shares = softmax(values + digamma(counts), axis=1) @ within
    return Selected(pd.DataFrame(table), pd.DataFrame(shares, evidence.index, list(families)))


def probability_different(pooled: float, separate: float) -> float:
    """That groups differ in their model frequencies, from the free energies."""
    return expit(separate - pooled)
