#!/usr/bin/env bash
# One rank per GPU on any SLURM cluster. Load the modules that halogrid was built with, then:
#
#   sbatch --nodes=2 --ntasks-per-node=8 --gpus-per-node=8 jobscripts/halogrid.sbatch jacobi --nx 65536
#
#SBATCH --job-name=halogrid
#SBATCH --output=halogrid-%j.log
#SBATCH --time=00:30:00
#SBATCH --signal=B:USR1@60
#SBATCH --nodes=1
#SBATCH --ntasks-per-node=4
#SBATCH --gpus-per-node=4
#SBATCH --cpus-per-task=8

# SLURM runs a copy of this script, but knows where the original is.
script=$0
[[ $script == *.sbatch ]] || script=$(squeue --noheader --jobs="$SLURM_JOB_ID" --format=%o)
# shellcheck source=jobscripts/job.sh
source "$(dirname "${script%%.sbatch*}")/job.sh"

srun+=(--mpi=pmix)
(($# > 0)) || set -- --config "$root/configs/cluster.toml"
run_halogrid "$@"
