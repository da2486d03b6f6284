import json
from pathlib import Path

from trialwise.job import Job
from trialwise.report.provenance import provenance

job = Job()
record = provenance(job.settings.config, job.settings.data, job.settings.everything, job.input)
Path(job.output.record).write_text(json.dumps(record, indent=1), encoding="utf-8")
