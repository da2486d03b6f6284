"""Measures how often the default analyses are wrong, on simulated cohorts whose truth is known.

Populations are fitted by `em` in place of NUTS, except for the question `sessions_by_nuts`.
"""

import argparse
import time
from functools import partial

import numpy as np
import pandas as pd
import questions
from questions import Design

USUAL = [Design("bandit", 30, 150), Design("bandit", 80, 80), Design("wpt", 30, 200), Design("wpt", 60, 90)]
LARGE = [Design("bandit", 60, 150), Design("bandit", 150, 80), Design("wpt", 60, 200), Design("wpt", 150, 90)]
PLAN = {
    "sessions": (questions.sessions, USUAL, 200),
    "covariate": (questions.covariate, LARGE, 200),
    "correlation": (questions.correlation, LARGE, 200),
    "recovery": (questions.recovery, USUAL, 200),
    "product": (questions.product, USUAL, 200),
    "power": (questions.power, USUAL, 200),
    "model": (questions.model, [Design("wpt", 40, 90), Design("bandit", 60, 150)], 48),
    "mixture": (questions.mixture, [Design("bandit", 200, 200), Design("wpt", 200, 200)], 12),
    "sessions_by_nuts": (partial(questions.sessions, engine="nutpie"), USUAL[:1], 20),
}


def measure(question: str, cohorts: int | None = None, seed: int = 1) -> pd.DataFrame:
    """A row for each cohort and answer. The designs take turns."""
    ask, designs, usual = PLAN[question]
    rows = []
    for cohort in range(cohorts or usual):
        number, design = cohort // len(designs), designs[cohort % len(designs)]
        rng = np.random.default_rng([seed, cohort, *question.encode()])
        answers = ask(design, rng, number) if question == "model" else ask(design, rng)
        rows += [(name, str(design), float(value)) for name, value in answers.items()]
    return pd.DataFrame(rows, columns=["answer", "design", "value"])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("questions", nargs="*", choices=PLAN, help="by default, all")
    parser.add_argument("--cohorts", type=int)
    parser.add_argument("--seed", type=int, default=1)
    given = parser.parse_args()
    for question in given.questions or PLAN:
        began, found = time.process_time(), measure(question, given.cohorts, given.seed)
        overall = found.groupby("answer")["value"].agg(["size", "mean", "sem"])
        print(overall.join(found.pivot_table("value", "answer", "design")).round(3).to_string())
        print(f"{question}: {time.process_time() - began:.0f} CPU seconds\n", flush=True)
