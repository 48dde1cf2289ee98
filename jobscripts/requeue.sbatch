#!/usr/bin/env bash
# Like halogrid.sbatch, but requeues itself and resumes until the work is done:
#
#   sbatch --time=04:00:00 jobscripts/requeue.sbatch run.h5 jacobi --nx 65536 --sweeps 1e9
#
# The first argument is the result file, which is resumed if it exists. MOST_REQUEUES is 100.
#
#SBATCH --job-name=halogrid
#SBATCH --output=halogrid-%j.log
#SBATCH --time=00:30:00
#SBATCH --signal=B:USR1@60
#SBATCH --nodes=1
#SBATCH --ntasks-per-node=4
#SBATCH --gpus-per-node=4
#SBATCH --cpus-per-task=8
#SBATCH --requeue
#SBATCH --open-mode=append

# SLURM runs a copy of this script, but knows where the original is.
script=$0
[[ $script == *.sbatch ]] || script=$(squeue --noheader --jobs="$SLURM_JOB_ID" --format=%o)
# shellcheck source=jobscripts/job.sh
source "$(dirname "${script%%.sbatch*}")/job.sh"

srun+=(--mpi=pmix)
if [[ ${1:-} != *.* || $1 == -* ]]; then
  echo "requeue.sbatch: the first argument must be the result file, such as run.h5" >&2
  exit 2
fi
[[ -e $1 ]] && output=--resume || output=--output

run_halogrid "$output" "$@" && code=0 || code=$?
[[ $code == 4 && -z ${cancelled:-} ]] || exit "$code"
# A load that takes longer than an allocation would never end. The job's log tells.
log=/proc/$$/fd/2
if [[ -f $log && $(tail -n 30 "$log") == *'this run gained nothing'* ]]; then
  echo "requeue.sbatch: not requeued; it needs a longer --time" >&2
  exit "$code"
fi
if ((${SLURM_RESTART_COUNT:-0} >= ${MOST_REQUEUES:-100})); then
  echo "requeue.sbatch: not done after ${SLURM_RESTART_COUNT:-0} requeues; submit it again to go on" >&2
  exit "$code"
fi
scontrol requeue "$job"
