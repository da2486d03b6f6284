"""Each person's choices, scores and estimates, packed for the page's look-up."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from trialwise.analysis.groups import behaviour
from trialwise.core.columns import EVERYONE, NO_GROUP, SEQUENCE, cohorts_of
from trialwise.report import apa
from trialwise.report.blocks import Blocks, Lookup, Text
from trialwise.report.results import SEPARATE, Results

LEVELS = 25
"""Probabilities are kept as letters: A for 0, to Z for 1."""


def letters(numbers: Any) -> str:
    """From A for 0. What is missing becomes @."""
    return (
        (np.nan_to_num(np.asarray(numbers, float), nan=-1).round() + 65)
        .astype("<u4")
        .tobytes()
        .decode("utf-32-le")
    )


def initials(values: pd.Series) -> str:
    """A character for each. Numbers go on from 9 to A."""
    if pd.api.types.is_numeric_dtype(values):
        values = values.map(
            {n: np.base_repr(int(n), 36) if n < 36 else "+" for n in values.dropna().unique()}
        )
    return "".join(values.astype("str").fillna(" ").str[0].tolist())


def plain(values: np.ndarray) -> list[float | None]:
    return [float(f"{value:.5g}") if np.isfinite(value) else None for value in values]


def scores(results: Results, trials: pd.DataFrame) -> pd.DataFrame:
    """Sequences x labelled measures. No table has those of excluded people."""
    table = results["sequence_measures"].set_index(SEQUENCE)[results.behaviour]
    left_out = trials[~trials["subject"].isin(results.included["subject"])]
    if left_out["scored"].any():
        table = pd.concat([table, behaviour(results.task, left_out)])
    table = table.rename(columns=lambda name: results.term(name).label)
    for name in results.task.score_tables:
        if "block" not in results[name]:
            labels = {column: term.label for column, term in results.score_terms(name).items()}
            own = results[name].set_index(SEQUENCE)[list(labels)].rename(columns=labels)
            table = table.join(own.drop(columns=table.columns, errors="ignore"))
    if results.separately_fitted:
        own = results.rows("ml_fits", model=results.selected).set_index(SEQUENCE)
        for name in results.base(results.selected).parameters:
            label = results.parameter_label(results.selected, name, SEPARATE)
            table[f"{label}, by maximum likelihood under {results.selected}"] = own[name]
    return table


def estimates(results: Results, sequences: pd.DataFrame) -> Iterator[tuple[str, np.ndarray]]:
    """Each parameter's label, and each sequence's mean and interval under the featured hierarchical model."""
    for model in results.featured[:1]:
        table = results.rows("subject_parameters", model=model, sample=results.sample)
        fit = results.fit_label(model, results.sample)
        keys = SEQUENCE if table["session"].notna().all() else ["subject"]
        for name, own in table.groupby("parameter", sort=False):
            label = f"{results.parameter_label(model, name)}, in the hierarchical fit {fit}"
            yield label, sequences[keys].merge(own, how="left")[["mean", "low", "high"]].to_numpy()


def predictions(results: Results, trials: pd.DataFrame) -> pd.DataFrame:
    """Each option's probability on each trial, where the person was fitted and the trial scored."""

    def numbered(rows: pd.DataFrame) -> pd.DataFrame:
        return rows[SEQUENCE].assign(number=rows.groupby(SEQUENCE).cumcount())

    trace, scored = results[results.predictor[1]], trials[trials["scored"]]
    known = numbered(trace).join(trace.filter(regex=r"^probability_\d+$"))
    found = numbered(scored).merge(known, how="left").set_axis(scored.index)
    return found.filter(like="probability_").reindex(trials.index)


def notes(results: Results) -> dict[tuple, list[str]]:
    found: dict[tuple, list[str]] = {}
    for name in results.task.score_tables:
        if "block" in results[name]:
            categories = results[name].groupby(SEQUENCE)[results.category(name)].agg("; ".join)
            for sequence, text in categories.items():
                found.setdefault(sequence, []).append(
                    f"{apa.capital(results.term(name).label)}, by block: {text}."
                )
    return found


def packed(results: Results) -> dict[str, Any]:
    """What holds for each trial is one long text for the whole study, in which a session knows its place."""
    task, subjects = results.task, results["subjects"]
    trials = results["trials"].sort_values(SEQUENCE, kind="stable", ignore_index=True)
    group = (
        subjects.assign(group=subjects.get("group", EVERYONE)).set_index("subject")["group"].fillna(NO_GROUP)
    )
    sequences = trials.drop_duplicates(SEQUENCE).filter([*SEQUENCE, "condition"])
    scored, fitted = scores(results, trials), dict(estimates(results, sequences))
    own = scored.reindex(pd.MultiIndex.from_frame(sequences[SEQUENCE])).to_numpy(float)
    values = np.column_stack([own, *(x[:, 0] for x in fitted.values())])
    people: dict[str, dict[str, Any]] = {
        who: {"id": who, "group": None if group[who] == EVERYONE else group[who], "sessions": []}
        | {"excluded": None if pd.isna(reason) else reason}
        for who, reason in zip(subjects["subject"], subjects["exclusion_reason"], strict=True)
    }
    edges, remarks, cohorts = (
        [*sequences.index, len(trials)],
        notes(results),
        cohorts_of(sequences, group).tolist(),
    )
    for i, (who, session, *condition) in enumerate(sequences.itertuples(index=False)):
        people[who]["sessions"].append(
            {
                "title": ", ".join([f"Session {session}", *filter(pd.notna, condition)]),
                "cohort": cohorts[i],
                "trials": edges[i : i + 2],
                "values": plain(values[i]),
                "bounds": {k: plain(x[i, 1:]) for k, x in enumerate(fitted.values(), own.shape[1])},
                "notes": remarks.get((who, session), []),
            }
        )
    probabilities, won = predictions(results, trials), task.won(trials[trials["scored"]]).astype(int)
    names = trials.groupby("choice")["choice_label"].first().dropna() if "choice_label" in trials else {}
    return {
        "people": list(people.values()),
        "measures": [apa.capital(label) for label in [*scored, *fitted]],
        "options": [
            f"choice {k}" + f": {names.get(k)}" * (names.get(k, str(k)) != str(k))
            for k in range(1, probabilities.shape[1] + 1)
        ],
        "choices": letters(trials["choice"].astype(float) - 1),
        "outcomes": "".join(won.map({0: "0", 1: "1"}).reindex(trials.index, fill_value="-").tolist()),
        "probabilities": [letters(LEVELS * column) for _, column in probabilities.items()],
        "levels": LEVELS,
        "remarks": {label: initials(marks) for label, marks in task.remarks(trials).items()},
    }


def blocks(results: Results) -> Blocks:
    yield Text(
        "Type an id to see that person's scores and estimates beside the cohort's, or why they were excluded."
        " Percentiles are among this study's sessions, and are no clinical norms. In the chart of trials, a"
        " filled"
        " dot is a choice with a good outcome, an open dot one with a bad outcome, and × a trial that was"
        " missed or"
        f" not scored. The bluer a cell, the likelier {results.predictor[0]} found that choice beforehand."
        + f" Hierarchical estimates have {results.percent} credible intervals."
        * bool(results.featured)
    )
    yield Lookup(packed(results))
