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
import hard_problems, harness, numpy, oracle
rng = numpy.random.default_rng(0)
for kind in ["equal-sides", "unequal", "rhs", "diagonals"]:
    for size, shape in [("small", (67, 777)), ("large", (1409, 1203))]:
        harness.save(f"jacobi-{kind}-{size}.h5", oracle.random_system(kind, shape, rng))
harness.save("elements.h5", {"elements": rng.integers(2**62, size=(2002, 4))})
harness.save("solve-wind.h5", hard_problems.upwind((131, 203), 30, False, rng))
for kind in ["pockets", "strong-x", "grains"]:
    material = hard_problems.MATERIALS[kind](rng, (131, 203))
    harness.save(f"solve-{kind}.h5", hard_problems.diagonals(material, hard_problems.FLOW))
PYTHON

workloads=(stencil --nx 1301 --steps 23 axpby --size 80000008 --repetitions 2)
# A narrow grid has a kernel of its own.
workloads+=(stencil --nx 513 --ny 9001 --steps 23 jacobi --problem laplace --nx 513 --ny 9001 --sweeps 23 --precision f32)
workloads+=(solve --problem laplace --nx 203 --ny 131 solve --problem dipole --nx 77 --ny 90)
workloads+=(solve --input "$tests/../configs/seepage.h5" --north dirichlet:water_level --sides neumann:0)
for field in bn254 bls12-381; do
  workloads+=(fieldmul --field "$field" --count 1001 --repetitions 2 fieldmul --field "$field" --count 700001 --repetitions 1)
done
for arity in 2 4 8 11; do
  workloads+=(poseidon --arity "$arity" --hashes "$arity^3" --tree-arity "$arity")
done
workloads+=(poseidon --arity 2 --input elements.h5)
for input in solve-*.h5; do
  workloads+=(solve --input "$input" --tolerance 1e-3)
done
for precision in f32 f64; do
  workloads+=(axpby --size 80008 --repetitions 3 --precision "$precision")
  for input in jacobi-*.h5; do
    workloads+=(jacobi --input "$input" --sweeps 23 --check-every 22 --precision "$precision")
  done
  workloads+=(jacobi --input jacobi-equal-sides-large.h5 --sweeps 20 --omega 0.7 --periodic xy --precision "$precision")
done

for tool in memcheck racecheck initcheck synccheck; do
  echo "$tool"
  compute-sanitizer --error-exitcode 9 --tool "$tool" "$program" --device gpu --summary-only "${workloads[@]}" |
    grep '^====='
done

# Under the sanitizer a GPU is slow, and the verdict says so.
echo "memcheck of check"
status=0
compute-sanitizer --error-exitcode 9 "$program" --device gpu --device-memory 2GiB check --duration 0.1s >check.log || status=$?
grep '^=====' check.log
[[ $status == 0 || $status == 3 ]]

# NCCL's own probing makes CUDA calls fail on purpose, so only accesses are checked under it.
echo "memcheck with two NCCL ranks"
mpirun -np 2 compute-sanitizer --error-exitcode 9 --report-api-errors no \
  "$program" --device gpu --summary-only --share-gpus "${workloads[@]}" | grep '^====='
