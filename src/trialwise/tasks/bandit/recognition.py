"""Any table of choices and feedback may be a bandit's. This finds its contexts and its schedule."""

import re

import numpy as np
import pandas as pd

from trialwise.core.proposal import Match, Proposal, needed_columns
from trialwise.readers.guesses import fits_outcome, guess, numeric
from trialwise.readers.judge import Clue, Guess, Judge, alike
from trialwise.readers.profiles import ANSWER_KEY
from trialwise.readers.values import parse_numbers

PAYOFF = r"(payoff|payout|reward|prob(ability)?|p_?(win|reward)|mean|p)_?(arm_?)?"


def accuracy_as_choice(judge: Judge) -> Guess:
    """Studies of pairs often record only whether the better of the two was chosen."""
    if not (reward := guess(judge, "reward").first):
        return Guess()
    clue = Clue(
        ["acc|accuracy|correct"], lambda judge, name: not alike(judge.given(name), judge.given(reward))
    )
    return judge.guess(clue)


def pays(values: pd.Series, reward: pd.Series) -> bool:
    """Whether rewards go with these values, as they must with a schedule."""
    both = pd.concat([values, reward], axis=1).astype(float).dropna()
    return bool((both.nunique() > 1).all() and both.corr().iloc[0, 1] > 0.1)


def schedule(judge: Judge, reward: pd.Series) -> dict[str, Guess]:
    chosen, arms = judge.given(str(judge.choice)), judge.options()
    for ends in (arms, [str(arm + 1) for arm in range(len(arms))]):
        if payoffs := judge.guess_each([PAYOFF + re.escape(end) for end in ends], numeric):
            amounts = [
                parse_numbers(judge.labels[name][chosen.index], None) for name in payoffs.candidates[0]
            ]
            if pays(
                pd.Series(np.select([chosen == arm for arm in arms], amounts, np.nan), chosen.index), reward
            ):
                return {"payoffs": payoffs}
    best = judge.guess(
        Clue([f"best(_?(arm|option))?|better|optimal|.*({ANSWER_KEY.pattern}).*"], fits_outcome)
    )
    if len(best.candidates) == 1 and {*(named := judge.on_trials(str(best.first)))} <= {*arms}:
        return {"best": best} if pays(named == chosen[named.index], reward) else {}
    return {}


def propose(judge: Judge) -> Proposal:
    choice = guess(judge, "choice") or accuracy_as_choice(judge)
    judge = judge.knowing(choice=choice.first)
    amounts = ["gain"] if guess(judge, "gain") and guess(judge, "loss") else ["reward", "gain"]
    columns = needed_columns(judge, [["choice"], amounts], {"choice": choice})
    columns |= {role: found for role in ("context", "other_reward") if (found := guess(judge, role))}
    if choice and (reward := columns.get("reward", Guess()).first):
        columns |= schedule(judge, judge.numbers(reward))
    return Proposal(Match.DEFAULT, columns, "nothing in the table points to another task")
