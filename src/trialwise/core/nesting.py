"""Which models contain which, worked out from their declarations."""

from collections.abc import Iterable
from itertools import product

import numpy as np

from trialwise.core.learner import Switch, declared
from trialwise.core.model import Model


def embed(theta: np.ndarray, small: Model, large: Model) -> np.ndarray:
    """The values of `large` that come closest to `small` at each row of `theta`."""
    return (theta @ small.mapping.T + small.offset - large.offset) @ np.linalg.pinv(large.mapping).T


def slot_range(model: Model, slot: str) -> tuple[float, float]:
    row = model.slots.index(slot)
    low = model.mapping[row] @ model.low + model.offset[row]
    return low, low + model.mapping[row] @ model.width


def live_switches(model: Model) -> dict[str, str]:
    """Those that make a difference."""
    offered = declared(model.learner, Switch)
    return {
        key: way for key, way in model.switches.items() if slot_range(model, offered[key].affects) != (0, 0)
    }


def contains(large: Model, small: Model) -> bool:
    """Whether `small` is `large` with some parameters tied or held."""
    if (large.learner, large.variant) != (small.learner, small.variant) or len(small.ranges) >= len(
        large.ranges
    ):
        return False
    if not live_switches(small).items() <= large.switches.items():
        return False
    corners = np.array(list(product(*small.ranges.values())), float)
    theta = embed(corners, small, large)
    same = np.allclose(theta @ large.mapping.T + large.offset, corners @ small.mapping.T + small.offset)
    return bool(same and np.all(np.abs((theta - large.low) / large.width - 0.5) < 0.5 + 1e-9))


def behaviour(model: Model) -> tuple:
    """Equal for two models that can make exactly the same predictions."""
    inert = model.learner.inert({slot: slot_range(model, slot) for slot in model.slots})
    live = [i for i, slot in enumerate(model.slots) if slot not in inert]
    ties = frozenset(tuple(column) for column in model.mapping[live].T if column.any())
    bounds = tuple(slot_range(model, model.slots[i]) for i in live)
    return model.learner, model.variant, tuple(live_switches(model).items()), ties, bounds


def duplicates(models: Iterable[Model]) -> dict[str, str]:
    """Each model that equals a simpler or earlier one of `models`, with that one's name."""
    first: dict[tuple, str] = {}
    ordered = sorted(models, key=lambda model: len(model.ranges))
    originals = {model.name: first.setdefault(behaviour(model), model.name) for model in ordered}
    return {name: original for name, original in originals.items() if name != original}
