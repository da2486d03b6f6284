"""Fills the templates. Everything passed to them is escaped."""

from numbers import Integral, Real
from typing import Any

import jinja2
import numpy as np
import pandas as pd


def cell(value: Any) -> str:
    if pd.isna(value):
        return ""
    if isinstance(value, bool | np.bool_):
        return "yes" if value else "no"
    if isinstance(value, Integral) or not isinstance(value, Real):
        return str(value)
    number = float(value)
    return (
        f"{number:.0f}" if number.is_integer() else f"{number:.1f}" if abs(number) >= 100 else f"{number:.3g}"
    )


def render(template: str, **values: Any) -> str:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("trialwise.report"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
    )
    environment.filters["cell"] = cell
    environment.tests["text"] = lambda value: isinstance(value, str)
    return environment.get_template(template).render(**values)
