"""A table is of card sorting if it describes cards, names rules, or shows people following the cards."""

from trialwise.core.proposal import Match, Proposal, needed_columns
from trialwise.readers.guesses import guess
from trialwise.readers.judge import Clue, Guess, Judge
from trialwise.tasks.cards.features import STANDARD

USUAL: dict[str, list] = {
    "outcome": ["outcome", "correct_key", "correct_card"],
    "keys": [
        [form.format(name) for name in (colour, "shape", "number")]
        for form in ("key_{}", "{}_key", "{}_rule")
        for colour in ("colour", "color")
    ],
}
DIMENSIONS = ["(colou?r)", "(shape|form)", "(number|num|count|quantity)"]
NO_CARDS = (
    "no column says which card was shown, and the models need that. If the files have none, remove this line,"
    " and list the cards under `design.deck`"
)


def fits_feature(judge: Judge, name: str) -> bool:
    return 2 <= judge.on_trials(name).nunique() <= 4


def fits_key(judge: Judge, name: str) -> bool:
    return fits_feature(judge, name) and bool(judge.numbers(name).notna().all())


def fits_card(judge: Judge, name: str) -> bool:
    """A whole card in one cell, such as `red_star_2.png`."""
    cards = judge.on_trials(name).drop_duplicates()
    words = ("|".join(features) for features in zip(*STANDARD, strict=True))
    return len(cards) > 4 and all(cards.str.contains(word).mean() > 0.5 for word in words)


def fits_rule(judge: Judge, name: str) -> bool:
    rules = judge.on_trials(name).drop_duplicates()
    return len(rules) > 1 and bool(rules.str.fullmatch("|".join(DIMENSIONS)).all())


def leave_what_won(judge: Judge) -> bool:
    """People repeat a winning arm. Sorters mostly win and yet move on, since the next card differs."""
    if not judge.choice or len(judge.options()) != 4 or not (reward := guess(judge, "reward").first):
        return False
    chosen, amounts = judge.given(judge.choice), judge.numbers(reward)
    won = (amounts == amounts.max()).reindex(chosen.index, fill_value=False)
    repeated = (chosen == chosen.groupby(judge.subjects).shift(-1))[won]
    return amounts.nunique() == 2 and won.sum() >= 200 and won.mean() > 0.5 and repeated.mean() < 0.2


def propose(judge: Judge, needs: list[list[str]]) -> Proposal:
    keys = [f"(key|match)_?{name}|{name}_?(key|rule|match)" for name in DIMENSIONS]
    features = [f"((card|stim|stimulus|target|test)_?)?{name}" for name in DIMENSIONS]
    own = {
        "keys": judge.guess_each(keys, fits_feature) or judge.guess_each(features, fits_key),
        "cards": judge.guess_each(features, fits_feature)
        or judge.guess(Clue([".*(card|stim|im).*"], fits_card)),
    }
    columns = needed_columns(judge, needs, own)
    if any(own.values()):
        return Proposal(Match.CERTAIN, columns, "the table gives each card's colour, shape and number")
    columns["keys"] = Guess(evidence=NO_CARDS)
    if judge.named(".*(rule|categor|dimension).*", fits_rule):
        return Proposal(Match.LIKELY, columns, "the rules are colour, shape and number")
    reason = "people are mostly right with four keys, yet seldom repeat a key"
    return Proposal(Match.LIKELY if leave_what_won(judge) else Match.NONE, columns, reason)
