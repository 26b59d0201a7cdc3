#!/usr/bin/env bash
# Builds the wheel, and dist/environment.tar.gz for spark-submit --archives.
# EXECUTOR_PYTHON is the interpreter's path on the executors; the archive links to it.
set -euo pipefail
environment=build/environment
rm -rf dist "$environment" build/lib
.venv/bin/python -m pip wheel --quiet --no-deps --wheel-dir dist .
.venv/bin/python -m venv --without-pip "$environment"
.venv/bin/python -m pip --python "$environment/bin/python" install --quiet --constraint constraints.txt dist/*.whl
# Executors use their cluster's own pyspark, which must match its JVM.
.venv/bin/python -m pip --python "$environment/bin/python" uninstall --quiet --yes pyspark
if [ -n "${EXECUTOR_PYTHON:-}" ]; then
  for link in "$environment"/bin/python*; do ln -sf "$EXECUTOR_PYTHON" "$link"; done
  echo "home = $(dirname "$EXECUTOR_PYTHON")" > "$environment/pyvenv.cfg"
  echo "include-system-site-packages = false" >> "$environment/pyvenv.cfg"
fi
tar -C "$environment" -cf - . | gzip -1 > dist/environment.tar.gz
rm -rf "$environment"
ls -lh dist
