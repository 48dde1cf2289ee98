#!/usr/bin/env bash
# Installs what is missing, builds halogrid, and runs axpby and Jacobi with one rank per GPU, or
# with two ranks on a machine without one. Arguments go to halogrid; RANKS overrides the count.
set -euo pipefail
# shellcheck source=jobscripts/setup.sh
source "$(dirname "$0")/setup.sh"

# shellcheck disable=SC2119 # the arguments are for halogrid
set_up_and_build

gpus=0
if [[ -v CUDA_VISIBLE_DEVICES ]]; then
  gpus=$(awk -F, '{print NF}' <<<"$CUDA_VISIBLE_DEVICES")
elif has nvidia-smi; then
  gpus=$(nvidia-smi --list-gpus | grep -c ^GPU || true)
fi
ranks=${RANKS:-$((gpus > 0 ? gpus : 2))}

# Unbound, CPU ranks divide all the cores between them.
OMPI_MCA_rmaps_base_oversubscribe=1 PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe \
  mpirun -np "$ranks" --bind-to none \
  "$build/halogrid" --config "$root/configs/quickstart.toml" devices "$@"
