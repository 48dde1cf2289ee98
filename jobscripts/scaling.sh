#!/usr/bin/env bash
# Submits one SLURM job for each number of GPUs, and leaves scaling-MODE-GPUS.h5 for each.
#
#   jobscripts/scaling.sh strong|weak GPUS... [-- SBATCH_OPTION...]
#
# Strong scaling keeps a square grid of side SIDE (32766, which takes 16 GiB). Weak scaling keeps
# SIDE^2 (16382^2) cells per GPU, on a square grid that grows. GPUS_PER_NODE (4) and PRECISION (f64)
# may be set too. Then `halogrid report scaling-*.h5` gives the efficiency.
set -euo pipefail

usage() {
  sed -n '2,8s/^# \{0,1\}//p' "$0" >&2
  exit 2
}

refuse() {
  echo "scaling.sh: $1" >&2
  exit 2
}

# Bash and awk would misread forms such as 2^14.
require_count() {
  [[ $2 =~ ^[1-9][0-9]*$ ]] || refuse "$1 must be a positive count in plain digits, not '$2'"
}

mode=${1:-}
[[ $mode == strong || $mode == weak ]] || usage
shift
per_node=${GPUS_PER_NODE:-4}
require_count GPUS_PER_NODE "$per_node"
[[ -z ${SIDE:-} ]] || require_count SIDE "$SIDE"
counts=()
while (($# > 0)) && [[ $1 != -- ]]; do
  require_count "a number of GPUs" "$1"
  (($1 <= per_node || $1 % per_node == 0)) || refuse "$1 GPUs are not whole nodes of $per_node"
  counts+=("$1")
  shift
done
((${#counts[@]} > 0)) || usage
(($# == 0)) || shift

for gpus in "${counts[@]}"; do
  if [[ $mode == strong ]]; then
    side=${SIDE:-32766}
  else
    side=$(awk -v side="${SIDE:-16382}" -v gpus="$gpus" 'BEGIN { printf "%d", side * sqrt(gpus) + 0.5 }')
  fi
  on_node=$((gpus < per_node ? gpus : per_node))
  sbatch --nodes=$((gpus / on_node)) --ntasks-per-node="$on_node" --gpus-per-node="$on_node" "$@" \
    "$(dirname "$0")/halogrid.sbatch" --precision "${PRECISION:-f64}" --summary-only \
    -o "scaling-$mode-$gpus.h5" jacobi --problem laplace --nx "$side" --sweeps 10000
done
