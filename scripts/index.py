from pathlib import Path

from trialwise.job import Job
from trialwise.report.html import render


def main(job: Job, studies: dict[str, tuple[str, bool]]) -> None:
    page = render("index.html", studies=studies, key=job.draft.key)
    Path(job.output.page).write_text(page, encoding="utf-8")
