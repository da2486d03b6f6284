"""Columns of text as the fields of a timeline, and the columns that any task may have."""

from collections.abc import Iterable

import pandas as pd

from trialwise import limits
from trialwise.core.columns import SEQUENCE
from trialwise.core.responses import answers, distinct, numbered
from trialwise.core.timeline import Category, Choice, Number
from trialwise.errors import InputError
from trialwise.readers.findings import Findings
from trialwise.readers.settings import Files
from trialwise.readers.values import label_list, labels, numbers, parse_numbers


def require(table: pd.DataFrame, absent: pd.Series, name: str, findings: Findings) -> None:
    message = f"A choice has no {name}. Fill it in, or empty the choice to make the trial a miss."
    findings.rows("error", f"missing {name}", table[absent], message)


def levels_of(field: Category, given: pd.Series, stated: list[str] | None = None) -> list[str]:
    found = label_list(stated) if stated else distinct(given)
    if not isinstance(field.levels, int):
        if len(found) > (most := limits.ARMS if isinstance(field, Choice) else limits.LEVELS):
            raise InputError(f"`columns.{field.name}` holds {len(found)} labels, and the limit is {most}.")
        return found
    counted = [str(i + 1) for i in range(field.levels)]
    if len(found) < field.levels and set(found) <= set(counted):
        return counted
    shares = given[given != ""].value_counts(normalize=True)[: field.levels]
    if len(found) > field.levels and not stated and shares.sum() > 0.9:
        return distinct(shares.index.to_series())  # the rarer labels are then reported with their rows
    if len(found) == field.levels + 1 and not stated:
        return counted if set(counted) < set(found) else found[:-1]
    if len(found) != field.levels:
        raise InputError(
            f"`columns.{field.name}` should hold {field.levels} labels, but holds {', '.join(found[:8])}."
            " Check `task` and the column, and list any label of a missed response under `missed`."
        )
    return found


def decode_timeline(
    timeline: Iterable[Number], table: pd.DataFrame, data: Files, findings: Findings
) -> pd.DataFrame:
    """A trial is scored if all its choices were made. Labels are numbered in sorted order."""
    trials, timeline = pd.DataFrame(index=table.index), list(timeline)
    for field in timeline:
        if not isinstance(field, Category):
            text = table.assign(
                given=table[field.name].mask(
                    labels(table[field.name]).isin(label_list(data.missed)) & (answers(table, data) == ""), ""
                )
            )
            trials[field.name] = numbers(text, "given", f"The {field.name}", data, findings)
            continue
        given = answers(table.assign(choice=table[field.name]), data)
        stated = data.options if field.name == "choice" else None
        if isinstance(field, Choice) and field.no_response is not None:
            levels = label_list(stated) if stated else distinct(given)
            if not stated and (given == "").any() and len(levels) != field.levels:
                levels.insert(field.no_response, "no response")
            given, stated = given.replace("", levels[field.no_response]), levels
        levels = levels_of(field, given, stated)
        trials[field.name] = numbered(table, given, levels, field.name, findings)
        if field.name == "choice":
            trials["choice_label"] = given.where(given != "")
        if isinstance(field.levels, str):
            trials[field.levels] = len(levels)
    trials["scored"] = trials[[f.name for f in timeline if isinstance(f, Choice)]].notna().all(axis=1)
    for field in timeline:
        require(
            table,
            trials["scored"] & (labels(table[field.name]) == "") & trials[field.name].isna(),
            field.name,
            findings,
        )
    return trials.assign(reward=trials["reward"].where(trials["scored"]))


def restarts(table: pd.DataFrame) -> pd.Series:
    """Counts the stretches within each sequence. An empty cell continues the stretch."""
    sequence = [table[name] for name in SEQUENCE]
    code = pd.Series(pd.factorize(labels(table["restart"]).replace("", None))[0], table.index).replace(
        -1, None
    )
    return (code.astype(float).groupby(sequence).ffill().groupby(sequence).diff().fillna(0) != 0).groupby(
        sequence
    ).cumsum() + 1


def extra_column(
    table: pd.DataFrame, role: str, scored: pd.Series, data: Files, findings: Findings
) -> pd.Series:
    """Numbers as they are, and labels by their number from 0 in sorted order."""
    given = labels(table[role])
    if parse_numbers(given[given != ""], data.decimal).notna().mean() < 0.5:
        values = given.map({label: i for i, label in enumerate(distinct(given))}).astype(float)
    else:
        values = numbers(
            table.assign(
                **{role: table[role].where(scored | parse_numbers(table[role], data.decimal).notna(), "")}
            ),
            role,
            "An extra column's value",
            data,
            findings,
        )
    whole = values[scored].notna().all() and (values.dropna() % 1 == 0).all() and values.abs().max() < 2**53
    return values.astype("Int64") if whole else values


def common_columns(
    table: pd.DataFrame, scored: pd.Series, taken: list[str], data: Files, findings: Findings
) -> dict[str, pd.Series]:
    """`restart`, and each of `columns.extra`."""
    found = {"restart": restarts(table)} if "restart" in table else {}
    for i, name in enumerate(data.columns.extra or []):
        if name in [*taken, "number", "choose", "record", "luck"]:
            raise InputError(
                f"`columns.extra` lists '{name}', which a trial already has. Rename that column."
            )
        found[f"extra_{name}"] = extra_column(table, f"extra{i}", scored, data, findings)
    return found
