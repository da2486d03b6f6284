from trialwise.analysis.reliability import retest
from trialwise.analysis.stepwise import selected_model
from trialwise.job import Job

job = Job()
models = {model.name: model for model in job.settings.models if model.name in job.settings.hierarchical}
if job.input.get("steps"):
    chosen = selected_model(job.read("steps"), job.settings.models)
    models[chosen.name] = chosen
fits = job.read("fits") if job.input.get("fits") else None
job.write({"reliability": retest(job.settings.task, job.trials(), list(models.values()), fits)})
