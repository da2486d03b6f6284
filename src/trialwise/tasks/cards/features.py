"""The key that each rule points to, for tables that give a card's features or no card at all."""

import json
import re

import numpy as np
import pandas as pd

from trialwise.core.decoding import levels_of
from trialwise.core.responses import answers
from trialwise.core.timeline import Choice
from trialwise.readers.findings import Findings
from trialwise.readers.settings import Files
from trialwise.readers.values import each_distinct, label_list, labels

STANDARD = [
    ("red", "triangle", "1"),
    ("green", "star", "2"),
    ("yellow", "cross", "3"),
    ("blue", "circle", "4"),
]
SYNONYMS = {"plus": "cross", "one": "1", "two": "2", "three": "3", "four": "4"}


def keys_pressed(table: pd.DataFrame, data: Files) -> list[str]:
    """The labels of the four keys, in the order of the key cards."""
    return levels_of(Choice("choice", 4), answers(table, data), data.options)


def feature_in(cards: pd.Series, known: list[str]) -> pd.Series:
    """Finds `star` in `Stars` and in `2_green_stars.png`."""

    def find(text: pd.Series) -> pd.Series:
        for word, usual in SYNONYMS.items():
            if usual in known:
                text = text.str.replace(rf"(?<![a-z]){word}", usual, regex=True)
        words = "|".join(map(re.escape, sorted(known, key=len, reverse=True)))
        bounded = rf"(?<!\d)({words})(?!\d)" if "".join(known).isdigit() else f"({words})"
        return text.str.extract(bounded)[0].astype("str")

    return each_distinct(labels(cards), find)


def evident_key_cards(features: list[pd.Series], chosen: pd.Series, keys: list[str]) -> str:
    """Each key is most often pressed for cards that share a feature with its key card."""
    shares = [pd.crosstab(values, chosen, normalize="index").reindex(columns=keys) for values in features]
    return json.dumps(
        [[share[key].fillna(0).idxmax() for share in shares] for key in keys], ensure_ascii=False
    )


def from_cards(
    table: pd.DataFrame, key_cards: list[tuple[str, str, str]], data: Files, findings: Findings
) -> pd.DataFrame:
    keys, roles = keys_pressed(table, data), ["cards" if "cards" in table else f"cards{k}" for k in range(3)]
    found = {}
    for k, (role, stated) in enumerate(zip(roles, zip(*key_cards, strict=True), strict=True)):
        known = label_list(list(stated))
        found[f"keys{k}"] = feature_in(table[role], known).map(dict(zip(known, keys, strict=True)))
        message = (
            f"The card {{}} shows none of {', '.join(known)}. Correct it, or give each key card's colour, "
            "shape and number under `design.key_cards`."
        )
        findings.rows("error", "missing card", table[found[f"keys{k}"].isna()], message, role)
    findings.stop_on_errors()
    return table.assign(**found)


def from_deck(table: pd.DataFrame, deck: list[list[str]]) -> pd.DataFrame:
    """Everyone is dealt the same cards, which start again when they run out."""
    position = (table["trial"] - min(table["trial"].min(), 1)).to_numpy() % len(deck[0])
    return table.assign(**{f"keys{k}": np.take(keys, position) for k, keys in enumerate(deck)})


def check_rewarded(table: pd.DataFrame, trials: pd.DataFrame, data: Files, findings: Findings) -> None:
    """A right answer shares a feature with the card. If many do not, the cards or keys are misread."""
    right = trials["reward"].eq(1).fillna(False) & trials["choice"].notna()
    unmatched = right & ~trials["scored"]
    if unmatched.sum() < max(3, right.sum() / 10):
        return
    remedy = "Check `columns.keys` or `design.deck`, and that `options` lists the keys in order."
    if "cards0" in table:
        features = [labels(table[f"cards{k}"])[right] for k in range(3)]
        cards = evident_key_cards(features, trials["choice_label"][right], keys_pressed(table, data))
        remedy = (
            f"The key cards may not be the standard ones. The data suggest `design: {{key_cards: {cards}}}`."
        )
    elif "cards" in table:
        remedy = "Give each key card's colour, shape and number under `design.key_cards`."
    message = f"{unmatched.sum()} of {right.sum()} right answers share no feature with their card. {remedy}"
    findings.rows("error", "cards misread", table[unmatched].head(1), message)
