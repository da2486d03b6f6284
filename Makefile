CORES ?= all
ARGS ?=
# environment.lock.yml rebuilds the exact versions that were tested.
ENVIRONMENT ?= environment.yml

CONDA := $(firstword $(shell command -v micromamba; command -v mamba; command -v conda; true))
IN_ENV := $(CONDA) run $(if $(filter conda,$(notdir $(CONDA))),--no-capture-output) --prefix "$(CURDIR)/.conda"

.PHONY: run test env lint docs stan lock

run: env
	$(IN_ENV) snakemake --cores $(CORES) $(ARGS)

test: lint
	$(IN_ENV) pytest --numprocesses 2 --dist loadfile $(ARGS)

lint: env
	$(IN_ENV) ruff check .
	$(IN_ENV) ruff format --check .
	$(IN_ENV) mypy
	$(IN_ENV) snakefmt --check Snakefile workflow
	$(IN_ENV) snakemake --lint

docs stan: env
	$(IN_ENV) python -m trialwise.generated $@

lock: env
	$(IN_ENV) python .ci/lock.py > environment.lock.yml

env: .conda/$(notdir $(ENVIRONMENT)).done

.conda/%.done: $(ENVIRONMENT) pyproject.toml
	$(if $(CONDA),,$(error Install micromamba, mamba or conda first))
	rm -rf .conda
	$(CONDA) env create --yes --quiet --prefix "$(CURDIR)/.conda" --file $(ENVIRONMENT)
	touch $@
