# A small study of each task that the default run lacks, and the tutorial's. Every one is SIMULATED.
seed: 1
engine: nutpie

studies:
  # The patients choose more at random. The groups learn equally fast.
  simulated_tutorial:
    task: bandit
    report: {title: Simulated patients and controls}
    data:
      format: simulated
      model: single_rate
      trials: 120
      payoffs: [0.75, 0.35]
      groups:
        control: {subjects: 30, parameters: {alpha: {normal: [0.35, 0.1]}, beta: {normal: [5, 1]}}}
        patient: {subjects: 30, parameters: {alpha: {normal: [0.35, 0.1]}, beta: {normal: [3, 1]}}}
    hierarchical: {models: [single_rate]}

  simulated_igt:
    task: igt
    report: {title: Simulated Iowa gambling}
    data:
      format: simulated
      model: orl
      groups:
        simulated:
          subjects: 40
          parameters:
            alpha_pos: {normal: [0.2, 0.08]}
            alpha_neg: {normal: [0.1, 0.04]}
            stay_decay: {normal: [0.7, 0.3]}
            frequency_weight: {normal: [1.5, 1]}
            stay_weight: {normal: [1, 1.5]}
    maximum_likelihood: {}
    hierarchical: {models: [orl]}

  simulated_go_nogo:
    task: go_nogo
    report: {title: Simulated go/no-go}
    data:
      format: simulated
      model: pavlovian
      trials: 240
      groups:
        simulated:
          subjects: 40
          parameters:
            alpha: {normal: [0.2, 0.08]}
            sensitivity: {normal: [6, 2]}
            lapse: {normal: [0.08, 0.04]}
            go_bias: {normal: [0.6, 0.6]}
            pavlovian: {normal: [0.3, 0.3]}
    maximum_likelihood: {}
    hierarchical: {models: [pavlovian]}

  simulated_two_step:
    task: two_step
    report: {title: Simulated two-step task}
    data:
      format: simulated
      model: hybrid
      trials: 200
      groups:
        simulated:
          subjects: 40
          parameters:
            alpha: {normal: [0.5, 0.2]}
            trace: {normal: [0.6, 0.2]}
            beta_mb: {normal: [4, 2]}
            beta_mf: {normal: [2, 1]}
            beta_second: {normal: [4, 1.5]}
            stay: {normal: [0.8, 0.5]}
    maximum_likelihood: {}
    hierarchical: {models: [hybrid]}
