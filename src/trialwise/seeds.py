"""Random streams that depend on a name, never on the order of jobs or the number of cores."""

import hashlib

import numpy as np


def derive(seed: int, *names: object) -> int:
    return int.from_bytes(hashlib.sha256(repr([seed, *map(str, names)]).encode()).digest()[:7])


def generator(seed: int, *names: object) -> np.random.Generator:
    return np.random.default_rng(derive(seed, *names))
