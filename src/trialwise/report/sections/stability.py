"""How much people differ, how their parameters go together, and how stable they are between sessions."""

import numpy as np
import pandas as pd
from scipy.special import ndtri

from trialwise.report import apa
from trialwise.report.blocks import Blocks, Table
from trialwise.report.results import NOT_CONVERGED, Results

SPREADS = {
    "sigma": "SD between people",
    "sigma_session": "SD between a person's sessions",
    "reliability": "reliability",
    "correlation": "correlation with",
}


def spreads(results: Results, model: str) -> Table:
    table = results.rows("population", sample=results.sample, model=model)
    kind, _, rest = (part for _, part in table["statistic"].str.partition("[").items())
    rows = table.assign(statistic=kind.map(SPREADS) + " " + rest.str.removesuffix("]")).dropna(
        subset="statistic"
    )
    pairs = [
        frozenset([name, other])
        for name, other in zip(table["parameter"], rest.str.removesuffix("]"), strict=True)
    ]
    rows = rows[
        ~(pd.Series(pairs, table.index).duplicated() & kind.eq("correlation"))[rows.index]
    ]  # each is listed twice
    shown = {
        "parameter": [results.parameter_mark(model, name) for name in rows["parameter"]],
        "statistic": rows["statistic"].str.strip(),
        f"Mean [{results.percent} CrI]": apa.estimates(rows),
    }
    caption = (
        f"{results.fit_label(model, results.sample)}: how people differ, on the scale before the probit"
        " transform."
    )
    return Table(pd.DataFrame(shown), caption, "population")


def retest(results: Results) -> Blocks:
    table = results["reliability"]
    fitted, scores = table[table["model"] != "none"], table[table["model"] == "none"]
    if len(fitted):
        labels = [apa.capital(results.parameter_label(results.selected, name)) for name in fitted["measure"]]
        estimates = apa.estimates(fitted, "reliability", "low", "high", decimals=2)
        caption = (
            "Test-retest reliability of the parameters of"
            f" {results.selected}{NOT_CONVERGED * (not fitted['converged'].all())}:"
            " the share of their variance that lies between people and not between sessions, free of trial"
            " noise."
        )
        shown = {"parameter": labels, "n": fitted["n"], f"Reliability [{results.percent} CrI]": estimates}
        yield Table(pd.DataFrame(shown), caption, "reliability")
    centre, margin = np.arctanh(scores["r"]), ndtri((1 + results.level) / 2) / np.sqrt(scores["n"] - 3)
    bounded = scores.assign(low=np.tanh(centre - margin), high=np.tanh(centre + margin))
    shown = {
        "measure": [apa.capital(results.term(name).label) for name in scores["measure"]],
        **scores[["n", "icc", "spearman"]],
        f"r [{results.percent} CI]": apa.estimates(bounded, "r", "low", "high", decimals=2),
    }
    caption = (
        "Test-retest reliability of behaviour over each person's first two sessions, less what groups and"
        " conditions explain."
    )
    yield Table(pd.DataFrame(shown), caption, "reliability")


def blocks(results: Results) -> Blocks:
    yield from (spreads(results, model) for model in results.featured[:1])
    if "reliability" in results:
        yield from retest(results)
