#!/usr/bin/env bash
# with_spark.sh RELEASE PYTEST-ARGUMENTS: runs tests on a Spark that shadows the one in .venv.
set -euo pipefail
release=$1
shift
environment=build/spark-$release
if [ ! -f "$environment/ready" ]; then
  .venv/bin/python -m venv "$environment"
  requirement=$([ "$release" = newest ] && echo pyspark || echo "pyspark==$release.*")
  "$environment/bin/python" -m pip install --quiet "$requirement"
  packages='import sysconfig; print(sysconfig.get_path("purelib"))'
  echo "import site; site.addsitedir('$(.venv/bin/python -c "$packages")')" \
    > "$("$environment/bin/python" -c "$packages")/rest.pth"
  cp scripts/spark-submit "$environment/bin/"
  if [ -d .venv/java ]; then ln -sfn "$PWD/.venv/java" "$environment/java"; fi
  touch "$environment/ready"
fi
"$environment/bin/python" -c 'import pyspark; print("Spark", pyspark.__version__)'
"$environment/bin/python" -m pytest --quiet "$@"
