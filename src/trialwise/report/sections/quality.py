"""What was read, what was noticed, and who is in the samples."""

import pandas as pd
import seaborn as sns

from trialwise.core.columns import EVERYONE, members
from trialwise.report.blocks import Blocks, Figure, Table, Text
from trialwise.report.results import Results
from trialwise.report.style import GREY, coloured, legend, panels, wrap
from trialwise.report.words import SAMPLES


def accuracy(results: Results) -> Figure:
    values = results["subjects"][results.task.accuracy_column].dropna()
    figure, (box, histogram) = panels(2, columns=1, height=0.9, sharex=True, height_ratios=[1, 4])
    box.boxplot(values, orientation="horizontal", widths=0.6, flierprops={"markersize": 2}, tick_labels=[""])
    histogram.hist(values, 20)
    histogram.set(xlabel=results.term("accuracy").label, ylabel="people")
    floor = results.study.exclusions.min_accuracy
    if floor is not None:
        histogram.axvline(floor, color=GREY, ls="--")
    return Figure(
        "accuracy",
        figure,
        "Each person's overall score, before exclusions."
        + " The dashed line is the cut-off." * (floor is not None),
        "subjects",
        individual=True,
    )


def sample_demographics(results: Results) -> Blocks:
    table = results.rows("demographics", group=EVERYONE).dropna(subset="level")
    numeric = list(
        results.included.filter(getattr(results.study.data, "survey", [])).select_dtypes("number")
    )[:6]
    names = list(table["covariate"].unique())[:9]
    if not names + numeric:
        return
    figure, axes = panels(len(names + numeric), height=2)
    for axis, name in zip(axes, names, strict=False):
        counts = table[table["covariate"] == name].pivot(index="level", columns="sample", values="n")
        (counts / counts.sum()).reindex(columns=results.study.hierarchical.samples).plot.barh(
            ax=axis, legend=False, width=0.8
        )
        axis.set(xlabel="share of the sample", ylabel="", title=wrap(name))
        axis.set_yticklabels([wrap(level, 16) for level in counts.index])
    for axis, name in zip(axes[len(names) :], numeric, strict=True):
        for sample, colour in coloured(results.study.hierarchical.samples):
            sns.ecdfplot(x=members(results["subjects"], sample)[name], ax=axis, color=colour, label=sample)
        axis.set(ylabel="cumulative share")
    legend(figure, *axes)
    yield Figure("demographics", figure, "Who is in each sample.", "demographics", individual=True)


def blocks(results: Results) -> Blocks:
    subjects, found = results["subjects"], results["data_quality"]
    trials, misses, scored = subjects[["trials", "misses", "scored_trials"]].sum()
    unscored = results.task.unscored
    unmatched = f", and {trials - misses - scored:,} choices {unscored}" * bool(unscored)
    yield Text(
        f"Before exclusions there are {trials:,} trials, of which {misses:,} were missed{unmatched}."
        + " Such trials enter no likelihood." * bool(scored < trials)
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
    caption = (
        "Who was included, and why others were not. The last column counts a person with several reasons"
        " once."
    )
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
    if len(wide) > 1:  # more than the number of people
        yield Table(wide.reset_index(), "Demographics: counts, and the mean of any age.", "demographics")
    yield from sample_demographics(results)
