"""Finds the row that names a table's columns."""

import re
from collections.abc import Collection
from functools import lru_cache

HEADER_WITHIN = 50
NUMBER = re.compile(r"\s*[-+\u2212]?\d+([.,]\d+)?(e[-+]?\d+)?\s*", re.IGNORECASE)


@lru_cache(10_000)
def key(name: str) -> str:
    """Column names are the same whatever their letter case and spacing."""
    return "_".join(name.strip("\ufeff").casefold().split())


def words(row: list[str]) -> set[str]:
    return {key(cell) for cell in row if not NUMBER.fullmatch(cell)} - {""}


def restates(row: list[str], names: set[str]) -> bool:
    """Whether this row is a header of the same table, perhaps with its columns changed a little."""
    return len(words(row) & names) > max(len(names) / 2, min(len(names) - 1, 1))


def find_header(rows: list[list[str]], expected: Collection[str]) -> tuple[int, int]:
    """The header's position, and how many expected names it has. With none, it is the first full row."""
    top = rows[:HEADER_WITHIN] or [[]]
    # E-DataAid puts rows of repeated words above the header, and SUBJECT is among them.
    scores = [(len(names.intersection(expected)), len(names)) for names in ({*map(key, row)} for row in top)]
    if matches := max(scores)[0]:
        best = scores.index(max(scores))
        names = words(top[best])
        return next((i for i in range(best - 1) if restates(top[i], names)), best), matches
    filled = [sum(bool(name.strip()) for name in row) for row in top]
    enough = min(max(filled), max(max(filled) - 1, 2))  # the corner cell may be empty
    return next(i for i, count in enumerate(filled) if count >= enough), 0
