"""Fits to each sequence on its own: estimates, standard errors and four criteria."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from trialwise.core.catalogue import chance
from trialwise.core.columns import SEQUENCE
from trialwise.core.model import Model
from trialwise.core.nesting import contains, embed
from trialwise.inference.agent import Agent
from trialwise.inference.evidence import base_points, integrate
from trialwise.inference.optimum import curvature, maximise
from trialwise.progress import counted

BATCH = 64
"""Sequences that are searched at once."""
Fitted = Iterable[tuple[Model, pd.DataFrame]]


def estimates(model: Model, fits: pd.DataFrame, sequences: pd.DataFrame) -> np.ndarray:
    """A model's fitted parameters, in the order of `sequences`."""
    own = sequences[SEQUENCE].merge(
        fits[fits["model"] == model.name], on=SEQUENCE, how="left", validate="1:1"
    )
    return own[model.parameters].to_numpy(float)


def fit_sequences(agent: Agent, known: np.ndarray, base: np.ndarray | None) -> pd.DataFrame:
    model, k = agent.model, len(agent.model.ranges)
    if k == 0:
        log_lik = agent.log_likelihood(np.empty((len(agent.lengths), 0)))
        exact = pd.DataFrame(dict.fromkeys(["log_lik", "aic", "bic", "laplace", "log_evidence"], log_lik))
        return exact.assign(log_evidence_error=0.0, at_bound=False, laplace_failed=False)
    theta, log_lik = maximise(agent, known)
    hessian, bic = curvature(agent, theta), log_lik - k / 2 * np.log(agent.lengths)
    # On the unit cube, so that the ranges' volume is included and one threshold suits all parameters.
    values, axes = np.linalg.eigh(hessian * np.outer(model.width, model.width))
    definite = values[:, 0] > np.maximum(1e-6, 1e-9 * values[:, -1])
    values[~definite] = np.nan
    errors, evidence = model.width * np.sqrt(np.matvec(axes**2, 1 / values)), np.full((len(theta), 2), np.nan)
    if base is not None:
        evidence[:] = [
            integrate(agent.only(i), theta[i], log_lik[i], hessian[i], base) for i in range(len(theta))
        ]
    found = {
        "log_lik": log_lik,
        "aic": log_lik - k,
        "bic": bic,
        "laplace": np.where(definite, log_lik + np.log(2 * np.pi / values).sum(axis=1) / 2, bic),
        "log_evidence": evidence[:, 0],
        "log_evidence_error": evidence[:, 1],
        "at_bound": np.any(np.abs((theta - model.low) / model.width - 0.5) > 0.5 - 1e-7, axis=1),
        "laplace_failed": ~definite,
        **dict(zip(model.parameters, theta.T, strict=True)),
        **{f"{name}_se": error for name, error in zip(model.parameters, errors.T, strict=True)},
    }
    return pd.DataFrame(found)


def by_chance(model: Model, trials: pd.DataFrame) -> np.ndarray:
    agent = Agent(chance(model.task), trials)
    return agent.log_likelihood(np.empty((len(agent.lengths), 0)))


def fit_model(
    model: Model, trials: pd.DataFrame, rng: np.random.Generator | None, fitted: Fitted = ()
) -> pd.DataFrame:
    """A row per sequence. The search also starts from the optima of nested models among `fitted`.

    Without `rng`, the evidence is not integrated.
    """
    agent, k = Agent(model, trials), len(model.ranges)
    model = agent.model
    nested = [
        embed(estimates(m, fits, agent.sequences), m, model) for m, fits in fitted if contains(model, m)
    ]
    known = np.reshape(nested, (len(nested), len(agent.lengths), k)).clip(model.low, model.low + model.width)
    base = base_points(k, rng) if rng and k else None
    batches = counted([slice(i, i + BATCH) for i in range(0, len(agent.lengths), BATCH)], model.name)
    fits = pd.concat([fit_sequences(agent.taking(x), known[:, x], base) for x in batches], ignore_index=True)
    return agent.sequences.assign(
        model=model.name,
        family=model.family,
        n_parameters=k,
        n_trials=agent.lengths,
        likelihood_per_trial=np.exp(fits["log_lik"] / agent.lengths),
    ).join(fits)


def fit_models(
    models: Iterable[Model], trials: pd.DataFrame, rng: np.random.Generator | None, fitted: Fitted = ()
) -> pd.DataFrame:
    """Simpler models go first, so that none fits better than a model that contains it."""
    earlier, ordered = list(fitted), sorted(models, key=lambda model: len(model.ranges))
    new: list[tuple[Model, pd.DataFrame]] = []
    for model in ordered:
        new.append((model, fit_model(model, trials, rng, earlier + new)))
    guessing = by_chance(ordered[0], trials).clip(max=-1e-12)
    for _, fits in new:
        fits.insert(fits.columns.get_loc("n_trials") + 1, "pseudo_r2", 1 - fits["log_lik"] / guessing)
    return pd.concat([fits for _, fits in new], ignore_index=True)


def estimates_or_fit(agent: Agent, fits: pd.DataFrame) -> np.ndarray:
    """A selected model may have had only hierarchical fits."""
    if agent.model.name not in set(fits["model"]):
        fits = fit_model(agent.model, agent.trials, None)
    return estimates(agent.model, fits, agent.sequences)
