"""A table is of go/no-go if it has stimuli, and holding back is one of the two responses."""

import re

from trialwise.core.proposal import Match, Proposal, feedback_roles, needed_columns
from trialwise.readers import roles
from trialwise.readers.guesses import CHOICE_NAMES, CLUES, guess
from trialwise.readers.judge import Clue, Judge
from trialwise.readers.profiles import ANSWER_KEY
from trialwise.tasks.go_nogo.decoding import NO_GO

USUAL: dict[str, list] = {
    "choice": ["keypressed", *roles.USUAL["choice"]],
    "context": ["context", "cue", "stimulus"],
}
OFTEN = 0.15
"""More trials than this without a response are no mere misses."""


def says_no_go(judge: Judge, name: str) -> bool:
    shares = judge.labels[name].value_counts(normalize=True)
    return bool(shares.filter(regex=r"no[ _-]?go").sum() > OFTEN)


def fits_response(judge: Judge, name: str) -> bool:
    """Two labels, or one key and empty cells. It is no property of the stimulus."""
    shares = judge.labels[name].value_counts(normalize=True)
    stimulus = guess(judge, "context").first
    varies = (
        not stimulus
        or judge.labels[name].groupby([judge.subjects, judge.labels[stimulus]]).nunique().max() > 1
    )
    return len(shares) > 1 and shares.head(2).sum() > 0.95 and varies and not ANSWER_KEY.search(name)


def split_by_valence(judge: Judge, context: str, reward: str) -> bool:
    """Some stimuli can only win, and others only lose."""
    amounts = judge.numbers(reward).groupby([judge.subjects, judge.labels[context]])
    wins, loses = amounts.max() > 0, amounts.min() < 0
    return bool(min((wins & ~loses).mean(), (loses & ~wins).mean()) > 0.35)


def untimed(judge: Judge, choice: str) -> bool:
    if not (rt := guess(judge, "rt").first):
        return False
    timed = (judge.numbers(rt) > 0).reindex(judge.labels.index, fill_value=False)
    pressed = judge.labels[choice].isin(["1", "true"])
    return bool(timed[pressed].mean() > 0.9 and timed[~pressed].mean() < 0.1)


def right_response(judge: Judge, choice: str, context: str) -> Clue:
    def fits(judge: Judge, name: str) -> bool:
        values = judge.labels[name]
        known = all(x in {*judge.labels[choice]} or re.fullmatch(f"go|{NO_GO}", x) for x in values.unique())
        fixed = values.groupby([judge.subjects, judge.files, judge.labels[context]]).nunique().max() == 1
        return name != choice and values.nunique() == 2 and known and fixed

    return Clue([f"best|.*({ANSWER_KEY.pattern}).*", "correct", "action|required.*"], fits)


def propose(judge: Judge) -> Proposal:
    judge = judge.among(judge.labels.index)
    if reward := guess(judge, "reward").first:
        judge = judge.among(judge.given(reward).index)
    choice = judge.guess(Clue([*CHOICE_NAMES[:2], "go|went|responded", *CHOICE_NAMES[2:]], fits_response))
    names = [r"stim(ulus)?(_?id)?|cue|image|fractal", *CLUES["context"].names]
    own = {"choice": choice, "context": judge.guess(CLUES["context"]._replace(names=names))}
    columns = needed_columns(judge, [["choice"], ["context"], feedback_roles(judge)], own)
    if not choice.first:
        return Proposal(Match.NONE, columns)
    context = own["context"].first
    if context and (best := judge.guess(right_response(judge, choice.first, context))):
        columns["best"] = best
    pressed = judge.knowing(choice=choice.first)
    held = len(pressed.options()) == 1 and len(judge.given(choice.first)) < (1 - OFTEN) * len(judge.labels)
    binary = pressed.options() in (["0", "1"], ["false", "true"])
    named = re.search("press|go|went|responded", choice.first, re.IGNORECASE)
    signs = {
        "the table speaks of go and no-go": judge.named(".*", says_no_go),
        "there is one key, and it is often not pressed": held and context,
        "only one of the two responses has a time": binary and context and untimed(judge, choice.first),
        "a key is pressed or not, and each stimulus either wins or loses": (
            binary and named and context and reward and split_by_valence(judge, context, reward)
        ),
    }
    reason = next((reason for reason, seen in signs.items() if seen), "")
    return Proposal(Match.LIKELY if reason else Match.NONE, columns, reason)
