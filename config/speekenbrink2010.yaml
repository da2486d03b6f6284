# Real weather-prediction data: people with Parkinson's disease, on and off medication, and controls.
seed: 1
engine: nutpie

studies:
  speekenbrink2010:
    task: wpt
    report:
      title: Weather prediction in Parkinson's disease
      credit: Data collected by Speekenbrink, Lagnado, Wilkinson, Jahanshahi and Shanks (R package hmmr, GPL >= 2).
    data:
      format: table
      path: downloads/WPT.rda
      url: https://raw.githubusercontent.com/cran/hmmr/77ecf8a0019d1bdf02a5bf1349ed4b6c390be66e/data/WPT.rda
      sha256: da026538f2e89cc2b1d00cacad7375f08df919fc85a34287637079698c5ac0eb
      columns:
        {subject: id, session: occ, group: group, condition: med, trial: trial, cues: [c1, c2, c3, c4], choice: r, outcome: y}
    maximum_likelihood: {models: [all]}
    hierarchical:
      models: [pos-t2, pos_repeat_input-t2]
      regressions:
        disease_and_medication:
          model: pos_repeat_input-t2
          covariates: [group, condition]
          reference: {group: Control, condition: "off"}
    model_recovery: {models: [single-t2, pos-t2, pos_neg-t2, pos_decay-t2], replicates: 2, chunk: 1}
