from pathlib import Path

from trialwise.job import Job
from trialwise.report.html import render

job = Job()
Path(job.output.page).write_text(render("index.html", studies=job.settings.studies), encoding="utf-8")
