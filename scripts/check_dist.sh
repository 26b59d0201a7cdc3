#!/usr/bin/env bash
# Runs the job on executors whose only Python environment is the one in the archive.
set -euo pipefail
root=$PWD
cd "$(mktemp -d)"
trap 'rm -rf "$PWD"' EXIT
SPARK_LOCAL_IP=127.0.0.1 PYSPARK_PYTHON=./environment/bin/python "$root/.venv/bin/spark-submit" \
  --master 'local-cluster[2,1,1024]' --archives "$root/dist/environment.tar.gz#environment" \
  "$root/jobs/summarize.py" --input "$root/build/sample.parquet" --output summaries
"$root/.venv/bin/python" "$root/examples/show.py" summaries
