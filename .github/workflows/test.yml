name: Test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v6
      - uses: mamba-org/setup-micromamba@v3
      - name: Fetch the two public data sets
        run: |
          make run ARGS="downloads/wolpe2022.zip --configfile config/wolpe2022.yaml"
          make run ARGS="downloads/WPT.rda --configfile config/speekenbrink2010.yaml"
      - run: make test
