# The data are SIMULATED. folder.tar.xz holds them, and the results that release 0.1.0 made with this config.
# It also holds what an earlier config left there: a hierarchical fit of dual_rate, and its regressors.
engine: nutpie
studies:
  mine:
    task: bandit
    data: {format: table, path: my trials.csv}
    maximum_likelihood: {models: [all]}
    hierarchical: {models: [single_rate], sampler: {chains: 2, warmup: 100, draws: 20}}
    recovery: {replicates: 2, sampler: {chains: 2, warmup: 100, draws: 100}}
