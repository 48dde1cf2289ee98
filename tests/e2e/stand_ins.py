"""Shell scripts that take the place of commands that need root, a GPU or SLURM."""

import os

SKIP_OPTIONS = 'while [ "${1#--}" != "$1" ]; do shift; done\n'
SRUN = SKIP_OPTIONS + 'exec mpirun -np 2 "$@"'
SBATCH = SKIP_OPTIONS + 'exec "$@"'


def put_on_path(folder, stand_ins):
    """Returns the PATH that finds them. They note each call in the file `calls`."""
    for name, body in stand_ins.items():
        (folder / name).write_text(f'#!/bin/sh\necho "{name} $*" >> "{folder}/calls"\n{body}\n')
        (folder / name).chmod(0o755)
    return f"{folder}:{os.environ['PATH']}"
