from pathlib import Path

from trialwise.job import Job
from trialwise.report.html import render

job = Job()
page = render("index.html", studies=job.settings.studies, key=job.draft.key)
Path(job.output.page).write_text(page, encoding="utf-8")
