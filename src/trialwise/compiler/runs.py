"""Puts sequences and sets of parameters in the order in which a kernel takes them."""

from math import prod
from typing import NamedTuple

import numpy as np


class Runs(NamedTuple):
    """A *run* is one sequence under one set of parameters, and a block is `width` runs side by side."""

    sets: tuple[int, ...]
    sequences: int
    width: int
    alone: bool
    """Each block holds one sequence under several sets, and not several sequences under one."""

    @property
    def padded(self) -> tuple[int, int]:
        sets, sequences = prod(self.sets), self.sequences
        return (
            (sets + -sets % self.width, sequences)
            if self.alone
            else (sets, sequences + -sequences % self.width)
        )

    def blocks(self, array: np.ndarray) -> np.ndarray:
        """From a first axis of sequences to one of blocks, and a last one of their runs."""
        if self.alone:
            return array[..., None].repeat(self.width, axis=-1)
        full = np.concatenate([array, array[-1:].repeat(-len(array) % self.width, axis=0)])
        folded = full.reshape(len(full) // self.width, self.width, *array.shape[1:])
        return np.ascontiguousarray(np.moveaxis(folded, 1, -1))

    def fold(self, theta: np.ndarray) -> np.ndarray:
        """From sets x sequences x parameters to parameters x runs."""
        (laps, columns), size, sets = self.padded, theta.shape[-1], prod(self.sets)
        runs: np.ndarray = np.zeros((size, laps, columns))
        runs[:, :sets, : self.sequences] = theta.reshape(sets, *theta.shape[-2:]).transpose(2, 0, 1)
        if self.alone:
            runs = runs.reshape(size, laps // self.width, self.width, columns).mT
        return runs.reshape(size, laps * columns)

    def unfold(self, found: np.ndarray) -> np.ndarray:
        """From a last axis of runs to those of the sets and the sequences."""
        (laps, columns), first = self.padded, found.shape[:-1]
        if self.alone:
            found = found.reshape(*first, laps // self.width, columns, self.width).mT
        kept = found.reshape(*first, laps, columns)[..., : prod(self.sets), : self.sequences]
        return kept.reshape(*first, *self.sets, self.sequences)
