"""Scores of behaviour in each cohort: the usual measures, and the task's own tables."""

import pandas as pd

from trialwise.core.columns import SEQUENCE, cohorts_of, groups_of
from trialwise.core.task import Term
from trialwise.report import apa
from trialwise.report.blocks import Blocks, Figure, Heading, Table, Text
from trialwise.report.results import Results
from trialwise.report.style import legend, panels, stacked, wrap


def with_cohorts(results: Results, name: str) -> pd.DataFrame:
    """A table whose rows belong to sequences."""
    sequences = results["sequence_measures"].filter([*SEQUENCE, "condition"])
    cohorts = sequences[SEQUENCE].assign(cohort=cohorts_of(sequences, groups_of(results["subjects"])))
    return results[name].merge(cohorts)


def described(results: Results, name: str, terms: dict[str, Term], caption: str) -> Table:
    people = (
        with_cohorts(results, name)
        .groupby(["cohort", "subject"])[list(terms)]
        .mean()
        .dropna(axis=1, how="all")
    )
    shown = {"Score": [apa.capital(terms[column].label) for column in people]}
    for cohort, own in people.groupby("cohort"):
        shown[f"{cohort} (n = {len(own)})"] = [
            apa.mean_sd(x.mean(), x.std()) + f", n = {x.count()}" * bool(0 < x.count() < len(own))
            for _, x in own.items()
        ]
    shown["Meaning"] = [terms[column].meaning for column in people]
    absent = [term.label for column, term in terms.items() if column not in people]
    note = f"These do not apply to this design, or nobody has them: {apa.listed(absent)}." * bool(absent)
    caption += ": M (SD) over people, whose sessions are averaged first."
    return Table(pd.DataFrame(shown), caption, name, note=note)


def classified(results: Results, name: str) -> Blocks:
    table, category, label = with_cohorts(results, name), results.category(name), results.term(name).label
    counts = pd.crosstab([table["cohort"], table["block"]], table[category])
    cohorts = list(counts.groupby("cohort"))
    figure, axes = panels(len(cohorts), height=1.9, sharey=True)
    for axis, (cohort, own) in zip(axes, cohorts, strict=True):
        stacked(axis, own.div(own.sum(axis=1), axis=0).droplevel(0))
        axis.set(title=wrap(cohort))
    axes[0].set(ylabel="share of sessions")
    legend(figure, axes[0])
    yield Figure(name, figure, f"{apa.capital(label)} in each block.", name)
    totals = counts.groupby("cohort").sum().T.add_suffix(" (blocks)").rename_axis(category)
    yield Table(totals.reset_index(), f"{apa.capital(label)}, counted over all blocks and sessions.", name)


def blocks(results: Results) -> Blocks:
    terms = {name: results.term(name) for name in results.behaviour}
    terms["accuracy"] = terms["accuracy"]._replace(meaning=results.task.accuracy_meaning(results.trials))
    yield Heading("Scores")
    yield described(results, "sequence_measures", terms, "Behaviour")
    for name in filter(results.__contains__, results.task.score_tables):
        label, meaning, _ = results.term(name)
        yield Heading(apa.capital(label))
        yield Text(meaning)
        if "block" in results[name]:
            yield from classified(results, name)
        else:
            yield described(results, name, results.score_terms(name), apa.capital(label))
