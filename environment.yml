name: trialwise
channels: [conda-forge, nodefaults]
dependencies:
  - python >=3.12,<3.14
  - cmdstan >=2.37,<2.40 # brings its compiler and make
  - pip
  - pip:
      - snakemake >=9.27,<10
      - --editable .[dev]
