name: trialwise
channels: [conda-forge, nodefaults]
dependencies:
  - python 3.14.* # nutpie has no build for 3.15 yet
  - cmdstan >=2.39,<3 # brings its compiler and make
  - pip
  - pip:
      - snakemake >=9.27,<10
      - --editable .[dev]
