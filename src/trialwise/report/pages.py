"""Puts sections together into self-contained pages."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import pandas as pd

from trialwise.report import figures, references, summary
from trialwise.report.aggregates import aggregate
from trialwise.report.blocks import Block, Figure, Points, Table
from trialwise.report.html import render
from trialwise.report.results import Results
from trialwise.report.sections import (
    behaviour,
    cautions,
    checks,
    comparison,
    covariates,
    findings,
    groups,
    methods,
    models,
    parameters,
    person,
    provenance,
    quality,
    recovery,
    regressions,
    reproduction,
    scores,
    selection,
    signature,
    stability,
    thesis_simulations,
)

SECTIONS = {
    "Findings": [findings, cautions],
    "Participants and data": [quality],
    "Behaviour": [signature, behaviour, scores],
    "Groups and conditions": [groups, regressions],
    "The models": [models],
    "Model comparison": [comparison, selection],
    "Parameters": [parameters, stability],
    "Checks of fit": [checks],
    "Recovery": [recovery, thesis_simulations],
    "Covariates": [covariates],
    "One person": [person],
    "Beside the thesis": [reproduction],
    "Methods": [methods],
    "Provenance": [provenance],
}
Prepared = list[dict[str, Any]]


def prepare(blocks: Iterable[Block], simulated: bool, folder: Path | None = None) -> Prepared:
    return [
        vars(block)
        | {"kind": type(block).__name__}
        | (figures.saved(block, simulated, folder) if isinstance(block, Figure) else {})
        for block in blocks
        if not (isinstance(block, Table) and block.rows.empty)
    ]


def titled(results: Results, sections: dict[str, Prepared]) -> str:
    title, credit = results.study.report.title or results.name, results.study.report.credit
    return render("study.html", title=title, credit=credit, simulated=results.simulated, sections=sections)


def write_study(results: Results, page: Path, folder: Path, bibliography: Path) -> None:
    """`folder` is for the figures."""
    folder.mkdir(parents=True, exist_ok=True)
    sections = {
        title: prepare(
            (block for module in modules for block in module.blocks(results)), results.simulated, folder
        )
        for title, modules in SECTIONS.items()
    }
    works = references.cited(
        " ".join(block.get("text", "") for blocks in sections.values() for block in blocks)
    )
    listed = Points(f"References, also in {bibliography.name}", [work.apa for work in works])
    sections["Methods"] += prepare([listed], results.simulated)
    bibliography.write_text("\n".join(work.bibtex for work in works), encoding="utf-8")
    page.write_text(titled(results, sections), encoding="utf-8")


def write_summary(results: Results, page: Path) -> None:
    sections = summary.sections(aggregate(results))
    prepared = {title: prepare(blocks, results.simulated) for title, blocks in sections.items()}
    page.write_text(titled(results, prepared), encoding="utf-8")


def write_calibration(name: str, verdicts: pd.DataFrame, ranks: pd.DataFrame, page: Path) -> None:
    from trialwise.report.sections import calibration

    sections = {"Calibration": prepare(calibration.blocks(verdicts, ranks), True)}
    html = render("study.html", title=f"Calibration: {name}", credit=None, simulated=True, sections=sections)
    page.write_text(html, encoding="utf-8")
