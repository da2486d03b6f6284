# The default run. Every study here is SIMULATED, so it needs no network and no data.
seed: 1
engine: stan

studies:
  # The card-sorting thesis's analyses, on a simulated PsyToolkit export.
  simulated_cards:
    task: wcst
    report: {title: Simulated card sorting}
    data:
      format: simulated
      model: dual_rate
      trials: 80
      groups:
        simulated:
          subjects: 32
          parameters: {alpha_pos: {beta: [2, 2]}, alpha_neg: {beta: [4, 3]}, beta: {normal: [5, 1.5]}}
    exclusions: {min_accuracy: 0.4, require: [nback, corsi, fitts, navon, survey]}
    hierarchical:
      models: [single_rate, dual_rate, rule_bias, attention, category]
      regressions:
        memory: {model: dual_rate, covariates: [nback_accuracy]}
      engines: {attention: nutpie, category: nutpie, memory: nutpie}
    covariates: {gam: [nback_accuracy, corsi_span, age]}
    recovery: {replicates: 2}

  # Its three simulation studies, and a power analysis.
  simulated_bandit:
    task: bandit
    engine: nutpie
    report: {title: Simulated three-armed bandit}
    data:
      format: simulated
      model: single_rate
      missed: 0
      groups:
        simulated: {subjects: 50, parameters: &population {alpha: {beta: [3, 9]}, beta: {normal: [3, 1]}}}
    design: {payoffs: [0.8, 0.6, 0.7]}
    ranges: {beta: [0, 20]}
    hierarchical: {models: [single_rate]}
    thesis_simulations: true
    power:
      model: single_rate
      parameters: *population
      difference: {beta: 2}
      subjects: [10, 20, 30]
      trials: [50, 150]
      replicates: 20
      chunk: 20

  # Stand-ins for the weather thesis's private data. The adults' groups do not differ.
  simulated_adults:
    task: wpt
    engine: nutpie
    report: {title: Simulated weather prediction in adults}
    data:
      format: simulated
      model: pos_neg-t2
      trials: 90
      groups:
        control:
          subjects: 26
          parameters: &adult {alpha_pos: {beta: [7, 3]}, alpha_neg: {beta: [4, 16]}, beta: {normal: [5, 1.5]}}
        patient: {subjects: 27, parameters: *adult}
    maximum_likelihood: {models: [all]}
    selection:
      comparisons:
        Four-parameter extensions of type 2:
          [pos_neg-t2, pos_neg_2beta-t2, pos_neg_ramp-t2, pos_neg_repeat_input-t2, pos_neg_repeat-t2, pos_neg_decay-t2]

  # The children share one sequence, and the patients switch more.
  simulated_children:
    task: wpt
    engine: nutpie
    report: {title: Simulated weather prediction in children}
    data:
      format: simulated
      model: pos_neg_repeat-t5
      trials: 90
      shared_sequence: true
      groups:
        control:
          subjects: 11
          parameters: &child
            {alpha_pos: {beta: [4, 4]}, alpha_neg: {beta: [3, 7]}, beta: {normal: [5, 1.5]}, repeat: {normal: [-0.5, 0.4]}}
        patient:
          subjects: 19
          parameters: {<<: *child, repeat: {normal: [-1.5, 0.4]}}
    exclusions: {same_sequence: true}
    maximum_likelihood: {models: [all]}
    hierarchical:
      regressions:
        by_group: {model: pos_neg_repeat-t5, covariates: [group], reference: {group: control}}
    groups: {directions: {switch_rate: [patient, control]}}
    selection:
      rule: stepwise # as the thesis did
      when_undecided: extend
      comparisons:
        Three against four parameters: [pos_neg-t5, pos_neg_repeat-t5]
    model_recovery: {models: [single-t5, pos_neg-t5, pos_neg_repeat-t5], replicates: 1}
