# The real data of Wolpe (2022), University of Cape Town.
seed: 1
engine: nutpie

studies:
  wolpe2022:
    task: wcst
    report:
      title: Card sorting in an online sample
      credit: Data collected by Zach Wolpe (github.com/ZachWolpe/Dynocog).
      reproduces: wolpe2022
    data:
      format: psytoolkit
      path: downloads/wolpe2022.zip
      url: https://raw.githubusercontent.com/ZachWolpe/Dynocog/888175fe6a9cd17163778b2fa602e959e9d7ffe5/Data/mturk%20-%20final%20data/mturk%20data%20-%2004%20June%202021.zip
      sha256: c2e653cc749e31567a073ef3583bfa26e49dd54961ffb70c4e2132e7ea9d7d4d
      survey: [age, gender, handedness, education, income, computer_hours]
    exclusions: {min_accuracy: 0.4, require: [nback, corsi, fitts, navon, survey]}
    hierarchical:
      models: [single_rate, dual_rate, rule_bias, attention, category, parallel]
      samples: [all, top, random]
      # The thesis's covariate models, with the covariates inside the hierarchy.
      regressions:
        psy_1: {model: single_rate, covariates: [wcst_rt]}
        demo_1: {model: single_rate, covariates: [wcst_rt, survey_rt]}
        demo_2: {model: single_rate, covariates: [wcst_rt, survey_rt, income]}
        demo_3: {model: single_rate, covariates: [wcst_rt, survey_rt, income, computer_hours]}
        demo_4: {model: single_rate, covariates: [wcst_rt, survey_rt, income, computer_hours, age]}
        working_memory: {model: single_rate, covariates: [nback_accuracy, corsi_span]}
    covariates:
      estimate: posterior # as the thesis did
      rank:
        [wcst_rt, wcst_rt_all, nback_accuracy, nback_rt, nback_rt_all, corsi_span, fitts_deviation,
         fitts_deviation_all, navon_accuracy, navon_accuracy_all, navon_level_none, navon_global_minus_local,
         navon_rt, navon_rt_all, survey_rt, age, income, computer_hours, gender, handedness, education, age_group]
      gam: [nback_accuracy, corsi_span, fitts_deviation, navon_accuracy, wcst_rt, age]
    recovery: {replicates: 1}
