#!/usr/bin/env bash
# Runs every GPU kernel under compute-sanitizer, on sizes with ragged edges. Needs a GPU.
# Usage: tests/sanitize-gpu.sh [PROGRAM]
set -euo pipefail
tests=$(cd "$(dirname "$0")" && pwd)
program=$(realpath "${1:-build/halogrid}")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

# Small grids run in patches, and large ones in pipelines.
PYTHONPATH=$tests/e2e python3 - <<'PYTHON'
import harness, numpy, oracle
rng = numpy.random.default_rng(0)
for kind in ["equal-sides", "unequal", "rhs", "diagonals"]:
    for size, shape in [("small", (67, 777)), ("large", (1409, 1203))]:
        harness.save(f"{kind}-{size}.h5", oracle.random_system(kind, shape, rng))
PYTHON

workloads=(stencil --nx 1301 --steps 23 axpby --size 80000008 --repetitions 2)
for precision in f32 f64; do
  workloads+=(axpby --size 80008 --repetitions 3 --precision "$precision")
  for input in *.h5; do
    workloads+=(jacobi --input "$input" --sweeps 23 --check-every 22 --precision "$precision")
  done
  workloads+=(jacobi --input equal-sides-large.h5 --sweeps 20 --omega 0.7 --periodic xy --precision "$precision")
done

for tool in memcheck racecheck initcheck synccheck; do
  echo "$tool"
  compute-sanitizer --error-exitcode 9 --tool "$tool" "$program" --device gpu --summary-only "${workloads[@]}" |
    grep '^====='
done

# NCCL's own probing makes CUDA calls fail on purpose, so only accesses are checked under it.
echo "memcheck with two NCCL ranks"
mpirun -np 2 compute-sanitizer --error-exitcode 9 --report-api-errors no \
  "$program" --device gpu --summary-only --share-gpus "${workloads[@]}" | grep '^====='
