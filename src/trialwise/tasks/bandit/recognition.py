"""Any table of choices and feedback may be a bandit's. This finds its contexts and its schedule."""

import re

from trialwise.core.proposal import Match, Proposal, feedback_roles, needed_columns, payoff_columns, pays
from trialwise.readers.guesses import fits_outcome, guess
from trialwise.readers.judge import Clue, Guess, Judge, alike
from trialwise.readers.profiles import ANSWER_KEY

PAYOFF = r"(payoff|payout|reward|prob(ability)?|p_?(win|reward)|mean|p)_?(arm_?)?"


def accuracy_as_choice(judge: Judge) -> Guess:
    """Studies of pairs often record only whether the better of the two was chosen."""
    if not (reward := guess(judge, "reward").first):
        return Guess()
    clue = Clue(
        ["acc|accuracy|correct"], lambda judge, name: not alike(judge.given(name), judge.given(reward))
    )
    return judge.guess(clue)


def schedule(judge: Judge, reward: str) -> dict[str, Guess]:
    chosen, arms = judge.given(str(judge.choice)), judge.options()
    listed = [x for x in sorted({*chosen}) if judge.named(PAYOFF + re.escape(x))]
    arms = max(arms, listed, key=len)  # an arm may be chosen as seldom as a stray key
    spellings = [[PAYOFF + re.escape(str(end)) for end in ends] for ends in (arms, range(1, len(arms) + 1))]
    if payoffs := payoff_columns(judge, spellings, chosen.map({x: i for i, x in enumerate(arms)}), reward):
        return {"payoffs": payoffs}
    best = judge.guess(
        Clue([f"best(_?(arm|option))?|better|optimal|.*({ANSWER_KEY.pattern}).*"], fits_outcome)
    )
    if len(best.candidates) == 1 and {*(named := judge.on_trials(str(best.first)))} <= {*arms}:
        return {"best": best} if pays(named == chosen[named.index], judge.numbers(reward)) else {}
    return {}


def propose(judge: Judge) -> Proposal:
    choice = guess(judge, "choice") or accuracy_as_choice(judge)
    judge = judge.knowing(choice=choice.first)
    columns = needed_columns(judge, [["choice"], feedback_roles(judge)], {"choice": choice})
    columns |= {role: found for role in ("context", "other_reward") if (found := guess(judge, role))}
    if choice and (reward := columns.get("reward", Guess()).first):
        columns |= schedule(judge, reward)
    return Proposal(Match.DEFAULT, columns, "nothing in the table points to another task")
