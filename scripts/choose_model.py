import pandas as pd

from trialwise.analysis.candidates import decision, model_choice
from trialwise.job import Job

job = Job()
given, steps = job.settings, job.read("stepwise") if job.input.stepwise else None
stated = given.stated or (None if steps is None else steps["chosen"].iloc[-1])
# The stepwise search has judged the separate fits already, by its own rule.
models = [model for model in given.models if steps is None or model.name in [stated, *given.hierarchical]]
choice = model_choice(models, job.trials(), given.assumptions, stated)
if given.stated or steps is None:
    steps = pd.concat([steps, decision(choice, bool(given.stated))])
job.write({"model_choice": choice, "selection_steps": steps})
