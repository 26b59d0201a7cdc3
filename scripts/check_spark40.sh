#!/usr/bin/env bash
# Runs the Spark tests on the oldest supported Spark, which shadows the one in .venv.
set -euo pipefail
environment=build/spark40
if [ ! -d "$environment" ]; then
  .venv/bin/python -m venv "$environment"
  "$environment/bin/python" -m pip install --quiet 'pyspark==4.0.*'
  packages='import sysconfig; print(sysconfig.get_path("purelib"))'
  echo "import site; site.addsitedir('$(.venv/bin/python -c "$packages")')" \
    > "$("$environment/bin/python" -c "$packages")/rest.pth"
  cp scripts/spark-submit "$environment/bin/"
  if [ -d .venv/java ]; then ln -s "$PWD/.venv/java" "$environment/java"; fi
fi
"$environment/bin/python" -c 'import pyspark; print("Spark", pyspark.__version__)'
"$environment/bin/python" -m pytest --quiet --numprocesses 2 --dist loadfile \
  tests/spark tests/cli/test_report.py tests/end_to_end
