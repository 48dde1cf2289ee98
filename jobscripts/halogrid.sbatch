#!/usr/bin/env bash
# One rank per GPU on any SLURM cluster. Load the modules that halogrid was built with, then:
#
#   sbatch --nodes=2 --ntasks-per-node=8 --gpus-per-node=8 jobscripts/halogrid.sbatch jacobi --nx 65536
#
# Arguments go to halogrid. HALOGRID names the program, and LAUNCHER replaces srun.
#
#SBATCH --job-name=halogrid
#SBATCH --output=halogrid-%j.log
#SBATCH --nodes=1
#SBATCH --ntasks-per-node=4
#SBATCH --gpus-per-node=4
#SBATCH --cpus-per-task=8
#SBATCH --time=00:30:00
set -euo pipefail

# SLURM runs a copy of this script, so paths start from where it was submitted.
program=${HALOGRID:-build/halogrid}
(($# > 0)) || set -- devices axpby jacobi

if ((${SLURM_GPUS_ON_NODE:-0} > ${SLURM_NTASKS_PER_NODE:-1})); then
  echo "halogrid.sbatch: some GPUs stay idle; use --ntasks-per-node=$SLURM_GPUS_ON_NODE" >&2
fi

# Every rank must see all the node's GPUs: binding one to each task breaks NCCL's peer access.
# Some versions of srun do not inherit the job's cores per task.
read -ra launcher <<<"${LAUNCHER:-srun --mpi=pmix --gpu-bind=none --kill-on-bad-exit=1 --cpus-per-task=${SLURM_CPUS_PER_TASK:-1}}"
exec "${launcher[@]}" "$program" "$@"
