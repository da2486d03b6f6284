"""A methods section. Each sentence depends on the table that shows its step to have run."""

from trialwise.report.blocks import Blocks, Heading, Text
from trialwise.report.results import Results
from trialwise.report.sections.methods import analyses, data, fits

PARTS = {
    "Participants": data.participants,
    "Scoring": data.scoring,
    "Models and their selection": fits.choice,
    "Separate fits": fits.separate,
    "Hierarchical fits": fits.hierarchical,
    "Statistical tests": analyses.statistics,
    "Simulations": analyses.simulations,
    "Software": analyses.software,
}


def blocks(results: Results) -> Blocks:
    for title, sentences in PARTS.items():
        if text := " ".join(sentences(results)):
            yield from (Heading(title), Text(text))
