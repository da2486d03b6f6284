"""What was read, what was noticed, and who is in the samples."""

import pandas as pd
import seaborn as sns

from trialwise.core.columns import EVERYONE, members
from trialwise.report.blocks import Blocks, Figure, Table, Text
from trialwise.report.results import SAMPLES, Results
from trialwise.report.style import COLOURS, GREY, coloured, legend, panels


def accuracy(results: Results) -> Figure:
    values = results["subjects"][results.task.accuracy_column].dropna()
    figure, (box, histogram) = panels(2, columns=1, height=1.3, sharex=True, height_ratios=[1, 4])
    sns.boxplot(x=values, ax=box, color=COLOURS[0], fill=False, fliersize=2)
    sns.histplot(x=values, ax=histogram, bins=30)
    histogram.set(xlabel="accuracy", ylabel="people")
    floor = results.study.exclusions.min_accuracy
    if floor is not None:
        histogram.axvline(floor, color=GREY, ls="--")
    return Figure(
        "accuracy",
        figure,
        "Accuracy before exclusions." + " The dashed line is the cut-off." * (floor is not None),
        True,
    )


def sample_demographics(results: Results) -> Blocks:
    table = results.rows("demographics", group=EVERYONE).dropna(subset="level")
    numeric = [
        name for name in ("income", "computer_hours") if name in results.included.select_dtypes("number")
    ]
    names = list(table["covariate"].unique())[:9]
    if not names + numeric:
        return
    figure, axes = panels(len(names + numeric), height=2)
    for axis, name in zip(axes, names, strict=False):
        counts = table[table["covariate"] == name].pivot(index="level", columns="sample", values="n")
        (counts / counts.sum()).reindex(columns=results.study.hierarchical.samples).plot.barh(
            ax=axis, legend=False, width=0.8
        )
        axis.set(xlabel="share of the sample", ylabel="", title=name)
    for axis, name in zip(axes[len(names) :], numeric, strict=True):
        for sample, colour in coloured(results.study.hierarchical.samples):
            sns.ecdfplot(x=members(results["subjects"], sample)[name], ax=axis, color=colour, label=sample)
        axis.set(ylabel="cumulative share")
    legend(figure, axes[0])
    yield Figure("demographics", figure, "Who is in each sample.", True)


def blocks(results: Results) -> Blocks:
    subjects, found = results["subjects"], results["data_quality"]
    trials, misses, scored = subjects[["trials", "misses", "scored_trials"]].sum()
    unscored = results.task.unscored
    unmatched = f", and {trials - misses - scored:,} choices {unscored}" * bool(unscored)
    yield Text(
        f"Before exclusions there are {trials:,} trials, of which {misses:,} were missed{unmatched}. Such"
        " trials enter no likelihood."
    )
    if len(found):
        kinds = found.groupby(["level", "kind"], sort=False).agg(
            files=("file", "nunique"), cases=("cases", "sum")
        )
        yield Table(kinds.reset_index(), "What was noticed while reading.")
        yield Table(
            found.drop_duplicates("kind")[["kind", "file", "row", "message"]],
            "The first case of each kind.",
            "data_quality",
            True,
        )
    else:
        yield Text("Nothing irregular was noticed while reading the files.")
    caption = "Exclusions. Several reasons may apply to one person; the last column counts each person once."
    yield Table(results["exclusions"], caption, "exclusions")
    yield accuracy(results)
    table = results["demographics"].fillna({"level": ""})
    counted = (
        table["n"]
        .astype(str)
        .where(
            table["mean"].isna(),
            table["mean"].round(1).astype(str)
            + (" (sd " + table["sd"].round(1).astype(str) + ")").fillna(""),
        )
    )
    wide = pd.DataFrame(
        {
            "covariate": table["covariate"],
            "level": table["level"],
            "column": table["sample"].map(SAMPLES) + ", " + table["group"],
            "value": counted,
        }
    )
    wide = wide.pivot_table("value", ["covariate", "level"], "column", aggfunc="first", sort=False)
    yield Table(wide.reset_index(), "Demographics: counts, and mean age.", "demographics")
    yield from sample_demographics(results)
