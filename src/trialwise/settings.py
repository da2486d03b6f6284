"""The base of every config section."""

from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, StringConstraints

Task = Literal["wcst", "wpt", "bandit"]
# Names become folder and file names.
Name = Annotated[str, StringConstraints(pattern=r"^[A-Za-z0-9][A-Za-z0-9_-]{0,63}$")]


class Settings(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, use_attribute_docstrings=True, allow_inf_nan=False)
