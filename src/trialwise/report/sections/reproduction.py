"""A thesis's printed numbers beside ours."""

import pandas as pd

from trialwise.report import apa
from trialwise.report.blocks import Blocks, Table, Text
from trialwise.report.results import Results


def as_printed(values: pd.Series, printed: pd.Series) -> list[str]:
    """To the same number of decimals."""
    decimals = printed.str.partition(".")[2].str.len()
    return [f"{value:.{count}f}" * pd.notna(value) for value, count in zip(values, decimals, strict=True)]


def working_memory(results: Results) -> Blocks:
    table = results["reproduction"].set_index("quantity")
    r, p = (table.loc[f"alpha mean and nback_accuracy: {name}"] for name in "rp")
    if pd.notna(r["ours"]):
        yield Text(
            "The thesis found no relation between N-back accuracy and the learning rate in its random sample"
            f" (r = {r['printed']}, p = {p['printed']}). In ours, r = {apa.fraction(r['ours'])},"
            f" {apa.p_value(p['ours'])}."
        )


def blocks(results: Results) -> Blocks:
    if "reproduction" not in results:
        return
    yield Text(
        "Wolpe (2022) collected these data and made them public, which is what makes this comparison"
        " possible. Nothing here was adjusted towards the printed numbers. The thesis prints exp(-beta Q) and"
        " Q - alpha (r - Q); both signs are read here as slips of print."
    )
    rules = results["trials"]["rule"].value_counts()
    yield Text(
        "The thesis describes a rule that moves between colour, shape and number, as the files' labels do. By"
        " the cards, the trials reward "
        + " and ".join(f"{rule} ({count:,})" for rule, count in rules.items())
        + " only."
    )
    yield from working_memory(results)
    table = results["reproduction"]
    table = table.assign(
        **{name: as_printed(table[name], table["printed"]) for name in ("ours", "ours_without_ties")}
    )
    for item, own in table.groupby("item", sort=False):
        shown = own.drop(columns=["item", "explanation"])
        if len(own) > 100:  # three statistics for each pair, which read better side by side
            pair, _, statistic = (part for _, part in own["quantity"].str.rpartition(": ").items())
            both = own["printed"] + " | " + own["ours"]
            shown = (
                both.groupby([pair.rename("quantity"), statistic + ": printed | ours"], sort=False)
                .first()
                .unstack(sort=False)
                .reset_index()
            )
        caption = (
            f"The thesis's {item.lower()}: {own['agrees'].sum()} of {len(own)} numbers agree to the printed"
            " precision."
        )
        yield Table(shown, caption, "reproduction", limit=len(shown))
        for explanation in own["explanation"].dropna().unique():
            yield Text(explanation)
