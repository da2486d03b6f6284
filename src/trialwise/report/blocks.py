"""What a section yields. The caption of an `individual` block warns that it shows single participants."""

from collections.abc import Iterator
from dataclasses import dataclass

import matplotlib.figure
import pandas as pd


@dataclass
class Text:
    text: str
    individual: bool = False


@dataclass
class Points:
    title: str
    items: list[str]
    individual: bool = False


@dataclass
class Table:
    rows: pd.DataFrame
    caption: str
    source: str | None = None
    """The CSV file that holds it in full."""
    individual: bool = False
    limit: int = 60


@dataclass
class Figure:
    name: str
    figure: matplotlib.figure.Figure
    caption: str
    individual: bool = False
    simulated: bool = False


Blocks = Iterator[Text | Points | Table | Figure]


def number(value: float, form: str) -> str:
    return "undefined" if pd.isna(value) else format(value, form)


def p_value(p: float) -> str:
    return "p < 0.001" if p < 0.001 else f"p = {p:.3f}"


def interval(row: pd.Series) -> str:
    return f"{row['mean']:.3g} (90% interval {row['q05']:.3g} to {row['q95']:.3g})"
