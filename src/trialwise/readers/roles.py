"""Finds the column for each role: the one that the config names, or else one with a usual name."""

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
    "outcome": ["outcome", "weather", "correct_key", "correct_card"],
    "pattern": ["pattern"],
    "rt": ["rt", "response_time"],
    "cues": [[f"{stem}{i}" for i in range(1, 5)] for stem in ("cue", "cue_", "c", "card")],
    "keys": [
        [form.format(name) for name in (colour, "shape", "number")]
        for form in ("key_{}", "{}_key", "{}_rule")
        for colour in ("colour", "color")
    ],
}
# Each task needs one role from each of its sets.
NEEDED = {
    "bandit": [["choice"], ["reward", "outcome"]],
    "wcst": [["choice"], ["keys"], ["outcome", "reward"]],
    "wpt": [["choice"], ["cues", "pattern"], ["outcome", "reward"]],
}


def listed(names: str | list[str]) -> list[str]:
    return [names] if isinstance(names, str) else names


def named_columns(columns: Columns) -> list[str]:
    return [name for names in columns.model_dump(exclude_none=True).values() for name in listed(names)]


def names_for(role: str, columns: Columns) -> set[str]:
    return {key(name) for name in listed(getattr(columns, role) or USUAL[role])}


def expected_names(columns: Columns) -> set[str]:
    usual = (name for candidates in USUAL.values() for names in candidates for name in listed(names))
    return {key(name) for name in [*named_columns(columns), *usual]}


def usual_columns(header: list[str]) -> dict[str, str | list[str]]:
    actual, found = {key(name): name for name in header}, {}
    for role, candidates in USUAL.items():
        names = next((names for names in candidates if set(listed(names)) <= actual.keys()), None)
        if names:
            found[role] = actual[names] if isinstance(names, str) else [actual[name] for name in names]
    return found


def assign_roles(header: list[str], columns: Columns, task: str, optional: list[str]) -> dict[str, str]:
    """Roles with several columns are numbered: `cues0`, `cues1`, ..."""
    roles = columns.model_dump(exclude_none=True)
    taken = {key(name) for names in roles.values() for name in listed(names)}
    usual = usual_columns([name for name in header if key(name) not in taken])
    roles |= {role: usual[role] for role in optional if role in usual and role not in roles}
    for alternatives in NEEDED[task]:
        role = next((r for source in (roles, usual) for r in alternatives if r in source), None)
        if role is None:
            raise InputError(
                f"has no column for `{'` or `'.join(alternatives)}`. It has: {', '.join(header)[:500]}. "
                "Name the right one under `columns`, or list the file in `exclude_files`."
            )
        roles.setdefault(role, usual.get(role))
    if task == "bandit" and "reward" not in roles:
        roles["reward"] = roles.pop("outcome")
    return {
        role if isinstance(names, str) and role != "trial" else f"{role}{i}": name
        for role, names in roles.items()
        for i, name in enumerate(listed(names))
    }
