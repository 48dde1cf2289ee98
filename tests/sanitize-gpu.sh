#!/usr/bin/env bash
# Runs every GPU kernel under compute-sanitizer, on sizes with ragged edges. Needs a GPU.
# Usage: tests/sanitize-gpu.sh [PROGRAM]
set -euo pipefail
tests=$(cd "$(dirname "$0")" && pwd)
program=$(realpath "${1:-build/halogrid}")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

PYTHONPATH=$tests/e2e python3 - <<'PYTHON'
import numpy, oracle, harness
for kind in oracle.KINDS:
    harness.save(f"{kind}.h5", oracle.random_system(kind, (67, 777), numpy.random.default_rng(0)))
PYTHON

workloads=(jacobi --problem laplace --nx 1203 --ny 1301 --sweeps 43)
for precision in f32 f64; do
  workloads+=(axpby --size 80008 --repetitions 2 --precision "$precision")
  for input in *.h5; do
    for variant in "--omega 1" "--omega 0.7 --periodic xy"; do
      read -ra options <<<"$variant"
      workloads+=(jacobi --input "$input" --sweeps 28 --precision "$precision" "${options[@]}")
    done
  done
done

for tool in memcheck racecheck initcheck synccheck; do
  echo "$tool"
  compute-sanitizer --error-exitcode 9 --tool "$tool" "$program" --device gpu "${workloads[@]}" |
    grep '^====='
done

# NCCL's own probing makes CUDA calls fail on purpose, so only accesses are checked under it.
echo "memcheck with two NCCL ranks"
mpirun -np 2 compute-sanitizer --error-exitcode 9 --report-api-errors no \
  "$program" --device gpu --share-gpus "${workloads[@]}" | grep '^====='
