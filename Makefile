PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --constraint constraints.txt
READY := .venv/ready

.PHONY: setup java run test lint bench quality reading verdicts salience docs dist check-cluster check-dist check-install check-spark check-tables check-faults clean

setup: $(READY) java

$(READY): pyproject.toml constraints.txt scripts/spark-submit
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Python 3.11 or newer is needed: make PYTHON=python3.12")'
	$(PYTHON) -m venv .venv
	$(INSTALL) --editable '.[dev]'
	cp scripts/spark-submit $(BIN)/spark-submit
	touch $@

java: $(READY)
	@$(BIN)/python scripts/find_java.py .venv/java

build/sample.parquet: examples/sample.jsonl | $(READY)
	@mkdir -p build
	$(BIN)/python -c 'import pandas; pandas.read_json("$<", lines=True).to_parquet("$@")'

run: setup build/sample.parquet
	@echo "Summarizing the sample; the first run also downloads the model. Log: build/run.log"
	@$(BIN)/spark-submit jobs/summarize.py --input build/sample.parquet --output build/summaries \
	  --mode overwrite --sentences 2 > build/run.log 2>&1 || { cat build/run.log; exit 1; }
	@$(BIN)/python examples/show.py build/summaries

test: setup
	$(BIN)/python -m pytest --quiet --numprocesses 2 --dist loadfile

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

.venv/bench-ready: $(READY)
	$(INSTALL) --editable '.[bench]'
	touch $@

# make bench CORPUS=news.parquet [ARGS="--documents 500"]
bench: setup .venv/bench-ready
	$(BIN)/python -m benchmarks.speed $(or $(CORPUS),$(error give CORPUS=one or more Parquet files)) $(ARGS)

# These take the folder of corpora that docs/quality.md lists: make quality DATA=folder
FOLDER = $(or $(DATA),$(error give DATA=the folder of corpora))

quality: setup .venv/bench-ready
	$(BIN)/python -m benchmarks.quality $(FOLDER) $(ARGS)

# make reading DATA=folder SEED=1 writes build/reading/sheet.txt; make verdicts scores the answers.
reading: setup
	$(BIN)/python -m benchmarks.reading write build/reading $(FOLDER) --seed $(or $(SEED),$(error give a new SEED))

verdicts: setup
	$(BIN)/python -m benchmarks.reading score build/reading

salience: setup
	$(BIN)/python -m benchmarks.fit $(FOLDER)

docs: $(READY)
	$(BIN)/python scripts/settings_page.py > docs/settings.md

# make dist [CONFIG="one.toml other.toml"] [TORCH=cuda]: see docs/clusters.md
dist: $(READY)
	TORCH=$(TORCH) scripts/pack_environment.sh $(or $(CONFIG),conf/nightly.toml)

# make check-cluster [ARGS="-k s3"]
check-cluster: setup
	$(BIN)/python -m pytest --verbose --capture=no tests/cluster $(ARGS)
	$(if $(ARGS),,$(MAKE) check-tables)

check-dist: setup dist build/sample.parquet
	scripts/check_dist.sh

check-install: setup build/sample.parquet
	scripts/check_install.sh

# make check-spark [SPARK=4.0]
check-spark: setup
	for release in $(or $(SPARK),3.5 newest); do \
	  scripts/with_spark.sh $$release --numprocesses 2 --dist loadfile \
	    tests/spark tests/cli/test_report.py tests/end_to_end || exit; done

# The table formats lag behind Spark's releases.
check-tables: setup
	for release in $(or $(SPARK),3.5 4.1); do scripts/with_spark.sh $$release tests/tables || exit; done

# make check-faults [FAULTS=1000] [SEED=0]
check-faults: setup
	$(BIN)/python -m tests.nights.play --faults $(or $(FAULTS),1000) --seed $(or $(SEED),0)

clean:
	rm -rf build dist
