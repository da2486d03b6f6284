"""What a section yields. The caption of an `individual` block warns that it shows single participants."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import matplotlib.figure
import pandas as pd


@dataclass
class Heading:
    text: str


@dataclass
class Text:
    text: str


@dataclass
class Code:
    text: str


@dataclass
class Points:
    title: str
    items: list[str]
    folded: bool = False
    """Shown only once its title is clicked."""


@dataclass
class Table:
    rows: pd.DataFrame
    caption: str
    source: str | None = None
    """The CSV file that holds it in full."""
    individual: bool = False
    limit: int = 60
    note: str = ""


@dataclass
class Figure:
    name: str
    figure: matplotlib.figure.Figure
    caption: str
    source: str | None = None
    """The CSV file that it is drawn from."""
    individual: bool = False
    simulated: bool = False


@dataclass
class Lookup:
    """Everyone's own results, of which the page draws one at a time."""

    data: dict[str, Any]


Block = Heading | Text | Code | Points | Table | Figure | Lookup
Blocks = Iterator[Block]
