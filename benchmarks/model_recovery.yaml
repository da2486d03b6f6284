# How often each criterion picks the true weather model, on a simulated design of 200 trials:
#   snakemake results/ranges/tables/model_recovery_rates.csv --configfile benchmarks/model_recovery.yaml --cores 2
studies:
  ranges:
    task: wpt
    data: {format: simulated, model: pos_neg-t2, trials: 200, groups: {simulated: {subjects: 50}}}
    maximum_likelihood: {models: &models [single-t2, pos-t2, pos_neg-t2, pos_decay-t2]}
    model_recovery: {models: *models, replicates: 2, source: ranges}
