"""A study's tables and config, with the labels that carry warnings wherever a result is shown."""

from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from trialwise.core.columns import SEQUENCE, members, trials_of
from trialwise.core.model import Model
from trialwise.core.task import Term
from trialwise.core.timeline import Design
from trialwise.report.analysed import Analysed
from trialwise.report.words import TERMS
from trialwise.storage import read_table

NOT_CONVERGED, POORLY_RECOVERED = " (not converged)", " †"
MOST_CHECKED = 8
HIERARCHICAL, SEPARATE = "hierarchical", "maximum likelihood"


class Results:
    def __init__(self, name: str, study: Analysed, record: dict[str, Any], paths: dict[str, Path]) -> None:
        self.name, self.record, self.paths = name, record, paths
        self.study, self.task = study, study.task
        self.simulated = self.study.data.format == "simulated"
        self.sample = study.hierarchical.samples[0] if study.fits else "all"
        self.level, self.percent = study.report.interval, f"{100 * study.report.interval:g}%"
        self.tables: dict[str, pd.DataFrame] = {}

    def __getitem__(self, name: str) -> pd.DataFrame:
        if name not in self.tables:
            self.tables[name] = read_table(self.paths[name])
        return self.tables[name]

    def __contains__(self, name: str) -> bool:
        return name in self.paths and not self[name].empty

    def rows(self, name: str, **equal: Any) -> pd.DataFrame:
        table = self[name]
        return table[np.logical_and.reduce([table[column] == value for column, value in equal.items()])]

    @cached_property
    def included(self) -> pd.DataFrame:
        return members(self["subjects"])

    @cached_property
    def trials(self) -> pd.DataFrame:
        """Those of the included subjects."""
        return trials_of(self["trials"], self["subjects"])

    def suited(self, model: Model) -> Model:
        """With the ranges that it had on these data."""
        return model.on(self.design)

    @cached_property
    def design(self) -> Design:
        return self.task.inputs(self.trials[self.trials["scored"]].head(1)).design

    @property
    def selected(self) -> str:
        return self["selection_steps"]["chosen"].iloc[-1]

    @property
    def separately_fitted(self) -> bool:
        """Whether the selected model is among the fits by maximum likelihood."""
        return any(model.name == self.selected for model in self.study.separate_models)

    @cached_property
    def featured(self) -> list[str]:
        """The hierarchical fits that are drawn: the selected model's, or else the leading one."""
        fits = self.study.fits
        if not fits:
            return []
        ranked = self.rows("model_comparison", sample=self.sample)["model"]
        first = min(
            ranked,
            key=lambda name: (fits[name].model.name != self.selected, name not in self.study.plain_fits),
        )
        # A thesis's own model is listed first.
        return list(dict.fromkeys([first, *list(fits)[: bool(self.study.report.reproduces)]]))

    @property
    def checked(self) -> list[str]:
        """The fits whose checks are shown: the hierarchical ones, or without any the selected model's."""
        return list(dict.fromkeys([*self.featured, *self.study.plain_fits]))[:MOST_CHECKED] or [self.selected]

    def fit_label(self, model: str, sample: str, text: str | None = None) -> str:
        converged = self.rows("fits", model=model, sample=sample)["converged"].all()
        return (text or model) + NOT_CONVERGED * (not converged)

    @property
    def predictor(self) -> tuple[str, str]:
        """The fit whose trial-by-trial predictions are shown, and the table that holds them."""
        for name in self.featured[:1]:
            if self.base(name).name == self.selected or "selected_regressors" not in self.paths:
                return self.fit_label(name, self.sample), f"regressors_{name}"
        return self.selected, "selected_regressors"

    def base(self, model: str) -> Model:
        """Behind a model's name or a regression's."""
        return self.study.fits[model].model if model in self.study.fits else self.study.models[model]

    @cached_property
    def poorly_recovered(self) -> dict[tuple[str, str, str], bool]:
        """Method, model and parameter: True if by simulation, and False if by the fitted population."""
        found: dict[tuple[str, str, str], bool] = {}
        if "population" in self:
            poor = self.rows("population", sample=self.sample, statistic="median", poorly_recovered=True)
            found |= {
                (HIERARCHICAL, self.base(row.model).name, row.parameter): False for row in poor.itertuples()
            }
        if "group_tests" in self:
            poor = self.rows("group_tests", poorly_recovered=True)
            found |= {(HIERARCHICAL, self.selected, measure.split()[0]): False for measure in poor["measure"]}
        if "recovery" in self:
            poor = self.rows("recovery", poorly_recovered=True)
            found |= {(row.method, row.model, row.parameter): True for row in poor.itertuples()}
        return found

    def parameter_mark(self, model: str, parameter: str, method: str = HIERARCHICAL) -> str:
        """The name as it stands, marked if it is poorly recovered. It may be followed by a statistic."""
        poor = (method, self.base(model).name, parameter.split()[0]) in self.poorly_recovered
        return parameter + POORLY_RECOVERED * poor

    def parameter_label(self, model: str, parameter: str, method: str = HIERARCHICAL) -> str:
        """With its meaning, if it declares one."""
        marked, declared = self.parameter_mark(model, parameter, method), self.base(model).declarations
        meaning = declared[parameter].meaning if parameter in declared else ""
        return f"{meaning} ({marked})" if meaning else marked.replace("*", " × ")

    def term(self, name: str) -> Term:
        return self.task.terms.get(name) or TERMS.get(name) or Term(name.replace("_", " "), "")

    @property
    def adjusted(self) -> bool:
        """Whether the estimates that are tested come from a population fit."""
        return self.study.groups.estimate == "adjusted"

    def is_estimate(self, measure: str) -> bool:
        """Whether it is a parameter of the selected model or a product of two, and no score."""
        return measure.partition("*")[0] in self.base(self.selected).parameters

    @property
    def behaviour(self) -> list[str]:
        """The measures that need no model."""
        names = self["sequence_measures"].select_dtypes("number")
        return [name for name in names if not self.is_estimate(name) and name != "likelihood_per_trial"]

    def measure_label(self, measure: str) -> str:
        if self.is_estimate(measure):
            return self.parameter_label(self.selected, measure, HIERARCHICAL if self.adjusted else SEPARATE)
        return self.term(measure).label

    def score_terms(self, table: str) -> dict[str, Term]:
        """For the numbers in one of the task's own tables."""
        names = self[table].select_dtypes("number")
        return {name: self.task.terms.get(f"{table}.{name}") or self.term(name) for name in names}

    def category(self, table: str) -> str:
        """The column by which one of the task's own tables classes each block."""
        return self[table].columns.drop([*SEQUENCE, "block"])[0]

    def marked(self, table: pd.DataFrame, column: str = "parameter") -> pd.DataFrame:
        """A hierarchical table, with unconverged models and poorly recovered parameters marked."""
        labels = {}
        if column in table:
            labels[column] = [
                self.parameter_mark(*pair) for pair in zip(table["model"], table[column], strict=True)
            ]
        suffix = table["converged"].map({True: "", False: NOT_CONVERGED})
        return table.assign(**labels, model=table["model"] + suffix).drop(columns="converged")
