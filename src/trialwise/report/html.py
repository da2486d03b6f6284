"""Fills the templates. Everything passed to them is escaped."""

import re
from functools import cache
from numbers import Integral, Real
from typing import Any

import jinja2
import numpy as np
import pandas as pd
from markupsafe import Markup, escape

from trialwise.report import apa
from trialwise.report.words import PROBABILITIES, heading

SYMBOL = re.compile(r"\b(?:M|SD|[FUWdgnpqrt]|dz)(?=\([\d.,]|\|? (?:=|&lt;|&gt;) )")
NUMERIC = re.compile(r"([-\N{MINUS SIGN}+<>\d.,%()\[\]| ]|n = )*")


def cell(value: Any, column: str = "") -> str:
    if pd.isna(value):
        return ""
    if isinstance(value, bool | np.bool_):
        return "yes" if value else "no"
    if not isinstance(value, Real):
        return str(value)
    if column in PROBABILITIES:
        return apa.probability(float(value))
    whole = isinstance(value, Integral) or float(value).is_integer()
    return apa.number(float(value), 0 if whole else None)


def columns(rows: pd.DataFrame) -> list[dict[str, Any]]:
    """Each with its heading and its cells as text, unless it is empty."""
    found = [(str(name), [cell(value, str(name)) for value in values]) for name, values in rows.items()]
    return [
        {
            "heading": heading(name).replace("(n = ", "(n\xa0=\xa0"),
            "cells": cells,
            "numeric": all(map(NUMERIC.fullmatch, cells)),
        }
        for name, cells in found
        if any(cells)
    ]


def prose(text: str) -> Markup:
    """With statistical symbols in italics."""
    return Markup(SYMBOL.sub(r"<i>\g<0></i>", str(escape(text))))


@cache
def environment() -> jinja2.Environment:
    made = jinja2.Environment(
        loader=jinja2.PackageLoader("trialwise.report"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
    )
    made.filters |= {"columns": columns, "prose": prose}
    made.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "allow_nan": False}
    return made


def render(template: str, **values: Any) -> str:
    return environment().get_template(template).render(**values)
