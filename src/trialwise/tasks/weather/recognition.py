"""A table is of weather prediction if it says which of four cues were shown."""

from trialwise.core.proposal import Match, Proposal, needed_columns
from trialwise.core.responses import TRUTH
from trialwise.readers.guesses import fits_outcome, guess
from trialwise.readers.headers import key
from trialwise.readers.judge import Clue, Judge
from trialwise.readers.profiles import ANSWER_KEY

USUAL: dict[str, list] = {
    "outcome": ["outcome", "weather", "correct_key", "correct_card"],
    "cues": [[f"{stem}{i}" for i in range(1, 5)] for stem in ("cue", "cue_", "c", "card")],
}
OUTCOME = Clue(["outcome|weather", f"y|.*(outcome|weather|{ANSWER_KEY.pattern}).*"], fits_outcome)
ANSWERS = ({"rain", "sun"}, {"rainy", "sunny"}, {"rainy", "fine"}, {"rain", "fine"}, {"rain", "shine"})


def fits_cue(judge: Judge, name: str) -> bool:
    return {*judge.on_trials(name)} <= {"0", "1", *TRUTH} and not judge.on_trials(name).empty


def fits_pattern(judge: Judge, name: str) -> bool:
    digits = judge.on_trials(name).str.replace(r"[\s,;_\[\]]", "", regex=True)
    binary = digits.str.fullmatch("[01]{1,4}").all()
    return digits.nunique() > 4 and (binary or (key(name) == "pattern" and digits.nunique() <= 15))


def propose(judge: Judge, needs: list[list[str]]) -> Proposal:
    own = {
        "cues": judge.guess_each([rf"(cue|c|card|stim|stimulus|tarot)_?{i}" for i in range(1, 5)], fits_cue),
        "pattern": judge.guess(Clue(["pattern", ".*(pattern|cue|card|stim).*"], fits_pattern)),
        "outcome": judge.guess(OUTCOME),
    }
    columns = needed_columns(judge, needs, own)
    if (own["cues"] or own["pattern"]) and len(judge.options()) <= 3:
        return Proposal(Match.CERTAIN, columns, "the table says which of four cues were shown")
    named = {*judge.options()} in ANSWERS and guess(judge, "choice")
    return Proposal(Match.LIKELY if named else Match.NONE, columns, "the answers are kinds of weather")
