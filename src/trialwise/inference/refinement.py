"""Better coordinates for a second run, from the draws of the first.

They show the whole of a long ridge, where EM stops at one place on it.
"""

import numpy as np

from trialwise.inference import density
from trialwise.inference.approximation import Approximation, match


def refine(guess: Approximation, layout: density.Layout, points: np.ndarray) -> Approximation:
    arrays = tuple(layout)
    points = points.reshape(-1, points.shape[-1])
    moments, population = np.zeros((7, *layout.pull.shape)), []
    for point in points:
        placed = density.place(point, arrays, len(layout.subject))
        sigma, steps = placed.sigma, placed.parts
        centre, spread, leant, z = steps.centre, steps.spread, steps.leant, steps.z
        eta = centre + spread * z
        moments += [centre, spread * spread, eta, eta * eta, leant, leant * leant, leant * leant * leant]
        population.append([density.unpack(point, layout)[0], sigma.mean(axis=1)])
    centre, scatter, mean, square, first, second, third = moments.transpose(0, 2, 1) / len(points)
    skewness = (third - 3 * first * second + 2 * first**3) / (second - first**2) ** 1.5
    sites = match(mean, square - mean**2, skewness, centre, np.sqrt(scatter))
    described = [*sites, *np.mean(population, axis=0), *np.std(population, axis=0)]
    refined = Approximation._make([*described, *guess[len(described) :]])
    # A split subject's two parts share their `u`, so its draws describe neither.
    paired = guess.splits.parts(len(mean) - len(guess.splits.split))
    return refined.with_splits(
        guess.splits, [x[paired] for x in guess[:3]], len(mean) - len(guess.splits.split)
    )
