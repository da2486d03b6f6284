"""The task's standard figures: what people did, beside what the models do when they play alone."""

import re

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from trialwise.core.task import Curve
from trialwise.report import apa
from trialwise.report.blocks import Blocks, Figure
from trialwise.report.results import Results
from trialwise.report.style import GREY, band, coloured, legend, margin, panels, whole_ticks, wrap


def played(results: Results) -> pd.DataFrame:
    table = results.rows("free_play", sample=results.sample)
    return results.marked(table[table["model"].isin(results.checked)])


def draw(axis: Axes, curve: Curve, lines: dict[str, pd.DataFrame], skip: int = 0) -> None:
    """Each has `x`, `mean`, `low` and `high`. The first `skip` colours are taken."""
    offsets = np.linspace(-0.25, 0.25, len(lines) + 2)[1:-1]
    for ((label, own), colour), offset in zip(coloured(lines.items(), skip), offsets, strict=True):
        if curve.ticks:
            axis.vlines(own["x"] + offset, own["low"], own["high"], color=colour)
            axis.plot(own["x"] + offset, own["mean"], "s" if skip else "o", color=colour, ms=4, label=label)
        else:
            band(axis, own["x"], own["mean"], own["low"], own["high"], color=colour, label=label)
    axis.set(xlabel=curve.x, ylabel=wrap(curve.y, 32))
    whole_ticks(axis)
    if curve.ticks:
        axis.set_xticks(range(1, len(curve.ticks) + 1), [wrap(tick, 11) for tick in curve.ticks])
        axis.set_xlim(0.5, len(curve.ticks) + 0.5)
    elif any(own["x"].min() < 0 for own in lines.values()):
        axis.axvline(-0.5, color=GREY, ls=":", lw=0.8)


def draw_people(axis: Axes, curve: Curve, table: pd.DataFrame, by: str, level: float) -> None:
    half = margin(table, level)
    draw(
        axis, curve, dict(list(table.assign(low=table["mean"] - half, high=table["mean"] + half).groupby(by)))
    )


def draw_play(axis: Axes, curve: Curve, table: pd.DataFrame, skip: int = 0) -> None:
    draw(axis, curve, dict(list(table.groupby("model", sort=False))), skip)
    people = table.drop_duplicates("x")
    if curve.ticks:
        axis.hlines(people["observed"], people["x"] - 0.3, people["x"] + 0.3, color="black", label="observed")
    else:
        axis.plot(people["x"], people["observed"], "ko", ms=3, label="observed")


def play_caption(results: Results) -> str:
    return (
        "Simulated agents with the fitted parameters play the same trials alone, never seeing a person's"
        " choices."
        f" Their range holds {results.percent} of the simulated cohorts."
    )


def blocks(results: Results) -> Blocks:
    play = played(results)
    for name, people in results["task_curves"].groupby("statistic", sort=False):
        curve, agents = results.task.curves[name], play[play["statistic"] == name]
        figure, axes = panels(2 if len(agents) else 1, height=2.3, sharey=True)
        draw_people(axes[0], curve, people, "cohort", results.level)
        caption = (
            f"{apa.capital(name)}, over pooled trials, with {results.percent} confidence intervals."
            f" {curve.reading}"
        )
        if len(agents):
            draw_play(axes[1], curve, agents, people["cohort"].nunique())
            axes[0].set(title="observed")
            axes[1].set(title="simulated free play", ylabel="")
            caption += f" On the right, all cohorts together are in black. {play_caption(results)}"
        legend(figure, *axes)
        yield Figure(re.sub(r"\W+", "_", name.lower()), figure, caption, "task_curves")
