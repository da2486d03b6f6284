from trialwise.analysis.elpd import compare
from trialwise.job import Job
from trialwise.storage import read_tables

job = Job()
tables = {name: read_tables(paths) for name, paths in job.input.items()}
tables["model_comparison"] = compare(tables.pop("elpd"))
job.write(tables)
