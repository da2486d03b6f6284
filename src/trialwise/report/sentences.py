"""A test between groups or conditions, as a sentence for a results section."""

import pandas as pd

from trialwise.analysis.groups import PAIRED
from trialwise.report import apa
from trialwise.report.results import Results
from trialwise.report.words import whom

LEVEL = 0.05
DECIDING = "rank_p_holm"


def size_symbol(kind: str) -> str:
    return "dz" if kind in PAIRED else "g"


def sides(results: Results, row: pd.Series) -> tuple[str, str, str]:
    """What was tested, and the two sides. Between two measures, what is the same is the group."""
    first, second = row["first"], row["second"]
    if row["kind"] != "measures":
        return results.measure_label(row["measure"]), first, second
    group = row["measure"].removeprefix(first).removeprefix(f" against {second}").removeprefix(" in ")
    return group, results.measure_label(first), results.measure_label(second)


def describe(name: str, count: int, mean: float, sd: float) -> str:
    decimals = apa.places(mean, sd)
    return f"{name} (n = {count}, M = {apa.number(mean, decimals)}, SD = {apa.number(sd, decimals)})"


def verdict(results: Results, row: pd.Series) -> str:
    what, *names = sides(results, row)
    first, second = (
        describe(name, row[f"n_{side}"], row[f"mean_{side}"], row[f"sd_{side}"])
        for name, side in zip(names, ("first", "second"), strict=True)
    )
    found, direction = row[DECIDING] < LEVEL, "higher" if row["rank_biserial"] > 0 else "lower"
    if row["kind"] == "measures":
        claim = f"was {direction} than" if found else "did not differ significantly after correction from"
        return f"In {whom(what)}, {first} {claim} {'zero' if row['second'] == 'zero' else second}"
    was = "were" if results.term(row["measure"]).plural and row["kind"] != "interaction" else "was"
    what = f"The change in {what}" if row["kind"] == "interaction" else apa.capital(what)
    if row["alternative"] == "greater":
        claim = f"{was}, as predicted, higher" if found else f"{was} not significantly higher"
        return f"{what} {claim} for {first} than for {second}, by one-sided tests"
    if found:
        return f"{what} {was} {direction} for {first} than for {second}"
    return f"{what} did not differ significantly after correction between {first} and {second}"


def sentence(results: Results, row: pd.Series) -> str:
    symbol, rank = size_symbol(row["kind"]), "W" if row["kind"] in PAIRED else "U"
    ranks = f"{rank} = {apa.degrees(row['rank_statistic'])}, Holm-corrected {apa.p_value(row['rank_p_holm'])}"
    if pd.isna(row["t"]):
        return f"{verdict(results, row)}, {ranks}."
    size = apa.estimate(
        row, "effect_size", "effect_low", "effect_high", label=f"{results.percent} CI", decimals=2
    )
    text = (
        f"{verdict(results, row)}, {ranks}; {apa.t_test(row, 't_p')}, Holm-corrected"
        f" {apa.p_value(row['t_p_holm'])}, {symbol} = {size}."
    )
    if row[DECIDING] < LEVEL:
        return text
    factor = apa.bayes_factor(row["bf01"])
    return (
        f"{text} An equivalence test rules out effects beyond |{symbol}| ="
        f" {apa.number(row['equivalence_bound'], 2)}"
        f" (BF01 {factor if factor.startswith('<') else f'= {factor}'})."
    )
