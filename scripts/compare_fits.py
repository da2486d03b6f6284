from trialwise.analysis.elpd import compare
from trialwise.job import Job
from trialwise.storage import read_tables

job = Job()
tables = {name: read_tables(paths) for name, paths in job.input.items() if name != "steps"}
selected = dict.fromkeys(job.settings.samples, job.read("steps")["chosen"].iloc[-1])
tables["model_comparison"] = compare(tables.pop("elpd"), selected)
job.write(tables)
