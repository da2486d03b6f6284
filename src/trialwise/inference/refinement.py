"""Better coordinates for a second run, from the draws of the first.

They show the whole of a long ridge, where EM stops at one place on it.
"""

import numpy as np

from trialwise.inference import density
from trialwise.inference.approximation import Approximation, match


def refine(guess: Approximation, layout: density.Layout, points: np.ndarray) -> Approximation:
    place, arrays = density.compiled(density.place), tuple(layout)
    points = points.reshape(-1, points.shape[-1])
    moments, population = np.zeros((7, *layout.pull.shape)), []
    for point in points:
        _, sigma, _, steps = place(point, arrays, len(layout.subject))
        centre, spread, leant, z = steps[:4]
        eta = centre + spread * z
        moments += [centre, spread * spread, eta, eta * eta, leant, leant * leant, leant * leant * leant]
        population.append([density.unpack(point, layout)[0], sigma.mean(axis=1)])
    centre, scatter, mean, square, first, second, third = moments.transpose(0, 2, 1) / len(points)
    skewness = (third - 3 * first * second + 2 * first**3) / (second - first**2) ** 1.5
    sites = np.array(match(mean, square - mean**2, skewness, centre, np.sqrt(scatter)))
    # A subject's two views share their `u`, so its draws describe neither.
    paired = guess.twins.views(len(mean) - len(guess.twins.twin))
    sites[:, paired] = np.array([guess.precision, guess.pull, guess.skew])[:, paired]
    return Approximation._make(
        [*sites, *np.mean(population, axis=0), *np.std(population, axis=0), guess.twins]
    )
