"""What a fitted population says of each person, and of how well people can be told apart."""

import numpy as np
import pandas as pd

from trialwise.inference.em.mode import Search, positive


def new_person(search: Search) -> pd.Series:
    """Each subject's integrated log-likelihood, less the optimism of having helped to fit the population."""
    found = search.best
    scores = search.scores(found)
    optimism = np.vecdot(scores, np.linalg.solve(search.curvature(), scores.T).T)
    return pd.Series(found.log_lik - optimism, search.structure.ids, name="new_person")


def deviations(search: Search, cells: np.ndarray) -> np.ndarray:
    """Subjects x parameters, before the link: distances from the expected, with no shrinkage and no leak.

    A posterior mean is pulled to the centre, and takes up part of any parameter that trades off with it.
    Dividing the score by the mean information undoes both, within each of the subjects' `cells`.
    """
    found = search.best
    scores, information = search.structure.by_subject(found.slopes()), found.information(exact=True)
    for cell in np.unique(cells):
        own = cells == cell
        scores[own] = np.linalg.solve(positive(information[own].mean(axis=0), 1 / own.sum()), scores[own].T).T
    return scores


def recoverability(search: Search) -> np.ndarray:
    """The correlation to expect between subjects' true and estimated values of each parameter."""
    found = search.best
    prior, left = (x.mean(axis=0).diagonal() for x in (found.prior, found.covariance))
    return np.sqrt((1 - left / prior).clip(0))
