"""One colour-blind-safe style, and the few shapes of plot that sections share."""

import re
import textwrap
from collections.abc import Iterable
from typing import Any

import matplotlib
import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator
from scipy.special import stdtrit
from scipy.stats import gaussian_kde

matplotlib.use("agg")
sns.set_theme(
    context="paper",
    style="ticks",
    palette="colorblind",
    rc={
        "axes.spines.top": False,
        "axes.spines.right": False,
        **dict.fromkeys(["font.size", "axes.labelsize", "axes.titlesize", "legend.title_fontsize"], 8),
        **dict.fromkeys(["xtick.labelsize", "ytick.labelsize", "legend.fontsize"], 7),
        "font.sans-serif": ["DejaVu Sans"],  # matplotlib brings it, so every machine draws the same
        "pdf.fonttype": 42,  # journals refuse the default, Type 3
        "legend.frameon": False,
        "svg.fonttype": "none",
        "svg.hashsalt": "trialwise",
        "text.parse_math": False,  # users' labels may hold dollar signs
    },
)
COLOURS = sns.color_palette("colorblind")
GREY = "0.45"
MANY = 300
"""More marks than this are drawn as one picture, which opens faster."""
UNLABELLED = re.compile(r"(_(child|container|line|collection)\d+|_nolegend_)?")
NARROW, WIDE = 85 / 25.4, 174 / 25.4
"""One and two columns of a journal, in inches."""


def panels(
    count: int, columns: int = 3, height: float = 2.0, wide: bool = False, **shared: Any
) -> tuple[Figure, list[Axes]]:
    """One column of panels is narrow, unless it asks to be `wide`."""
    columns = min(count, columns)
    rows = -(-count // columns)
    figure = Figure((WIDE if wide or columns > 1 else NARROW, rows * height + 0.3), layout="constrained")
    axes = list(figure.subplots(rows, columns, squeeze=False, **shared).flat)
    for unused in axes[count:]:
        unused.remove()
    for axis in axes[:count]:
        axis.locator_params(nbins=4)
    return figure, axes[:count]


def coloured(items: Iterable, skip: int = 0) -> Iterable[tuple[Any, Any]]:
    return ((item, COLOURS[i % len(COLOURS)]) for i, item in enumerate(items, skip))


def legend(figure: Figure, *axes: Axes) -> None:
    """Above the panels, where it covers no data."""
    # Matplotlib's own search would skip a user's label that starts with an underscore.
    drawn: list[Any] = [
        item for axis in axes for item in [*axis.lines, *axis.collections, *axis.patches, *axis.containers]
    ]
    named = [item for item in drawn if not UNLABELLED.fullmatch(str(item.get_label()))]
    if entries := {wrap(str(item.get_label()), 40): item for item in named}:
        longest = min(max(map(len, entries)), 40)
        fitting = max(int(figure.get_figwidth() / (0.5 + 0.06 * longest)), 1)
        figure.legend(entries.values(), entries, loc="outside upper center", ncols=fitting)


def wrap(text: str, width: int = 28) -> str:
    """A user's label may be of any length, and must leave room for the data."""
    lines = textwrap.wrap(text.replace(" †", "†"), width, break_on_hyphens=False)
    return "\n".join([*lines[:2], lines[2] + "…", lines[-1]] if len(lines) > 4 else lines)


def whole_ticks(axis: Axes) -> None:
    axis.xaxis.set_major_locator(MaxNLocator(6, integer=True))


def dots(axis: Axes, x: Any, y: Any, **style: Any) -> None:
    """Smaller and fainter the more there are."""
    usual: dict[str, Any] = {
        "s": np.clip(200 / np.sqrt(max(len(x), 1)), 2, 18),
        "alpha": 0.7 if len(x) < 500 else 0.35,
        "linewidths": 0,
        "rasterized": len(x) > MANY,
    }
    axis.scatter(x, y, **usual | style)


def diagonal(axis: Axes, values: pd.Series) -> None:
    axis.axline((values.mean(), values.mean()), slope=1, color=GREY, lw=0.8, ls="--")


def band(axis: Axes, x: Any, middle: Any, low: Any, high: Any, **style: Any) -> None:
    (line,) = axis.plot(x, middle, **style)
    axis.fill_between(x, low, high, color=line.get_color(), alpha=0.2, linewidth=0)


def margin(rows: pd.DataFrame, level: float) -> pd.Series:
    """Half the confidence interval of each mean, from its `sem` and `count`."""
    return (rows["sem"] * stdtrit(rows["count"].astype(float) - 1, (1 + level) / 2)).fillna(0)


def forest(axis: Axes, labels: Iterable[str], middle: pd.Series, low: pd.Series, high: pd.Series) -> None:
    """Intervals against a line at zero, first row on top."""
    rows = np.arange(len(middle))
    axis.hlines(rows, low, high)
    axis.plot(middle, rows, "o")
    axis.axvline(0, color=GREY, lw=0.8, ls="--")
    axis.set_yticks(rows, list(labels))
    axis.set_ylim(len(rows) - 0.5, -0.5)


def density(axis: Axes, values: pd.Series, fill: bool = False, **style: Any) -> None:
    if values.nunique() > 1:
        x = np.linspace(values.min(), values.max(), 100)
        heights = gaussian_kde(values.to_numpy(float))(x)
        band(axis, x, heights, 0, heights * fill, **style)
    axis.set(ylabel="density", yticks=[])


def heatmap(axis: Axes, table: pd.DataFrame, key: str = "", signed: bool = False, named: bool = True) -> None:
    """Of shares, or of `signed` numbers up to 1. `key` labels a colour bar."""
    image = axis.imshow(
        table.to_numpy(float),
        "vlag" if signed else "Blues",
        aspect="auto",
        interpolation="none",
        vmin=-signed,
        vmax=1,
    )
    axis.set_xticks(range(table.shape[1]), table.columns, rotation=40, ha="right", rotation_mode="anchor")
    names = list(map(wrap, table.index)) if named else []
    axis.set_yticks(range(len(names)), names)
    for (row, column), value in np.ndenumerate(table.to_numpy(float) if named and table.size <= 200 else []):
        if np.isfinite(value):
            colour = "white" if abs(value) > 0.6 else "black"
            axis.text(
                column, row, f"{value:.2f}", ha="center", va="center", size=6, color=colour, in_layout=False
            )
    if key:
        axis.figure.colorbar(image, ax=axis, label=key)


def stacked(axis: Axes, table: pd.DataFrame) -> None:
    """A bar for each row, with a part for each column."""
    places, below = np.arange(len(table)), table.cumsum(axis=1) - table
    for (name, heights), colour in coloured(table.items()):
        axis.bar(places, heights, bottom=below[name], color=colour, linewidth=0, label=str(name))
    names = list(map(str, table.index))
    axis.set_xticks(places, names, rotation=90 * (sum(map(len, names)) > 30))
    axis.set(xlabel=table.index.name or "")
