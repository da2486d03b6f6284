"""Rank plots of simulation-based calibration."""

import arviz_plots
import pandas as pd
import xarray as xr

from trialwise.report.blocks import Blocks, Figure, Table, Text
from trialwise.report.style import WIDE


def blocks(verdicts: pd.DataFrame, ranks: pd.DataFrame) -> Blocks:
    for model, own in ranks.groupby("model", sort=False):
        failed = verdicts[(verdicts["model"] == model) & ~verdicts["passed"]]["quantity"]
        yield Text(
            f"{model} fails on {', '.join(failed)}." if len(failed) else f"{model} passes on every quantity."
        )
        values = {
            name: (("chain", "draw"), rows["rank"].to_numpy()[None])
            for name, rows in own.groupby("quantity", sort=False)
        }
        size = {"figsize": (WIDE, 2 * -(-len(values) // 3)), "layout": "constrained"}
        plots = arviz_plots.plot_ecdf_pit(
            xr.DataTree.from_dict({"prior_sbc": xr.Dataset(values)}), col_wrap=3, figure_kwargs=size
        )
        caption = (
            f"{model}: the distribution of the truth's rank, minus the uniform. The p-values shown are"
            " ArviZ's, uncorrected."
        )
        yield Figure(f"calibration_{model}", plots.viz["figure"].item(), caption)
    yield Table(
        verdicts,
        "Kolmogorov-Smirnov tests of the ranks. A quantity fails at a corrected p below 0.01.",
        "calibration",
        limit=len(verdicts),
    )
