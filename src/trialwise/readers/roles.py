"""Finds the column for each role: the one that the config names, or else one with a usual name."""

from collections.abc import Mapping
from typing import NamedTuple

from trialwise.errors import InputError
from trialwise.readers.headers import key
from trialwise.readers.settings import Columns

USUAL: dict[str, list] = {
    "subject": ["subject", "subjid", "subid", "subject_id", "subj", "participant", "participant_id", "id"],
    "session": ["session", "ses", "occasion", "occ", "visit"],
    "group": ["group"],
    "trial": ["trial", "trial_number", "trial_index", "trialnr", "onset"],
    "choice": ["choice", "response", "resp", "answer", "action", "button_pressed"],
    "reward": ["reward", "feedback", "rewarded"],
    "outcome": ["outcome"],
    "gain": ["gain", "gains", "wins"],
    "loss": ["loss", "losses"],
    "rt": ["rt", "response_time"],
}


class Wanted(NamedTuple):
    """What a task asks of a table."""

    needs: list[list[str]]
    """One role from each list."""
    usual: Mapping[str, list]
    """The usual names of its own roles. A role's own name is always one."""


def listed(names: str | list[str]) -> list[str]:
    return [names] if isinstance(names, str) else names


def named_columns(columns: Columns) -> list[str]:
    return [name for names in columns.model_dump(exclude_none=True).values() for name in listed(names)]


def names_for(role: str, columns: Columns) -> set[str]:
    return {key(name) for name in listed(getattr(columns, role) or USUAL[role])}


def expected_names(columns: Columns) -> set[str]:
    return {key(name) for names in [named_columns(columns), *USUAL.values()] for name in names}


def usual_columns(header: list[str], usual: Mapping[str, list]) -> dict[str, str | list[str]]:
    actual, found = {key(name): name for name in header}, {}
    for role, candidates in usual.items():
        names = next((names for names in candidates if set(listed(names)) <= actual.keys()), None)
        if names:
            found[role] = actual[names] if isinstance(names, str) else [actual[name] for name in names]
    return found


def assign_roles(header: list[str], columns: Columns, wanted: Wanted, optional: list[str]) -> dict[str, str]:
    """A role with several columns gives `<role>0`, `<role>1`, ..."""
    roles = columns.model_dump(exclude_none=True)
    taken = {key(name) for role, names in roles.items() if role != "extra" for name in listed(names)}
    spare = [name for name in header if key(name) not in taken]
    usual = {key(name): name for name in spare} | usual_columns(spare, {**USUAL, **wanted.usual})
    for alternatives in wanted.needs:
        role = next((r for source in (roles, usual) for r in alternatives if r in source), None)
        if role is None:
            raise InputError(
                f"has no column for `{'` or `'.join(alternatives)}`. It has: {', '.join(header)[:500]}. "
                "Name the right one under `columns`, or list the file in `exclude_files`."
            )
        roles.setdefault(role, usual.get(role))
    optional = optional + ["loss"] * ("gain" in roles)  # gains alone would hide every loss
    optional += [role for role in wanted.usual if not any(role in needed for needed in wanted.needs)]
    roles |= {role: usual[role] for role in optional if role in usual and role not in roles}
    return {
        role if isinstance(names, str) and role != "trial" else f"{role}{i}": name
        for role, names in roles.items()
        for i, name in enumerate(listed(names))
    }
