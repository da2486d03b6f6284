# One run at a time, and results that match the config and the data. It needs every rule, so it comes last.

from snakemake.io import is_flagged
from snakemake.iocontainers import Wildcards

from trialwise.upkeep import adoption, receipts, removal
from trialwise.upkeep.lock import folder_lock
from trialwise.upkeep.staleness import outdated

# Their results are no part of `all`, and stay for as long as they are current.
ON_REQUEST = {"ml_regressors", "calibrate", "summarise_calibration", "calibration_report"}


def plan(name, wildcards):
    try:
        made_by = workflow.get_rule(name)
        digest = made_by.params.settings(Wildcards(fromdict=wildcards))["fingerprint"]
        return digest, list(map(str, made_by.expand_input(wildcards)[0]))
    except Exception:  # whatever a rule raises when the config has lost its section or model
        return None


def wanted():
    for job in workflow.dag.jobs:
        yield from map(str, [*job.input, *job.output, *job.log])
    for name, study in STUDIES.items():
        if study.data.format != "simulated":
            yield study.data.path
        made = receipts.of_folder(receipts.RESULTS / name)
        asked_for = [str(path) for path, receipt in made.items() if receipt.rule in ON_REQUEST]
        yield from set(asked_for) - outdated([receipts.RESULTS / name], plan)


if workflow.is_main_process:
    OUTDATED.update(outdated([receipts.RESULTS / name for name in STUDIES], plan))
    # The index carries its own key. Making it again is what leads to the tidying below.
    if (index := Path("results/index.html")).exists() and (job := plan("index", {})):
        if receipts.key(*job) not in index.read_text(encoding="utf-8"):
            OUTDATED.add(str(index))


onstart:
    global LOCK
    try:
        LOCK = folder_lock()
    except InputError as error:
        sys.exit(str(error))
    preload(job.rule.params.settings.script for job in workflow.dag.needrun_jobs() if job.is_run)
    for name in {job.wildcards.get("study") for job in workflow.dag.jobs} - {None}:
        adoption.adopt(receipts.RESULTS / name)
        if CONFIG_NAME:
            removal.claim(receipts.RESULTS / name, CONFIG_NAME)
    # Snakemake stops at a backup that a killed run left behind.
    for path in (path for job in workflow.dag.jobs for path in job.output if is_flagged(path, "update")):
        workflow.persistence.cleanup_backup(Path(path))


onsuccess:
    if any(job.rule.name == "index" for job in workflow.dag.jobs):
        for line in removal.tidy(CONFIG_NAME, STUDIES, list(wanted())):
            logger.warning(line)


onerror:
    logger.warning("The run is unfinished, so results/ may still hold results of earlier data or settings.")
