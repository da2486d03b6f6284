"""A table is of the two-step task if it has a choice for each of two stages."""

from trialwise.core.proposal import Match, Proposal, feedback_roles, needed_columns, payoff_columns
from trialwise.readers import roles
from trialwise.readers.guesses import fits_choice
from trialwise.readers.judge import Clue, Guess, Judge

USUAL: dict[str, list] = {
    "choice": ["choice1", "choice_1", "level1_choice", "first_choice", *roles.USUAL["choice"]],
    "state": ["state2", "state_2", "state"],
    "second_choice": ["second_choice", "choice2", "choice_2", "level2_choice"],
}
ACT = r"(choice|chosen|resp(onse)?|action|key|a|ch)"
STAGE = r"(level|stage|step|state|s)"
STATE = Clue(
    [
        rf"(second_?(stage_?)?|{STAGE}_?2_?|end_?|final_?)?(state|planet)(_?2)?",
        r"s2|(second_?stage|stage_?2)(_?(id|type))?",
    ],
    lambda judge, name: len(judge.knowing(choice=name).options()) == 2,
)
ARMS = [
    [rf"(p|prob|payoff)_?(s|state)?_?{s}_?(a|action)?_?{a}" for s in "12" for a in "12"],
    [rf"{s}{a}_?prob" for s in "ab" for a in "12"],
    [rf"(payoff|prob|p|drift)_?{arm}" for arm in "1234"],
]


def of_stage(number: int, word: str, *further: str) -> Clue:
    stage = rf"({STAGE}?_?{number}|{word}(_?{STAGE})?)"
    return Clue([rf"{stage}[._]?{ACT}(\.keys)?|{ACT}[._]?{stage}(\.(keys|resp))?", *further], fits_choice)


def schedule(judge: Judge, columns: dict[str, Guess]) -> Guess:
    second, state, reward = (columns.get(x, Guess()).first for x in ("second_choice", "state", "reward"))
    if not second or not reward:
        return Guess()
    arm, options = judge.on_trials(second), judge.knowing(choice=second).options()
    if state and len(options) == 2:
        arm = judge.labels[state][arm.index] + " " + arm
        options = [f"{s} {a}" for s in judge.knowing(choice=state).options() for a in options]
    return payoff_columns(judge, ARMS, arm.map({label: i for i, label in enumerate(options)}), reward)


def propose(judge: Judge) -> Proposal:
    first, second = judge.guess(of_stage(1, "first", ACT)), judge.guess(of_stage(2, "second"))
    judge = judge.knowing(choice=first.first)
    own = {"choice": first, "second_choice": second}
    columns = needed_columns(judge, [["choice"], ["second_choice"], feedback_roles(judge)], own)
    seconds = len(judge.knowing(choice=second.first).options())
    if (state := judge.guess(STATE)) or seconds == 2:
        columns["state"] = state
    if payoffs := schedule(judge, columns):
        columns["payoffs"] = payoffs
    fits = first and second and len(judge.options()) <= 3 and seconds <= 5  # one label may be the misses
    return Proposal(Match.CERTAIN if fits else Match.NONE, columns, "a trial has a first and a second choice")
