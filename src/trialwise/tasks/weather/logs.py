"""A simulated E-Prime log."""

import pandas as pd

from trialwise.tasks.weather.decoding import SPELLING

COLUMNS = {
    "group": "Cohort",
    "cues": ["Card1", "Card2", "Card3", "Card4"],
    "choice": "Cards.RESP",
    "outcome": "Weather",
}
WEATHER = {1: "rain", 2: "sun"}


def eprime_log(rows: pd.DataFrame, subject: str, group: str) -> bytes:
    header = ["Experiment: SimulatedWeather", f"Subject: {subject}", "Session: 1", f"Cohort: {group}"]
    lines = ["*** Header Start ***", *header, "*** Header End ***"]
    for pattern, choice, correct in zip(
        rows["pattern"], rows["choice"].fillna(0), rows["correct"], strict=True
    ):
        cues = [f"Card{i}: {shown}" for i, shown in enumerate(SPELLING[pattern], 1)]
        fields = [
            "Running: Trials",
            *cues,
            f"Weather: {WEATHER[correct]}",
            f"Cards.RESP: {WEATHER.get(choice, '')}",
        ]
        lines += [
            f"\t{line}" for line in ["Level: 2", "*** LogFrame Start ***", *fields, "*** LogFrame End ***"]
        ]
    lines += ["Level: 1", "*** LogFrame Start ***", *header, "*** LogFrame End ***", ""]
    return "\r\n".join(lines).encode("utf-16")
