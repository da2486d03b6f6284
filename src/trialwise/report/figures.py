"""Saves a figure for the page and for a journal."""

import base64
import io
from pathlib import Path
from typing import Any

from trialwise.report.blocks import Figure
from trialwise.report.style import GREY, NARROW

DPI, ON_SCREEN = 300, 130
"""Pixels per inch: of the PNG, and in the page, where a figure is a little larger than in print."""


def saved(block: Figure, simulated: bool, folder: Path | None) -> dict[str, Any]:
    """What the page needs to show it. The files go to `folder`, if there is one."""
    figure, drawing = block.figure, io.BytesIO()
    if simulated or block.simulated:
        figure.supxlabel("Simulated data", x=0.995, ha="right", size=7, color=GREY, style="italic")
    # Laid out once, since saving would do it again for each format.
    if layout := figure.get_layout_engine():
        layout.execute(figure)
    figure.set_layout_engine(None)
    figure.savefig(drawing, format="svg", dpi=200, metadata={"Date": None})
    if folder:
        (folder / f"{block.name}.svg").write_bytes(drawing.getvalue())
        figure.savefig(folder / f"{block.name}.pdf", dpi=DPI, metadata={"CreationDate": None})
        figure.savefig(folder / f"{block.name}.png", dpi=DPI, pil_kwargs={"compress_level": 2})
    return {
        "figure": base64.b64encode(drawing.getvalue()).decode(),
        "size": [round(ON_SCREEN * inches) for inches in figure.get_size_inches()],
        "wide": figure.get_figwidth() > NARROW,
        "formats": ["pdf", "png"] if folder else [],
    }
