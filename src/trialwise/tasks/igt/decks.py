"""What the decks hold: payoff schemes, which decks are good, and the cards that an agent draws."""

from typing import Any

import numpy as np
import pandas as pd

from trialwise.core.columns import SEQUENCE, runs_of
from trialwise.core.task import World

DECKS = range(1, 5)
GOOD = [f"good_{deck}" for deck in DECKS]
PLANNED = [f"card_{side}_{deck}" for deck in DECKS for side in ("gain", "loss")]
"""In a simulated study, row n holds each deck's nth card."""
FAMILIAR, MOST_SCHEMES = 0.8, 100
"""A person joins a scheme that has at least this share of their cards."""
REMEMBERED = 200
CLASSIC = [(100, [150, 200, 250, 300, 350]), (100, [1250]), (50, [25, 50, 50, 50, 75]), (50, [250])]
"""Each deck's gain, and its losses in every ten cards (Bechara et al. 1994)."""


def schemes(trials: pd.DataFrame) -> pd.Series:
    """Numbers the payoff schemes, by which cards people were dealt from which deck."""
    cards = trials[trials["scored"]]
    card = cards.groupby(["choice", "gain", "loss"]).ngroup()
    dealt = card.groupby([cards[name] for name in SEQUENCE]).agg(list)
    known: list[set[int]] = []
    found = {}
    for sequence, own in sorted(dealt.items(), key=lambda item: -len(set(item[1]))):
        shares = [float(np.mean([card in scheme for card in own])) for scheme in known]
        if max(shares, default=0) < FAMILIAR and len(known) < MOST_SCHEMES:
            known.append(set())
            shares.append(1)
        known[scheme := int(np.argmax(shares))].update(own)
        found[sequence] = scheme + 1
    return pd.Series(pd.MultiIndex.from_frame(trials[SEQUENCE]).map(found), trials.index, "Int64")


def good_decks(cards: pd.DataFrame) -> np.ndarray:
    """The two with the smaller gains, as the task is built, unless the others clearly pay more.

    Mean payoffs alone would mislead, since a bad deck's large loss comes once in ten cards.
    """
    usual = cards.groupby("choice")["gain"].median().reindex(DECKS)
    usual = usual.fillna(usual.max() if (usual == usual.min()).sum() > 1 else usual.min())
    smaller = usual[::-1].rank(method="first")[::-1] <= 2
    points = cards["points"].groupby(cards["choice"].map(smaller)).agg(["mean", "sem"]).reindex([False, True])
    lead = points["mean"].iloc[0] - points["mean"].iloc[1]
    return (smaller ^ bool(lead > 4 * np.hypot(*points["sem"]) and len(cards) >= 500)).to_numpy()


def classic_cards(count: int, rng: np.random.Generator) -> pd.DataFrame:
    columns = []
    for gain, losses in CLASSIC:
        tens = np.tile(np.pad(losses, (0, 10 - len(losses))), (-(-count // 10), 1))
        columns += [np.full(count, gain), rng.permuted(tens, axis=1).ravel()[:count]]
    return pd.DataFrame(dict(zip(PLANNED, columns, strict=True)), dtype=float)


def recorded_cards(trials: pd.DataFrame) -> np.ndarray:
    """Trials x decks x gain and loss: on a person's nth trial, each deck's nth card.

    That is their own if they drew it, or else that of someone in the same scheme.
    Past the deepest card that anyone drew, a deck starts again.
    """
    runs = trials.groupby(runs_of(trials), sort=False)
    run, number = runs.ngroup().to_numpy(), runs.cumcount().to_numpy()
    deck, scheme = trials["choice"].to_numpy(int) - 1, trials["scheme"].to_numpy(int)
    depth, seen = (
        pd.Series(deck).groupby([run, deck]).cumcount().to_numpy(),
        trials[["gain", "loss"]].to_numpy(float),
    )
    cards, first, rng = (
        np.zeros((len(trials), 4, 2)),
        np.argsort(run, kind="stable"),
        np.random.default_rng(0),
    )
    for own, d in ((scheme == s, d) for s in np.unique(scheme) for d in range(4)):
        pools = (own & (deck == d), deck == d, own)
        pool = np.flatnonzero(next(rows for rows in pools if rows.any()))
        pool = pool[np.argsort(depth[pool], kind="stable")]
        sizes = np.bincount(depth[pool])
        wanted = number[own] % len(sizes)
        cards[own, d] = seen[pool[(sizes.cumsum() - sizes)[wanted] + rng.integers(sizes[wanted])]]
    cards[first[np.searchsorted(run[first], run) + depth], deck] = seen
    return cards


class Dealer(World):
    def start(self, design: Any) -> None:
        self.cards, self.drawn = np.zeros((REMEMBERED, 4, 2)), np.zeros(4)

    def after_choice(self, trial: Any) -> dict[str, Any]:
        self.cards[trial.number % REMEMBERED] = trial.cards
        gain, loss = self.cards[self.drawn[trial.choice] % REMEMBERED, trial.choice]
        self.drawn[trial.choice] += 1
        points = gain - loss
        return {"gain": gain, "loss": loss, "points": points, "reward": (points - trial.lowest) / trial.span}
