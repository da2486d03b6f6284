"""The columns of each task's files, and what a cell of each may hold."""

from typing import NamedTuple

WHOLE, NUMBER, FLAG, KEY, STATUS, WORD = r"\d+", r"-?\d+(?:\.\d+)?", "[01]", "[1-4]", "[123]", r"\S+"
COLOURS, SHAPES = ["red", "green", "blue", "yellow"], ["circle", "triangle", "cross", "star"]
SHAPE, COLOUR = f"(?:{'|'.join(SHAPES)})", f"(?:{'|'.join(COLOURS)})"


class Layout(NamedTuple):
    title: str
    usual_name: str
    cells: dict[str, str]
    """Names that start with an underscore are checked, but not kept."""
    unmistakable: bool = False
    """No other task writes such rows, so a file of any name can be recognised."""


LAYOUTS = {
    "wcst": Layout(
        "card-sorting",
        "wcst|cards?(?:.?sort(?:ing)?)?|wisconsin",
        {"_card": WHOLE, "correct": KEY, "_perseveration": "[0-4]", "_in_block": WHOLE, "label": WORD}
        # The stock task writes the card as three cells, and others as one.
        | {"card": rf"{SHAPE}\s*{KEY}\s*{COLOUR}", "rt": NUMBER, "status": STATUS, "key": WHOLE}
        | dict.fromkeys(["_error", "_perseverative", "_other"], FLAG),
        unmistakable=True,
    ),
    "nback": Layout(
        "N-back",
        "n.?back|2.?back",
        {"_block": WHOLE, "_trial": WHOLE, "_target": FLAG, "score": FLAG, "hit": FLAG, "_miss": FLAG}
        | {"false_alarm": FLAG, "rt": NUMBER}
        | dict.fromkeys(["_memory", "_letter", "_one_back", "_two_back"], WHOLE),
    ),
    "corsi": Layout("Corsi", "corsi", {"span": r"\d\d?", "_length": r"\d\d?", "_correct": FLAG}),
    "fitts": Layout(
        "Fitts",
        "fitts",
        dict.fromkeys(["_x", "_y", "_size", "_distance", "predicted", "rt"], NUMBER) | {"status": STATUS},
    ),
    "navon": Layout(
        "Navon",
        "navon",
        {"_stimulus": WORD, "level": "global|local|none", "_code": "[012]", "status": STATUS, "rt": NUMBER},
    ),
}
TEXT_CELLS = {"label", "card", "level"}
