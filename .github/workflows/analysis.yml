# Reruns the analysis when data, config or code change. Set the repository variable TRIALWISE_CONFIG to your config.
name: Analysis

on:
  push:
    branches: [main]
    paths-ignore: ["docs/**", "tests/**", "benchmarks/**", "**.md"]
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: analysis

env:
  CONFIG: ${{ vars.TRIALWISE_CONFIG || 'config/config.yaml' }}

jobs:
  analyse:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v6
      - uses: mamba-org/setup-micromamba@v3
      - name: Restore the environment
        id: environment
        uses: actions/cache@v5
        with:
          path: .conda
          key: environment-${{ hashFiles('environment.lock.yml', 'pyproject.toml') }}
      - name: Mark it as newer than the checkout
        if: steps.environment.outputs.cache-hit == 'true'
        run: touch .conda/*.done
      # Results hold participants' data. Anyone's pull request can read a public repository's caches, and a
      # cache keeps a person who has since withdrawn. So it must be asked for, and only in a private one.
      - name: Restore earlier results
        if: github.event.repository.private && vars.TRIALWISE_CACHE_RESULTS == 'true'
        uses: actions/cache@v5
        with:
          path: |
            results
            downloads
          key: results-${{ env.CONFIG }}-${{ hashFiles('environment.lock.yml') }}-${{ github.run_id }}
          restore-keys: results-${{ env.CONFIG }}-${{ hashFiles('environment.lock.yml') }}-
      - name: Run
        # Messages can quote ids and cells, so they stay out of the job's log.
        run: |
          make env ENVIRONMENT=environment.lock.yml
          make run ENVIRONMENT=environment.lock.yml ARGS="--configfile $CONFIG" > run.log 2>&1 || {
            grep '^Error in rule' run.log | sort -u
            echo "The run failed. Repeat it on your own machine to read why."
            exit 1
          }
      - name: Upload the summaries, which hold only aggregates
        uses: actions/upload-artifact@v7
        with:
          name: reports
          path: results/*/summary.html
          if-no-files-found: error
