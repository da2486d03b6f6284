import pandas as pd

from trialwise.analysis.candidates import decision, model_choice
from trialwise.core.model import Model
from trialwise.inference.settings import Assumptions
from trialwise.job import Job


def main(
    job: Job, models: list[Model], stated: str | None, hierarchical: list[str], assumptions: Assumptions
) -> None:
    steps = job.read("stepwise") if job.input.stepwise else None
    chosen = stated or (None if steps is None else steps["chosen"].iloc[-1])
    # The stepwise search has judged the separate fits already, by its own rule.
    compared = [model for model in models if steps is None or model.name in [chosen, *hierarchical]]
    choice = model_choice(compared, job.trials(), assumptions, chosen)
    if stated or steps is None:
        steps = pd.concat([steps, decision(choice, bool(stated))])
    job.write({"model_choice": choice, "selection_steps": steps})
