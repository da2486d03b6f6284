"""The global maximum of each sequence's likelihood. All the sequences are searched at once."""

from collections.abc import Callable
from functools import cache

import numpy as np
from scipy.optimize import fmin_l_bfgs_b
from scipy.stats import qmc

from trialwise.inference.agent import Agent

CLIMBING_STEPS, POLISHED, POLISHING_STEPS = 20, 4, 60
SETTLED, STUCK = 1e-8, 1e-4
"""Polishing ends when a step gains less than the first, and is stuck if more than the second seems left."""
RADII, STRETCHES = np.array([[3, 3, 3, 0.5, 0.1, 0.02, 2e-3, 1e-4], [4, 2, 1, 1, 1, 1, 1, 1]])[
    ..., None, None
]
"""Newton's step is tried under each of these limits on its length, and then so many times over."""
NUDGE, NEAR_FACE = 1e-7, 1e-4
LOWEST = -1e9
"""Stands for the log-likelihood of an impossible choice, since the search needs a finite one."""
Surface = Callable[[np.ndarray], tuple[np.ndarray, np.ndarray]]


class Cube:
    """The likelihood over a unit cube that is finer near zero, where small rates trade off against betas."""

    def __init__(self, agent: Agent) -> None:
        self.agent, self.low, self.high = agent, agent.model.low, agent.model.low + agent.model.width
        self.knee = agent.model.width / 100
        self.start = np.arcsinh(self.low / self.knee)
        self.span = np.arcsinh(self.high / self.knee) - self.start

    def theta(self, points: np.ndarray) -> np.ndarray:
        return (self.knee * np.sinh(self.start + self.span * points)).clip(self.low, self.high)

    def point(self, theta: np.ndarray) -> np.ndarray:
        return ((np.arcsinh(theta / self.knee) - self.start) / self.span).clip(0, 1)

    def __call__(self, points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        height, gradient = self.agent.with_gradient(theta := self.theta(points))
        return height.clip(LOWEST), gradient * self.span * np.sqrt(self.knee**2 + theta**2)


@cache
def screen(dimensions: int) -> np.ndarray:
    """Evenly spread points in the unit cube. Some lie on its faces, as optima often do."""
    points = qmc.Sobol(dimensions, scramble=False).random_base2(min(6 + dimensions, 11))
    return (1.1 * points - 0.03).clip(0, 1)[:, None]


def promising(
    points: np.ndarray, heights: np.ndarray, count: int, apart: float
) -> tuple[np.ndarray, np.ndarray]:
    """Each sequence's highest points that are not near a higher one, and whether it had so many."""
    left, sequences, chosen, real = heights.T.copy(), np.arange(heights.shape[1]), [], []
    axes, points = (
        points.T.astype(np.float32, "C"),
        np.broadcast_to(points, (*heights.shape, points.shape[-1])),
    )
    for _ in range(count):
        chosen.append(best := points[left.argmax(axis=1), sequences])
        real.append(np.isfinite(left.max(axis=1)))
        left[(np.abs(axes - best.T[..., None].astype(np.float32)) < apart).all(axis=0)] = -np.inf
    return np.array(chosen), np.array(real)


def climb(surface: Surface, points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A few resilient gradient steps for all points at once, to see which hill each is on."""
    steps, before = np.full(points.shape, 0.04), np.zeros(points.shape)
    best, heights = points.copy(), np.full(points.shape[:-1], -np.inf)
    for _ in range(CLIMBING_STEPS):
        height, gradient = surface(points)
        higher, direction = height > heights, np.sign(gradient)
        best, heights = np.where(higher[..., None], points, best), np.maximum(height, heights)
        steps *= np.where(direction * before < 0, 0.5, 1.2)
        points, before = (points + steps.clip(max=0.15) * direction).clip(0, 1), direction
    return best, heights


def newton_steps(cube: Cube, points: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The heights, the gains that seem left, and steps of several lengths. An axis at a face moves alone."""
    size, nudges = points.shape[1], np.where(points < 0.5, NUDGE, -NUDGE)
    heights, slopes = cube(points + np.eye(1 + size, size, -1)[:, None] * nudges)
    slope, bends = slopes[0], (slopes[0] - slopes[1:]).swapaxes(0, 1) / nudges[..., None]
    room = np.where(slope > 0, 1 - points, points)
    free, slope = room > NEAR_FACE, slope * (room > 0)
    values, axes = np.linalg.eigh(
        (bends + bends.mT) / 2 * (free[:, None] & free[..., None] | np.eye(size, dtype=bool))
    )
    along = np.vecmat(slope, axes)
    steps = np.matvec(axes, along / (np.abs(values) + np.abs(along) / RADII + 1e-12))
    return heights[0], np.vecdot(slope, steps[0]), STRETCHES * steps


def along_crease(cube: Cube, start: np.ndarray) -> np.ndarray:
    """For one sequence. A curvature that is learnt on the way can follow a crease, where Newton's cannot."""

    def depth(point: np.ndarray) -> tuple[float, np.ndarray]:
        height, gradient = cube(point[None] / cube.span)
        return -height[0], -gradient[0] / cube.span

    return (
        fmin_l_bfgs_b(depth, start * cube.span, bounds=[(0, end) for end in cube.span], factr=1e5)[0]
        / cube.span
    )


def polish(agent: Agent, starts: np.ndarray) -> np.ndarray:
    """From a start for each sequence to its summit, by Newton's method and, where that sticks, by SciPy's."""
    points, promised, moving = starts.copy(), np.empty(len(starts)), np.arange(len(starts))
    for _ in range(POLISHING_STEPS):
        cube = Cube(agent.taking(moving))
        heights, promised[moving], steps = newton_steps(cube, points[moving])
        tried = (points[moving] + steps).clip(0, 1)
        found = cube.agent.log_likelihood(cube.theta(tried))
        gain, best = found.max(axis=0) - heights, tried[found.argmax(axis=0), np.arange(len(moving))]
        points[moving[gain > 0]] = best[gain > 0]
        if not len(moving := moving[gain > SETTLED]):
            break
    others = points.copy()
    for i in np.flatnonzero(promised > STUCK).tolist():
        others[i] = along_crease(Cube(agent.only(i)), starts[i])
    return np.stack([points, others])


def highest(agent: Agent, theta: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Of these sets of parameters, each sequence's best, and its log-likelihood."""
    heights = agent.log_likelihood(theta)
    return theta[heights.argmax(axis=0), np.arange(heights.shape[1])], heights.max(axis=0)


def summits(agent: Agent, cube: Cube, starts: np.ndarray, count: int) -> np.ndarray:
    """Sets of parameters: the tops of the `count` highest hills that are climbed from `starts`."""
    hills, real = promising(*climb(cube, starts), count, 0.15)
    tops = np.stack([hills, hills])
    tops[:, real] = polish(agent.taking(real.nonzero()[1]), hills[real])
    return cube.theta(np.concatenate(tops))


def maximise(agent: Agent, known: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The best parameters and their log-likelihood, which is never below that of the sets in `known`."""
    (_, sequences, size), cube = known.shape, Cube(agent.rough())
    points = screen(size)
    screened = cube.theta(points).repeat(sequences, axis=1)
    agent.refuse_impossible(heights := cube.agent.log_likelihood(screened), screened)
    spread = points[1 : 1 + 3 * size**2].repeat(sequences, axis=1)
    starts = np.concatenate([promising(points, heights, 4 * size, 0.2)[0], spread, cube.point(known)])
    best, _ = highest(agent, np.concatenate([summits(agent, cube, starts, POLISHED), known]))
    # A higher summit is most often found with one parameter at an end of its range.
    on_faces = [np.where(np.eye(size, dtype=bool)[:, None], end, cube.point(best)) for end in (0, 1)]
    return highest(agent, np.concatenate([best[None], summits(agent, cube, np.concatenate(on_faces), 2)]))


def curvature(agent: Agent, theta: np.ndarray) -> np.ndarray:
    """Minus each log-likelihood's Hessian, from differences of its gradient within the ranges."""
    model = agent.model
    steps = np.diag(1e-6 * model.width)[:, None]
    above, below = np.minimum(theta + steps, model.low + model.width), np.maximum(theta - steps, model.low)
    gradients = agent.with_gradient(np.stack([above, below]))[1]
    hessian = ((gradients[1] - gradients[0]) / np.sum(above - below, axis=2, keepdims=True)).swapaxes(0, 1)
    return (hessian + hessian.mT) / 2
