"""Which models contain which, worked out from their declarations."""

from collections.abc import Iterable
from itertools import product

import numpy as np

from trialwise.models.catalogue import Model


def embed(theta: np.ndarray, small: Model, large: Model) -> np.ndarray:
    """The values of `large` that come closest to `small` at each row of `theta`."""
    return (theta @ small.mapping.T + small.offset - large.offset) @ np.linalg.pinv(large.mapping).T


def slot_range(model: Model, slot: str) -> tuple[float, float]:
    row = model.slots.index(slot)
    low = model.mapping[row] @ model.low + model.offset[row]
    return low, low + model.mapping[row] @ model.width


def contains(large: Model, small: Model) -> bool:
    """Whether `small` is `large` with some parameters tied or held."""
    if (large.learner, large.type) != (small.learner, small.type) or len(small.ranges) >= len(large.ranges):
        return False
    if large.repeat_by_pattern != small.repeat_by_pattern and slot_range(small, "repeat") != (0, 0):
        return False
    corners = np.array(list(product(*small.ranges.values())), float)
    theta = embed(corners, small, large)
    same = np.allclose(theta @ large.mapping.T + large.offset, corners @ small.mapping.T + small.offset)
    return bool(same and np.all(np.abs((theta - large.low) / large.width - 0.5) < 0.5 + 1e-9))


def inert_slots(model: Model) -> set[str]:
    """Slots that cannot change this model's choices."""
    if model.learner != "cue":
        return set()
    bounds = {slot: slot_range(model, slot) for slot in model.slots}
    inert = set()
    if bounds["memory_weight"] == (0, 0):
        inert |= {"memory_alpha", "memory_retain"}
        if bounds["alpha_neg"][1] == 0 and min(bounds["q0"][0], bounds["bias"][0]) >= 0:
            inert.add("beta_neg")  # no value goes below zero
        if bounds["alpha_pos"][1] == 0 and max(bounds["q0"][1], bounds["bias"][1]) <= 0:
            inert.add("beta_pos")
    return inert


def behaviour(model: Model) -> tuple:
    """Equal for two models that can make exactly the same predictions."""
    inert = inert_slots(model)
    live = [i for i, slot in enumerate(model.slots) if slot not in inert]
    ties = frozenset(tuple(column) for column in model.mapping[live].T if column.any())
    bounds = tuple(slot_range(model, model.slots[i]) for i in live)
    by_pattern = model.repeat_by_pattern and slot_range(model, "repeat") != (0, 0)
    return model.learner, model.type, by_pattern, ties, bounds


def duplicates(models: Iterable[Model]) -> dict[str, str]:
    """Each model that equals a simpler or earlier one of `models`, with that one's name."""
    first: dict[tuple, str] = {}
    ordered = sorted(models, key=lambda model: len(model.ranges))
    originals = {model.name: first.setdefault(behaviour(model), model.name) for model in ordered}
    return {name: original for name, original in originals.items() if name != original}
