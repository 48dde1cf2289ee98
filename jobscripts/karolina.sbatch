#!/usr/bin/env bash
# Karolina at IT4Innovations. It follows the site's published settings, and has not been run there.
#
#   sbatch --account=PROJECT --nodes=2 jobscripts/karolina.sbatch jacobi --nx 65536
#
#SBATCH --job-name=halogrid
#SBATCH --output=halogrid-%j.log
#SBATCH --time=00:30:00
#SBATCH --signal=B:USR1@60
#SBATCH --nodes=1
#SBATCH --partition=qgpu
#SBATCH --ntasks-per-node=8
#SBATCH --gpus-per-node=8
#SBATCH --cpus-per-task=16

# SLURM runs a copy of this script, but knows where the original is.
script=$0
[[ $script == *.sbatch ]] || script=$(squeue --noheader --jobs="$SLURM_JOB_ID" --format=%o)
# shellcheck source=jobscripts/job.sh
source "$(dirname "${script%%.sbatch*}")/job.sh"

if (($# == 0)); then
  set -- --config "$root/configs/karolina.toml"
  # Its map is for whole nodes.
  ((${SLURM_GPUS_ON_NODE:-0} == 8)) || set -- "$@" --gpu-map auto
fi
run_halogrid "$@"
