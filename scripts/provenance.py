import json
from pathlib import Path
from typing import Any

from trialwise.job import Job
from trialwise.readers.settings import Files
from trialwise.report.provenance import provenance


def main(job: Job, config: dict[str, Any], data: Files, everything: str) -> None:
    record = provenance(config, data, everything, job.input)
    Path(job.output.record).write_text(json.dumps(record, indent=1), encoding="utf-8")
