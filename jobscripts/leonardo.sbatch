#!/usr/bin/env bash
# Leonardo's Booster at CINECA. It follows the site's published settings, and has not been run there.
#
#   sbatch --account=PROJECT --nodes=2 jobscripts/leonardo.sbatch jacobi --nx 65536
#
#SBATCH --job-name=halogrid
#SBATCH --output=halogrid-%j.log
#SBATCH --time=00:30:00
#SBATCH --signal=B:USR1@60
#SBATCH --nodes=1
#SBATCH --partition=boost_usr_prod
#SBATCH --ntasks-per-node=4
#SBATCH --gres=gpu:4
#SBATCH --cpus-per-task=8

# SLURM runs a copy of this script, but knows where the original is.
script=$0
[[ $script == *.sbatch ]] || script=$(squeue --noheader --jobs="$SLURM_JOB_ID" --format=%o)
# shellcheck source=jobscripts/job.sh
source "$(dirname "${script%%.sbatch*}")/job.sh"

(($# > 0)) || set -- --config "$root/configs/leonardo.toml"
run_halogrid "$@"
