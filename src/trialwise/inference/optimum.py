"""The global maximum of one sequence's likelihood."""

from collections.abc import Callable
from functools import cache

import numpy as np
from scipy.optimize import fmin_l_bfgs_b
from scipy.stats import qmc

from trialwise.inference.agent import Agent

CLIMBING_STEPS, POLISHED = 20, 4
LOWEST = -1e9
"""Stands for the log-likelihood of an impossible choice, since the search needs a finite one."""
Surface = Callable[[np.ndarray], tuple[np.ndarray, np.ndarray]]


@cache
def screen(dimensions: int) -> np.ndarray:
    """Evenly spread points in the unit cube. Some lie on its faces, as optima often do."""
    points = qmc.Sobol(dimensions, scramble=False).random_base2(min(6 + dimensions, 11))
    return (1.1 * points - 0.03).clip(0, 1)


def promising(points: np.ndarray, heights: np.ndarray, count: int, apart: float) -> np.ndarray:
    """The highest points that are not near a higher one."""
    chosen: list[np.ndarray] = []
    heights, columns = heights.copy(), points.T.copy()
    while len(chosen) < count and np.isfinite(heights).any():
        chosen.append(points[heights.argmax()])
        heights[np.abs(columns - chosen[-1][:, None]).max(axis=0) < apart] = -np.inf
    return np.array(chosen)


def climb(surface: Surface, points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A few resilient gradient steps for all points at once, to see which hill each is on."""
    steps, before = np.full(points.shape, 0.04), np.zeros(points.shape)
    best, heights = points.copy(), np.full(len(points), -np.inf)
    for _ in range(CLIMBING_STEPS):
        height, gradient = surface(points)
        higher, direction = height > heights, np.sign(gradient)
        best[higher], heights[higher] = points[higher], height[higher]
        steps *= np.where(direction * before < 0, 0.5, 1.2)
        points, before = (points + steps.clip(max=0.15) * direction).clip(0, 1), direction
    return best, heights


def maximise(single: Agent, known: np.ndarray | None = None) -> tuple[np.ndarray, float]:
    """The best parameters and their log-likelihood, which is never below that of the points in `known`."""
    model, count = single.model, len(single.model.ranges)
    # The unit cube is warped to be finer near zero, where small rates trade off against large betas.
    knee = model.width / 100
    low = np.arcsinh(model.low / knee)
    span = np.arcsinh((model.low + model.width) / knee) - low

    def surface(points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        warped = low + span * points
        height, gradient = single.with_gradient((knee * np.sinh(warped))[:, None])
        return height[:, 0].clip(LOWEST), gradient[:, 0] * (knee * span) * np.cosh(warped)

    def depth(point: np.ndarray) -> tuple[float, np.ndarray]:
        height, gradient = surface(point[None] / span)
        return -height[0], -gradient[0] / span

    points = screen(count)
    screened = (knee * np.sinh(low + span * points))[:, None]
    heights = single.log_likelihood(screened)[:, 0]
    single.refuse_impossible(heights[:, None], screened)
    starts = [promising(points, heights, 4 * count, 0.2), points[1 : 1 + 3 * count**2]]
    if known is not None:
        starts.append(((np.arcsinh(known / knee) - low) / span).clip(0, 1))
    summits = promising(*climb(surface, np.vstack(starts)), POLISHED, 0.15)
    polished = [
        fmin_l_bfgs_b(depth, summit * span, bounds=[(0, end) for end in span], factr=1e5)
        for summit in summits
    ]
    point, lowest, _ = min(polished, key=lambda fit: fit[1])
    return (knee * np.sinh(low + point)).clip(model.low, model.low + model.width), -lowest


def curvature(single: Agent, theta: np.ndarray) -> np.ndarray:
    """Minus the Hessian of the log-likelihood, from differences of its gradient within the ranges."""
    model = single.model
    steps = np.diag(1e-6 * model.width)
    above, below = np.minimum(theta + steps, model.low + model.width), np.maximum(theta - steps, model.low)
    gradients = single.with_gradient(np.stack([above, below])[:, :, None])[1][:, :, 0]
    hessian = (gradients[1] - gradients[0]) / np.diag(above - below)[:, None]
    return (hessian + hessian.T) / 2
