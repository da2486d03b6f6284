"""Moves from the simplest families to their extensions, for as long as those win."""

from collections.abc import Callable

import pandas as pd

from trialwise.analysis.settings import Selection
from trialwise.core.model import Model
from trialwise.core.nesting import contains

Candidates = dict[str, list[str]]
Compare = Callable[[str, Candidates], pd.DataFrame]
"""Runs a titled comparison, and returns the deciding result indexed by candidate."""


def by_family(models: list[Model]) -> Candidates:
    families: Candidates = {}
    for model in models:
        families.setdefault(model.family, []).append(model.name)
    return families


def stepwise(models: list[Model], compare: Compare, settings: Selection) -> pd.DataFrame:
    """A row per decision. The last row's `chosen` is the selected model."""
    learners = [model for model in models if model.ranges]
    families = by_family(learners)
    steps: list[dict] = []

    def decide(title: str, candidates: Candidates, what: str) -> tuple[str, bool]:
        if len(candidates) == 1:
            return next(iter(candidates)), True
        title = f"Step {len(steps) + 1}: {title}"
        result = compare(title, candidates)
        winner = result["frequency"].idxmax()
        frequency, protected = result.loc[winner, ["frequency", "protected_exceedance"]]
        decided = bool(protected >= settings.threshold)
        account = (
            f"Of {what}, {winner} is the most frequent ({frequency:.0%} of subjects; protected exceedance "
            f"{protected:.3f}), which is {'decisive' if decided else 'undecided'}."
        )
        steps.append({"comparison": title, "chosen": winner, "decided": decided, "account": account})
        return winner, decided

    size = min(len(model.ranges) for model in learners)
    simplest = by_family([model for model in learners if len(model.ranges) == size])
    current, _ = decide(f"families with {size} parameters", simplest, "the simplest families")
    while extensions := by_family(
        [
            large
            for large in learners
            if len(large.ranges) == size + 1
            and any(contains(large, m) for m in learners if m.family == current)
        ]
    ):
        pooled = (
            f"the pool of {len(extensions)} extensions" if len(extensions) > 1 else next(iter(extensions))
        )
        rivals = {
            current: families[current],
            pooled: [name for names in extensions.values() for name in names],
        }
        winner, decided = decide(f"{current} against its extensions", rivals, f"{current} and its extensions")
        if not (winner == pooled if decided else settings.when_undecided == "extend"):
            steps[-1]["account"] += f" The search stops at {current}."
            steps[-1]["chosen"] = current
            break
        steps[-1]["account"] += " The search moves on."
        current, size = (
            decide(f"extensions of {current}", extensions, f"the extensions of {current}")[0],
            size + 1,
        )
    model, _ = decide(
        f"types of {current}", {name: [name] for name in families[current]}, f"the types of {current}"
    )
    decide(f"{model} against chance", {model: [model], "chance": ["chance"]}, f"{model} and chance")
    steps[-1]["chosen"] = model
    steps[-1]["account"] += " This last step compares it with guessing only."
    return pd.DataFrame(steps)


def selected_model(steps: pd.DataFrame, models: list[Model]) -> Model:
    return next(model for model in models if model.name == steps["chosen"].iloc[-1])
