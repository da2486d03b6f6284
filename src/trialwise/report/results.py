"""A study's tables and config, with the labels that carry warnings wherever a result is shown."""

from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd

from trialwise.core.columns import members, trials_of
from trialwise.core.model import Model
from trialwise.report.analysed import Analysed
from trialwise.storage import read_table

NOT_CONVERGED, POORLY_RECOVERED = " (not converged)", " †"

SAMPLES = {"all": "whole sample", "top": "top sample", "random": "random sample"}


class Results:
    def __init__(self, name: str, study: Analysed, record: dict[str, Any], paths: dict[str, Path]) -> None:
        self.name, self.record, self.paths = name, record, paths
        self.study, self.task = study, study.task
        self.simulated = self.study.data.format == "simulated"
        self.sample = self.study.hierarchical.samples[0]
        self.tables: dict[str, pd.DataFrame] = {}

    def __getitem__(self, name: str) -> pd.DataFrame:
        if name not in self.tables:
            self.tables[name] = read_table(self.paths[name])
        return self.tables[name]

    def __contains__(self, name: str) -> bool:
        return name in self.paths and not self[name].empty

    def rows(self, name: str, **equal: Any) -> pd.DataFrame:
        table = self[name]
        return table[(table[list(equal)] == pd.Series(equal)).all(axis=1)]

    @cached_property
    def included(self) -> pd.DataFrame:
        return members(self["subjects"])

    @cached_property
    def trials(self) -> pd.DataFrame:
        """Those of the included subjects."""
        return trials_of(self["trials"], self["subjects"])

    def suited(self, model: Model) -> Model:
        """With the ranges that it had on these data."""
        return model.on(self.task.inputs(self.trials[self.trials["scored"]].head(1)).design)

    @property
    def selected(self) -> str:
        return self["selection_steps"]["chosen"].iloc[-1]

    @cached_property
    def leaders(self) -> pd.DataFrame:
        """The converged models without covariates, best first, in the first sample."""
        table = self.rows("model_comparison", sample=self.sample, converged=True)
        return table[table["model"].isin(self.study.plain_fits)]

    @cached_property
    def featured(self) -> list[str]:
        """The hierarchical models whose subjects are drawn: the best, and the first listed."""
        if not self.study.fits:
            return []
        return list(dict.fromkeys([*self.leaders["model"][:1], next(iter(self.study.fits))]))

    def fit_label(self, model: str, sample: str, text: str | None = None) -> str:
        converged = "fits" not in self or self.rows("fits", model=model, sample=sample)["converged"].all()
        return (text or model) + NOT_CONVERGED * (not converged)

    def parameter_label(self, model: str, parameter: str, method: str = "hierarchical") -> str:
        if "recovery" not in self:
            return parameter
        base = (
            self.study.fits[model].model.name
            if method == "hierarchical" and model in self.study.fits
            else model
        )
        poor = self.rows("recovery", method=method, model=base, poorly_recovered=True)["parameter"]
        return parameter + POORLY_RECOVERED * (parameter.replace("*", " ").split()[0] in set(poor))

    def measure_label(self, measure: str) -> str:
        """Of a score, or of a parameter of the selected model."""
        if "selection" not in self:
            return self.parameter_label(self.selected, measure)
        return self.parameter_label(self.selected, measure, "maximum likelihood")

    def marked(self, table: pd.DataFrame, column: str = "parameter") -> pd.DataFrame:
        """A hierarchical table, with unconverged models and poorly recovered parameters marked."""
        labels = {}
        if column in table:
            labels[column] = [
                self.parameter_label(*pair) for pair in zip(table["model"], table[column], strict=True)
            ]
        suffix = table["converged"].map({True: "", False: NOT_CONVERGED})
        return table.assign(**labels, model=table["model"] + suffix).drop(columns="converged")
