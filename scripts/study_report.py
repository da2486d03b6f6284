import json
from pathlib import Path

from trialwise.job import Job
from trialwise.report.pages import write_study, write_summary
from trialwise.report.results import Results

job = Job()
record = json.loads(Path(job.input.provenance).read_text(encoding="utf-8"))
tables = {name: Path(path) for name, path in job.input.items() if name != "provenance"}
results = Results(job.wildcards.study, job.settings.study, record, tables)
write_study(results, Path(job.output.page), Path(job.output.figures), Path(job.output.bibliography))
write_summary(results, Path(job.output.summary))
