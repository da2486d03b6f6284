"""Fills the templates. Everything passed to them is escaped."""

import re
from functools import cache
from typing import Any

import jinja2
import pandas as pd
from markupsafe import Markup, escape

from trialwise.report import apa
from trialwise.report.words import PROBABILITIES, heading

SYMBOL = re.compile(r"\b(?:M|SD|[FUWdgnpqrt]|dz)(?=\([\d.,]|\|? (?:=|&lt;|&gt;) )")
NUMERIC = re.compile(r"([-\N{MINUS SIGN}+<>\d.,%()\[\]| ]|n = )*")


def cells(name: str, values: pd.Series) -> list[str]:
    """A column of whole or rounded numbers gets no further decimals."""
    known = values.dropna()
    if pd.api.types.is_bool_dtype(known.infer_objects()):
        text = known.map({True: "yes", False: "no"})
    elif pd.api.types.is_numeric_dtype(known.infer_objects()):
        decimals = next((count for count in (0, 2) if known.eq(known.astype(float).round(count)).all()), None)
        text = known.map(apa.probability if name in PROBABILITIES else lambda x: apa.number(x, decimals))
    else:
        text = known.map(str)
    return [text.get(row, "") for row in values.index]


def columns(rows: pd.DataFrame) -> list[dict[str, Any]]:
    """Each with its heading and its cells as text, unless it is empty."""
    found = [(str(name), cells(str(name), values)) for name, values in rows.reset_index(drop=True).items()]
    return [
        {
            "heading": heading(name).replace("(n = ", "(n\xa0=\xa0"),
            "cells": texts,
            "numeric": all(map(NUMERIC.fullmatch, texts)),
        }
        for name, texts in found
        if any(texts)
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
