"""Puts sections together into self-contained pages."""

import base64
import io
from pathlib import Path
from typing import Any

import pandas as pd

from trialwise.report import summary
from trialwise.report.aggregates import aggregate
from trialwise.report.blocks import Blocks, Figure
from trialwise.report.html import render
from trialwise.report.results import Results
from trialwise.report.sections import (
    behaviour,
    checks,
    comparison,
    covariates,
    findings,
    groups,
    methods,
    parameters,
    quality,
    recovery,
    reproduction,
    selection,
    thesis_simulations,
)
from trialwise.report.style import GREY

SECTIONS = {
    "Findings": [findings],
    "Data quality": [quality],
    "Behaviour": [behaviour],
    "Model comparison": [comparison, selection],
    "Parameters": [parameters],
    "Checks of fit": [checks],
    "Recovery": [recovery, thesis_simulations],
    "Groups and covariates": [groups, covariates],
    "Beside the thesis": [reproduction],
    "Methods and provenance": [methods],
}


def as_svg(block: Figure, simulated: bool) -> bytes:
    if simulated or block.simulated:
        block.figure.supxlabel("Simulated data", x=0.995, ha="right", size=7, color=GREY, style="italic")
    drawing = io.BytesIO()
    block.figure.savefig(drawing, format="svg", dpi=200, metadata={"Date": None})
    return drawing.getvalue()


def prepare(blocks: Blocks, simulated: bool, folder: Path | None) -> list[dict[str, Any]]:
    prepared = []
    for block in blocks:
        fields = vars(block) | {"kind": type(block).__name__}
        if isinstance(block, Figure):
            svg = as_svg(block, simulated)
            fields["figure"] = base64.b64encode(svg).decode()
            if folder:
                (folder / f"{block.name}.svg").write_bytes(svg)
        prepared.append(fields)
    return prepared


def titled(results: Results, sections: dict[str, list[dict[str, Any]]]) -> str:
    title, credit = results.study.report.title or results.name, results.study.report.credit
    return render("study.html", title=title, credit=credit, simulated=results.simulated, sections=sections)


def write_study(results: Results, page: Path, figures: Path) -> None:
    figures.mkdir(parents=True, exist_ok=True)
    sections = {
        title: [
            block
            for module in modules
            for block in prepare(module.blocks(results), results.simulated, figures)
        ]
        for title, modules in SECTIONS.items()
    }
    page.write_text(titled(results, sections), encoding="utf-8")


def write_summary(results: Results, page: Path) -> None:
    sections = summary.sections(aggregate(results))
    prepared = {title: prepare(blocks, results.simulated, None) for title, blocks in sections.items()}
    page.write_text(titled(results, prepared), encoding="utf-8")


def write_calibration(name: str, verdicts: pd.DataFrame, ranks: pd.DataFrame, page: Path) -> None:
    from trialwise.report.sections import calibration

    sections = {"Calibration": prepare(calibration.blocks(verdicts, ranks), True, None)}
    html = render("study.html", title=f"Calibration: {name}", credit=None, simulated=True, sections=sections)
    page.write_text(html, encoding="utf-8")
