#!/usr/bin/env bash
# Installs from a wheel and from this repository's git URL, and runs every command outside it.
set -euo pipefail
root=$PWD
cd "$(mktemp -d)"
trap 'rm -rf "$PWD"' EXIT
export CLUSTERSUM_CACHE=$PWD/cache
rm -rf "$root/build/lib"
"$root/.venv/bin/python" -m pip wheel --quiet --no-deps --wheel-dir wheel "$root"
"$root/.venv/bin/python" -m venv environment
sample=$root/build/sample.parquet
for source in wheel/*.whl "git+file://$root"; do
  environment/bin/python -m pip uninstall --quiet --yes clustersum 2>/dev/null
  environment/bin/python -m pip install --quiet --constraint "$root/constraints.txt" "$source"
  clustersum=environment/bin/clustersum
  $clustersum text "$root/examples/metro.txt" --keywords
  $clustersum text "$root/examples/harbour.txt" --preset fast
  for preset in classic-bert classic-albert; do
    $clustersum text "$root/examples/harbour.txt" --preset $preset --model sentence-transformers/all-MiniLM-L6-v2
  done
  $clustersum summarize --input "$sample" --output summaries --mode overwrite
  $clustersum report summaries --html report.html
  $clustersum evaluate --input "$sample"
  $clustersum tune --input "$sample" --input "$sample" --input "$sample" --output profile.json
  $clustersum text "$root/examples/harbour.txt" --profile profile.json
done
echo "Both installs work."
