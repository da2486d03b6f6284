# Simulation-based calibration of one model per learner, on simulated designs:
#   snakemake calibration --configfile benchmarks/calibration.yaml --cores 2
engine: nutpie
studies:
  cards:
    task: wcst
    data: {format: simulated, trials: 50}
    hierarchical: {models: [single_rate, attention, category]}
    calibration: &calibration
      {replicates: 100, chunk: 50, subjects: 30, sampler: {chains: 2, warmup: 150, draws: 300, target_accept: 0.9}}
  weather:
    task: wpt
    data: {format: simulated, trials: 50}
    hierarchical: {models: [pos_neg-t5]}
    calibration: *calibration
