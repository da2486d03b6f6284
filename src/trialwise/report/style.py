"""One colour-blind-safe style, and the few shapes of plot that sections share."""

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

matplotlib.use("agg")
sns.set_theme(
    context="paper",
    style="ticks",
    palette="colorblind",
    rc={
        "axes.spines.top": False,
        "axes.spines.right": False,
        "legend.frameon": False,
        "svg.fonttype": "none",
        "svg.hashsalt": "trialwise",
        "text.parse_math": False,  # users' labels may hold dollar signs
    },
)
COLOURS = sns.color_palette("colorblind")
GREY, WIDTH = "0.45", 8.0


def panels(count: int, columns: int = 3, height: float = 2.4, **shared: Any) -> tuple[Figure, list[Axes]]:
    columns = min(count, columns)
    rows = -(-count // columns)
    figure = Figure((WIDTH if columns > 1 else 0.8 * WIDTH, rows * height + 0.3), layout="constrained")
    axes = list(figure.subplots(rows, columns, squeeze=False, **shared).flat)
    for unused in axes[count:]:
        unused.remove()
    return figure, axes[:count]


def coloured(items: Iterable) -> Iterable[tuple[Any, Any]]:
    return ((item, COLOURS[i % len(COLOURS)]) for i, item in enumerate(items))


def legend(figure: Figure, axis: Axes) -> None:
    """Above the panels, where it covers no data."""
    entries = dict(zip(*axis.get_legend_handles_labels()[::-1], strict=True))
    if entries:
        figure.legend(
            entries.values(), entries, loc="outside upper center", ncols=min(len(entries), 4), markerscale=1.6
        )


def wrap(text: str, width: int = 28) -> str:
    return textwrap.fill(text, width, break_on_hyphens=False)


def whole_ticks(axis: Axes) -> None:
    axis.xaxis.set_major_locator(MaxNLocator(6, integer=True))


def dots(axis: Axes, x: Any, y: Any, **style: Any) -> None:
    """Smaller and fainter the more there are."""
    usual: dict[str, Any] = {
        "s": np.clip(200 / np.sqrt(max(len(x), 1)), 2, 18),
        "alpha": 0.7 if len(x) < 500 else 0.35,
        "linewidths": 0,
        "rasterized": len(x) > 1000,
    }
    axis.scatter(x, y, **usual | style)


def diagonal(axis: Axes, values: pd.Series) -> None:
    axis.axline((values.mean(), values.mean()), slope=1, color=GREY, lw=0.8, ls="--")


def band(axis: Axes, x: Any, middle: Any, low: Any, high: Any, **style: Any) -> None:
    (line,) = axis.plot(x, middle, **style)
    axis.fill_between(x, low, high, color=line.get_color(), alpha=0.2, linewidth=0)


def forest(axis: Axes, labels: Iterable[str], middle: pd.Series, low: pd.Series, high: pd.Series) -> None:
    """Intervals against a line at zero, first row on top."""
    rows = np.arange(len(middle))
    axis.hlines(rows, low, high)
    axis.plot(middle, rows, "o")
    axis.axvline(0, color=GREY, lw=0.8, ls="--")
    axis.set_yticks(rows, list(labels))
    axis.set_ylim(len(rows) - 0.5, -0.5)


def density(axis: Axes, values: pd.Series, **style: Any) -> None:
    sns.kdeplot(x=values.to_numpy(), ax=axis, cut=0, warn_singular=False, **style)
    axis.set(ylabel="density", yticks=[])


def heatmap(axis: Axes, table: pd.DataFrame, **style: Any) -> None:
    usual = {
        "annot": table.size <= 200,
        "fmt": ".2f",
        "annot_kws": {"size": 7},
        "cmap": "Blues",
        "vmin": 0,
        "vmax": 1,
    }
    sns.heatmap(
        table,
        ax=axis,
        xticklabels=True,
        rasterized=table.size > 2000,
        **{"yticklabels": True} | usual | style,
    )
    axis.tick_params(axis="y", rotation=0)
    for label in axis.get_xticklabels():
        label.set(rotation=40, ha="right", rotation_mode="anchor")
