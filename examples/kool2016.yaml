# Kool, Cushman and Gershman's data (github.com/wkool/tradeoffs), as one table in data/kool2016.csv.
engine: nutpie
plugins: [examples/kool2016.py]
studies:
  kool2016:
    task: two_step
    report: {title: The two-step task, credit: "Data: Kool, Cushman and Gershman (2016)"}
    data:
      format: table
      path: data/kool2016.csv
      rows: {included: [1]}
      columns:
        choice: choice1
        state: state2
        second_choice: choice2
        reward: win
        payoffs: [ps1a1, ps1a2, ps2a1, ps2a2]
        extra: [stim_1_left]
    hierarchical: {models: [kool, hybrid]}
