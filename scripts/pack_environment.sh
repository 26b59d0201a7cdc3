#!/usr/bin/env bash
# Builds the wheel, and dist/environment.tar.gz for spark-submit --archives.
# The arguments are the configuration files whose models go into the archive, converted.
# TORCH, cpu or cuda, is the device of executors that need torch. Without it the archive has none.
# EXECUTOR_PYTHON is the interpreter's path on the executors; the archive links to it.
set -euo pipefail
environment=build/environment
rm -rf dist "$environment" build/lib
trap 'rm -rf "$environment"' EXIT
.venv/bin/python -m venv --without-pip "$environment"
.venv/bin/python scripts/pack_models.py "$environment" "$@" ${TORCH:+--torch "$TORCH"}
.venv/bin/python -m pip wheel --quiet --no-deps --wheel-dir dist .

# Executors use their cluster's own pyspark, which must match its JVM.
left_out=pyspark
[ -n "${TORCH:-}" ] || left_out+='|torch|transformers|onnx'
install=(.venv/bin/python -m pip --python "$environment/bin/python" install --quiet)
.venv/bin/python -c 'import tomllib; print(*tomllib.load(open("pyproject.toml", "rb"))["project"]["dependencies"], sep="\n")' |
  grep -vE "^($left_out)\b" > "$environment/requirements.txt"
"${install[@]}" --constraint constraints.txt --requirement "$environment/requirements.txt"
"${install[@]}" --no-deps dist/*.whl

if [ -n "${EXECUTOR_PYTHON:-}" ]; then
  for link in "$environment"/bin/python*; do ln -sf "$EXECUTOR_PYTHON" "$link"; done
  echo "home = $(dirname "$EXECUTOR_PYTHON")" > "$environment/pyvenv.cfg"
  echo "include-system-site-packages = false" >> "$environment/pyvenv.cfg"
fi
tar -C "$environment" -cf - . | gzip -1 > dist/environment.part
mv dist/environment.part dist/environment.tar.gz
du -sh "$environment" dist/*
