"""An additive model of one parameter, with permutation tests in place of pyGAM's p-values.

The smoothing penalty is fixed in advance. That keeps the tests valid, and makes each fit a linear
smoother, so that all permutations and leave-one-out predictions take a few matrix products.
"""

import numpy as np
import pandas as pd
from pygam import LinearGAM, l, s
from pygam.terms import TermList

from trialwise.errors import InputError

SPLINES, PENALTY, SUBJECTS_PER_TERM = 8, 10.0, 5
BATCH, DEFAULT_TERMS = 100, 6


def choose_terms(table: pd.DataFrame, named: bool) -> pd.DataFrame:
    """The numeric covariates that vary, if there are subjects enough for them."""
    if named and (others := table.select_dtypes(exclude="number").columns.tolist()):
        raise InputError(
            f"`covariates.gam` takes numbers, but '{others[0]}' is a category. Use it in a regression."
        )
    usable = table.select_dtypes("number").loc[:, lambda numeric: numeric.nunique() > 1]
    most = len(table) // SUBJECTS_PER_TERM
    if named and usable.shape[1] > most:
        raise InputError(f"{len(table)} subjects support {most} terms at most. Shorten `covariates.gam`.")
    return usable if named else usable.iloc[:, : min(most, DEFAULT_TERMS)]


class Smoother:
    def __init__(self, basis: np.ndarray, penalty: np.ndarray) -> None:
        self.basis = basis
        self.solver = np.linalg.solve(basis.T @ basis + penalty + 1e-8 * np.eye(len(penalty)), basis.T)
        self.leverage = np.einsum("ij,ji->i", basis, self.solver)

    def residuals(self, y: np.ndarray) -> np.ndarray:
        return y - self.basis @ (self.solver @ y)

    def held_out_error(self, y: np.ndarray) -> float:
        return np.sum((self.residuals(y) / (1 - self.leverage)) ** 2)


def permutation_p(
    full: Smoother, reduced: Smoother, y: np.ndarray, count: int, rng: np.random.Generator
) -> float:
    """Freedman and Lane's test: shuffle what the other terms leave unexplained."""

    def gain(values: np.ndarray) -> np.ndarray:
        return np.sum(reduced.residuals(values) ** 2, axis=0) / np.sum(full.residuals(values) ** 2, axis=0)

    rest, observed, larger = reduced.residuals(y), gain(y), 0
    for start in range(0, count, BATCH):
        shuffled = rng.permuted(np.tile(rest, (min(BATCH, count - start), 1)), axis=1)
        larger += int(np.sum(gain((y - rest + shuffled).T) >= observed))
    return (1 + larger) / (1 + count)


def fit_gam(
    table: pd.DataFrame, target: pd.Series, permutations: int, rng: np.random.Generator
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Tests of each term and of all, and the partial effects. A missing value stands at the median."""
    table = table.reindex(target.index).astype(float)
    missing, x, y = table.isna().sum(), table.fillna(table.median()).to_numpy(), target.to_numpy(float)
    x = (x - (centre := x.mean(axis=0))) / (spread := x.std(axis=0))
    terms = [
        s(i, n_splines=SPLINES, lam=PENALTY) if len(set(x[:, i])) > 3 else l(i) for i in range(x.shape[1])
    ]
    gam = LinearGAM(TermList(*terms)).fit(x, y)
    basis, penalty = gam.terms.build_columns(x).toarray(), gam.terms.build_penalties().toarray()
    full = Smoother(basis, penalty)

    def test(name: str, dropped: list[int]) -> dict:
        kept = np.setdiff1d(
            np.arange(len(penalty)), np.concatenate([gam.terms.get_coef_indices(i) for i in dropped])
        )
        reduced = Smoother(basis[:, kept], penalty[np.ix_(kept, kept)])
        return {
            "covariate": name,
            "n": len(y),
            "imputed": missing.iloc[dropped].sum(),
            "p": permutation_p(full, reduced, y, permutations, rng),
            "cross_validated_gain": 1 - full.held_out_error(y) / reduced.held_out_error(y),
        }

    tests, effects = [test("all terms", list(range(len(terms))))], []
    noise = np.sum(full.residuals(y) ** 2) / (len(y) - full.leverage.sum())
    for i, name in enumerate(table):
        tests.append(test(name, [i]))
        grid, own = gam.generate_X_grid(i, n=40), gam.terms.get_coef_indices(i)
        # Centred on the sample, since a term's level cannot be told from the intercept.
        weights = (
            gam.terms.build_columns(grid, term=i).toarray() - basis[:, own].mean(axis=0)
        ) @ full.solver[own]
        effect, margin = weights @ y, 1.645 * np.sqrt(noise * np.sum(weights**2, axis=1))
        curve = {
            "x": centre[i] + spread[i] * grid[:, i],
            "effect": effect,
            "q05": effect - margin,
            "q95": effect + margin,
        }
        effects.append(pd.DataFrame(curve).assign(covariate=name))
    return pd.DataFrame(tests), pd.concat(effects)
