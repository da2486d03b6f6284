"""Numbers and lists as APA style writes them."""

from collections.abc import Iterable
from math import floor, isfinite, log10

import pandas as pd


def number(value: float, decimals: int | None = None) -> str:
    """By default to two decimals, or to as many as a small number needs."""
    if pd.isna(value) or not isfinite(value):
        return "undefined"
    text = f"{value:,.{places(value) if decimals is None else decimals}f}"
    return text.replace("-", "\N{MINUS SIGN}" if text.strip("-0.") else "")


def places(*values: float) -> int:
    """The decimals that suit the largest of these, so that numbers beside each other agree."""
    size = max((abs(value) for value in values if isfinite(value)), default=0)
    return 2 if size < 1e-9 or 0.1 <= size < 100 else 0 if size >= 100 else min(1 - floor(log10(size)), 6)


def fraction(value: float, decimals: int = 2) -> str:
    """Of what cannot exceed 1, such as a correlation."""
    return number(value, decimals).replace("0.", ".")


def probability(p: float) -> str:
    return "" if pd.isna(p) else "< .001" if p < 0.001 else "> .999" if p > 0.999 else fraction(p, 3)


def p_value(p: float, name: str = "p") -> str:
    text = probability(p)
    return f"{name} {text}" if text.startswith(("<", ">")) else f"{name} = {text}"


def degrees(df: float) -> str:
    return number(df, 0 if abs(df - round(df)) < 1e-6 else 1)


def t_test(row: pd.Series, p: str = "p") -> str:
    return f"t({degrees(row['df'])}) = {number(row['t'], 2)}, {p_value(row[p])}"


def estimate(row: pd.Series, *columns: str, label: str = "", decimals: int | None = None) -> str:
    """As in "0.52 [0.31, 0.70]", or with a `label`, "0.52, 95% CI [0.31, 0.70]".

    The columns are the value and its bounds: by default, `mean`, `low` and `high`.
    """
    value, low, high = (float(row[name]) for name in columns or ("mean", "low", "high"))
    if pd.isna(value) or pd.isna(low):
        return "" if pd.isna(value) else number(value, decimals)
    decimals = places(value, low, high) if decimals is None else decimals
    return (
        f"{number(value, decimals)}{f', {label}' * bool(label)} [{number(low, decimals)},"
        f" {number(high, decimals)}]"
    )


def estimates(table: pd.DataFrame, *columns: str, decimals: int | None = None) -> list[str]:
    return [estimate(row, *columns, decimals=decimals) for _, row in table.iterrows()]


def mean_sd(mean: float, sd: float) -> str:
    if pd.isna(mean) or pd.isna(sd):
        return "" if pd.isna(mean) else number(mean)
    return f"{number(mean, decimals := places(mean, sd))} ({number(sd, decimals)})"


def bayes_factor(value: float) -> str:
    return "" if pd.isna(value) else "< 0.001" if value < 0.001 else number(value)


def count(amount: int, one: str, many: str | None = None) -> str:
    return f"{amount:,} {one if amount == 1 else many or one + 's'}"


def span(counts: pd.Series) -> str:
    return " to ".join(f"{count:,}" for count in sorted({counts.min(), counts.max()}))


def listed(items: Iterable[str], joint: str = "and") -> str:
    *others, last = [*items] or ["none"]
    return f"{', '.join(others)} {joint} {last}" if others else last


def capital(text: str) -> str:
    """Unless it starts with a name from a config or a learner, which is known by its underscore or digit."""
    first = text.partition(" ")[0]
    return text[0].upper() + text[1:] if first.replace("-", "").isalpha() else text
