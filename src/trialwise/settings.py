"""The base of every config section."""

import re
from typing import Annotated

from pydantic import AfterValidator, BaseModel, ConfigDict, Field

NAME = r"[A-Za-z0-9][A-Za-z0-9_-]{0,63}"


def check_name(name: str) -> str:
    if not re.fullmatch(NAME, name):
        raise ValueError(
            f"'{name}' becomes a folder or file name, so it may hold only the letters A to Z, digits, _ and"
            " -. It must start with a letter or digit, and have at most 64 characters"
        )
    return name


Name = Annotated[str, AfterValidator(check_name)]
Probability = Annotated[float, Field(ge=0, le=1)]

INTERVAL = 0.95
"""The share that an interval holds, unless `report.interval` says otherwise."""


class Settings(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, use_attribute_docstrings=True, allow_inf_nan=False)
