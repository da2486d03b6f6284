"""Scores of the four tasks that accompany card sorting.

Those ending in `_all` include timeouts. For Navon accuracy, `_all` adds the no-target level.
"""

import pandas as pd

TOO_SLOW = 3


def nback(rows: pd.DataFrame) -> pd.DataFrame:
    pressed = rows["rt"].where(rows["hit"] + rows["false_alarm"] > 0)
    scores = {"nback_accuracy": rows["score"], "nback_rt": pressed, "nback_rt_all": rows["rt"]}
    return pd.DataFrame(scores).groupby(rows["subject"]).mean()


def corsi(rows: pd.DataFrame) -> pd.DataFrame:
    return rows.groupby("subject")["span"].max().to_frame("corsi_span")


def fitts(rows: pd.DataFrame) -> pd.DataFrame:
    deviation = rows["predicted"] - rows["rt"]
    scores = {
        "fitts_deviation": deviation.where(rows["status"] != TOO_SLOW),
        "fitts_deviation_all": deviation,
    }
    return pd.DataFrame(scores).groupby(rows["subject"]).mean()


def navon(rows: pd.DataFrame) -> pd.DataFrame:
    def by_level(values: pd.Series) -> pd.DataFrame:
        means = values.groupby([rows["subject"], rows["level"]]).mean()
        return means.unstack().reindex(columns=["global", "local", "none"])

    accuracy, targets = by_level(rows["status"] == 1), ["global", "local"]
    return pd.DataFrame(
        {
            "navon_accuracy": accuracy[targets].mean(axis=1),
            "navon_accuracy_all": accuracy.mean(axis=1, skipna=False),
            "navon_global_minus_local": accuracy["global"] - accuracy["local"],
            "navon_rt": by_level(rows["rt"].where(rows["status"] != TOO_SLOW))[targets].mean(axis=1),
            "navon_rt_all": by_level(rows["rt"])[targets].mean(axis=1),
        }
    ).join(
        [accuracy.add_prefix("navon_level_"), by_level(rows["rt"]).rename(columns="navon_level_{}_rt".format)]
    )


SCORES = {"nback": nback, "corsi": corsi, "fitts": fitts, "navon": navon}
