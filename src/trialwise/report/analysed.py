"""What the report may know of a study's config."""

from typing import Protocol

from trialwise.analysis.settings import Covariates, Groups, Selection
from trialwise.core.model import Model
from trialwise.core.settings import Exclusions
from trialwise.core.task import Task
from trialwise.inference.settings import Fit, Hierarchical
from trialwise.readers.settings import Files
from trialwise.report.settings import Report
from trialwise.simulation.settings import ModelRecovery, Power, Recovery, Simulated


class Analysed(Protocol):
    task: Task
    data: Files | Simulated
    exclusions: Exclusions
    models: dict[str, Model]
    population_models: dict[str, Model]
    candidates: list[Model]
    sample_size: int
    simulated_model: Model
    separate_models: list[Model]
    fits: dict[str, Fit]
    plain_fits: list[str]
    hierarchical: Hierarchical
    selection: Selection
    groups: Groups
    relations: Covariates
    recovery: Recovery
    model_recovery: ModelRecovery | None
    power: Power | None
    report: Report
