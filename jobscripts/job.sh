# shellcheck shell=bash
# The body of the SLURM scripts. HALOGRID names the program, and LAUNCHER replaces srun.
set -euo pipefail

root=$(dirname "${BASH_SOURCE[0]}")/..
# That of this checkout, or of this installation, or else the one on the path.
for program in "$root/build/halogrid" "$root/../../bin/halogrid" halogrid; do
  [[ ! -x $program ]] || break
done
program=${HALOGRID:-$program}
job=${SLURM_ARRAY_JOB_ID:-${SLURM_JOB_ID:-}}${SLURM_ARRAY_TASK_ID:+_$SLURM_ARRAY_TASK_ID}

# Every rank must see all the node's GPUs: binding one to each task breaks NCCL's peer access.
# Some versions of srun do not inherit the job's cores per task.
srun=(srun --gpu-bind=none --kill-on-bad-exit=1 "--cpus-per-task=${SLURM_CPUS_PER_TASK:-1}")

# Usage: run_halogrid ARGUMENT...
# Returns halogrid's exit code. Sets `cancelled` if SLURM has begun to end the job.
run_halogrid() {
  local launcher=("${srun[@]}") pid code
  [[ -z ${LAUNCHER:-} ]] || read -ra launcher <<<"$LAUNCHER"
  if ((${SLURM_GPUS_ON_NODE:-0} > ${SLURM_NTASKS_PER_NODE:-1})); then
    echo "job.sh: some GPUs stay idle; use --ntasks-per-node=$SLURM_GPUS_ON_NODE" >&2
  fi
  # halogrid stops in time for this, but SLURM sets it only from version 23.02 on.
  if [[ -n $job && -z ${SLURM_JOB_END_TIME:-} ]]; then
    SLURM_JOB_END_TIME=$(SLURM_TIME_FORMAT=%s squeue --noheader --jobs="$job" --format=%e) || true
    export SLURM_JOB_END_TIME
  fi

  "${launcher[@]}" "$program" "$@" &
  pid=$!
  # SLURM cannot signal the ranks that mpirun starts, and not every mpirun passes SIGUSR1 on.
  # The ranks on this node tell the others.
  trap 'pkill -USR1 --parent "$pid" --exact "${program##*/}" || kill -USR1 "$pid"' USR1
  # shellcheck disable=SC2034
  trap 'cancelled=yes' TERM
  # A trap ends the wait early.
  while kill -0 "$pid" 2>/dev/null; do wait "$pid" || true; done
  wait "$pid" && code=0 || code=$?
  trap '' USR1
  return "$code"
}
