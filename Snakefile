# trialwise: from raw task files to reinforcement-learning fits and a report.

from snakemake.utils import min_version

min_version("9.27")


include: "workflow/rules/common.smk"


rule all:
    default_target: True
    input:
        "results/index.html",


include: "workflow/rules/data.smk"
include: "workflow/rules/maximum_likelihood.smk"
include: "workflow/rules/hierarchical.smk"
include: "workflow/rules/statistics.smk"
include: "workflow/rules/simulation.smk"
include: "workflow/rules/report.smk"
include: "workflow/rules/upkeep.smk"
