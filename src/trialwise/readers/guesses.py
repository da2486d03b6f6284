"""The names and values by which to know the columns that most tasks have."""

import re

import pandas as pd

from trialwise import limits
from trialwise.readers.answers import is_miss_code
from trialwise.readers.headers import key
from trialwise.readers.judge import Clue, Guess, Judge, alike
from trialwise.readers.profiles import ANSWER_KEY, BLOCK, CLOCK, PERSON, rises
from trialwise.readers.roles import USUAL

SCORED = re.compile(r"(?<![a-z])(corr|acc)")
CHANCE = re.compile(r"prob|chance|magnitude|expect")


def fits_subject(judge: Judge, name: str) -> bool:
    ids = judge.text[name][judge.text[name] != ""]
    return len(ids) > len(judge.text) / 2 and min(judge.files.nunique(), 2) <= ids.nunique() <= len(ids) / 2


def fits_condition(judge: Judge, name: str) -> bool:
    values = judge.given(name)
    return 1 < values.nunique() <= 6 and judge.change_rate(values) < 0.1


def fits_choice(judge: Judge, name: str) -> bool:
    counts = judge.given(name).value_counts()
    few = len(counts) > 1 and counts.head(limits.ARMS).sum() > 0.8 * counts.sum()
    misnamed = ANSWER_KEY.search(name) or SCORED.search(key(name)) or CLOCK.search(name)
    return few and not misnamed and judge.change_rate(judge.given(name)) > 0


def chosen_freely(judge: Judge, name: str) -> bool:
    """What the experimenter set is often the same for everyone. What people do is not."""
    runs = judge.given(name).groupby(judge.subjects).agg(tuple)
    return fits_choice(judge, name) and (len(runs) == 1 or runs.nunique() > 1)


def fits_reward(judge: Judge, name: str) -> bool:
    values, amounts = judge.on_trials(name), judge.numbers(name)
    if name == judge.choice or CLOCK.search(name) or CHANCE.search(key(name)):
        return False
    readable = values.nunique() <= 3 or amounts.notna().mean() > 0.9
    return values.nunique() > 1 and readable and not rises(amounts, judge.subjects)


def fits_outcome(judge: Judge, name: str) -> bool:
    """The right answer is written like the choice, or else in as many words."""
    values, options = {*judge.on_trials(name)}, {*judge.options()}
    worded = len(values) == len(options) and not any(label[-1].isdigit() for label in values)
    enough = len(values) > 1 and len(values) >= len(options) - 1
    return enough and name != judge.choice and (values <= options or options <= values or worded)


def fits_context(judge: Judge, name: str) -> bool:
    """Stimuli take turns, and are neither the choice nor its feedback."""
    values = judge.on_trials(name)
    if any(alike(values, judge.given(x)) for x in (judge.choice, guess(judge, "reward").first) if x):
        return False
    return 2 <= values.nunique() <= len(values) / 5 and judge.change_rate(values) > 0.25


def numeric(judge: Judge, name: str) -> bool:
    return bool(judge.numbers(name).notna().mean() > 0.5)


def fits_gain(judge: Judge, name: str) -> bool:
    """A column that goes below zero has the losses in it already."""
    return numeric(judge, name) and judge.numbers(name).min() >= 0


CHOICE_NAMES = [
    "choices?|chosen|deck",
    r"responses?|resp|answer|action|button_pressed|key_?press(ed)?|.*\.(keys|resp|clicked_name)",
    ".*(choice|chosen|resp|answer|button|pressed|select|pick).*",
    "a|keys?",
    "r",
]
CLUES = {
    **{role: Clue(USUAL[role]) for role in ("session", "group")},
    "subject": Clue([*USUAL["subject"][:-1], PERSON.pattern, "id|code"], fits_subject),
    "condition": Clue(["condition|med|medication|drug|treatment"], fits_condition),
    "trial": Clue([*USUAL["trial"], "trial_?(n|no|nr|num)"], numeric),
    "choice": Clue(CHOICE_NAMES, chosen_freely),
    "reward": Clue(
        [
            "rewards?|rewarded|rew",
            "feedback|outcome|win|won|points|payoff|net(_?(gain|amount|win))?",
            ".*(reward|feedback|outcome|points|payoff).*",
            r"@\.(corr|acc)",
            r"acc|accuracy|corr?|correct|.*\.(corr|acc)",
            "r",
        ],
        fits_reward,
    ),
    "gain": Clue(["gains?|wins?", "won|rewards?|(gain|win|reward)_?amount|amount_?won"], fits_gain),
    "loss": Clue(["loss(es)?", "lose|lost|penalty|punishment|loss_?amount|amount_?lost"], numeric),
    "outcome": Clue(["outcome", f".*({ANSWER_KEY.pattern}).*"], fits_outcome),
    "context": Clue(
        ["context|pair|cue|type|stim(ulus)?(_?(pair|type|id|seq))?", "trial_?type|condition|.*pair.*"],
        fits_context,
    ),
    "rt": Clue([r"@[._](rt|time)", "rt|response_?time|reaction_?time|latency"], numeric),
}


def guess(judge: Judge, role: str) -> Guess:
    """A role that has no clue here is known by its own name."""
    found = judge.guess(CLUES.get(role, Clue([re.escape(role)])))
    return judge.guess(Clue(CHOICE_NAMES, fits_choice)) if role == "choice" and not found else found


def judge_of(table: pd.DataFrame) -> Judge:
    judge = Judge(table)
    judge = judge.knowing(subject=guess(judge, "subject").first)
    return judge.knowing(choice=guess(judge, "choice").first)


def order(judge: Judge) -> Guess:
    """The column that numbers the trials, after the block where the numbers restart."""
    if not (trial := (found := guess(judge, "trial")).first):
        return found
    rows = judge.labels.loc[judge.on_trials(trial).index]
    told = filter(None, (guess(judge, role).first for role in ("session", "group", "condition")))
    within = [judge.subjects, judge.files, *(rows[name] for name in told), rows[trial]]
    if rows.groupby(within).size().max() > 1:
        for block in filter(BLOCK.search, rows):
            if rows.groupby([*within, rows[block]]).size().max() == 1:
                return Guess(([block, trial],), f"{trial} starts again with each {block}")
    return found


def common_columns(judge: Judge, format: str) -> dict[str, Guess]:
    found = {role: guess(judge, role) for role in ("subject", "session", "group", "condition")}
    found |= {"trial": order(judge), "rt": guess(judge, "rt")}
    if len(found["subject"].candidates) == 1:  # a config is shared more freely than the ids are
        found["subject"] = found["subject"]._replace(evidence="")
    unusable = ("group", "trial") if format == "eprime" else ()  # as in `tables.read_trials`
    return {role: column for role, column in found.items() if column and role not in unusable}


def block_of(judge: Judge) -> str | None:
    """A column that divides people's trials into stretches."""
    clue = Clue(
        [r"(block|blk|game|round|run)([\W_]?(n|no|nr|num|number|id|thisn))?"],
        lambda judge, name: 0 < judge.change_rate(judge.on_trials(name)) < 0.3,
    )
    return judge.guess(clue).first


def miss_codes(judge: Judge, name: str) -> list[str]:
    counts = judge.given(name).value_counts()
    return [label for label in counts.index if is_miss_code(label, counts)]
