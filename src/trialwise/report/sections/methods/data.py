"""Who was analysed, and how they were scored."""

from collections.abc import Iterator

from trialwise.core.columns import SEQUENCE, groups_of
from trialwise.report import apa
from trialwise.report.results import Results


def participants(results: Results) -> Iterator[str]:
    task, sizes = results.task, groups_of(results["subjects"]).value_counts().sort_index()
    if results.simulated:
        yield f"The data were simulated from the model {results.study.simulated_model.name}."
    groups = f" ({apa.listed(f'{count} in {name}' for name, count in sizes.items())})" * (len(sizes) > 1)
    yield (
        f"We analysed {task.title or task.name} data from"
        f" {apa.count(sizes.sum(), 'person', 'people')}{groups}."
    )
    lengths = results.trials.groupby(SEQUENCE).size()
    sessions = lengths.groupby("subject").size()
    yield (
        f"Each had {apa.span(sessions)} session{'s' * bool(sessions.max() > 1)} of {apa.span(lengths)}"
        " trials."
    )
    if unscored := int((~results.trials["scored"]).sum()):
        yield (
            f"Of their {len(results.trials):,} trials, {unscored:,} were missed or could not be scored. These"
            " entered no likelihood and changed no learnt value."
        )
    reasons = results["exclusions"].query("reason != 'included'").groupby("reason")["first_reason"].sum()
    stated = apa.listed(f"{count} ({reason})" for reason, count in reasons[reasons > 0].items())
    everyone = len(results["subjects"])
    yield (
        f"Of the {everyone:,} people in the files, we excluded {reasons.sum()}. By their first reason, these"
        f" were {stated}."
        if len(reasons)
        else "Nobody was excluded."
    )


def scoring(results: Results) -> Iterator[str]:
    yield from results.task.methods(results.trials)
    yield (
        f"{apa.capital(results.term('accuracy').label)} was {results.task.accuracy_meaning(results.trials)}."
    )
    if terms := [
        f"{label} ({meaning})" if meaning else label
        for label, meaning, _ in map(results.term, results.behaviour[1:])
    ]:
        yield f"For each session we also scored {apa.listed(terms)}."
    yield from (results.term(name).meaning for name in results.task.score_tables if name in results)
