# Collins and Frank's data (github.com/AnneCollins/WMH), as one table in data/collins2012.csv.
engine: nutpie
plugins: [examples/collins2012.py]
studies:
  collins2012:
    task: memory
    report: {title: Working memory and learning, credit: "Data: Collins and Frank (2012)"}
    data:
      format: table
      path: data/collins2012.csv
      missed: [-1]
      columns:
        subject: subno
        trial: [block, time]
        restart: block
        set_size: ns
        picture: stimseq
        right_key: corAseq
        reward: cor
        rt: rt
    hierarchical: {models: [working_memory]}
