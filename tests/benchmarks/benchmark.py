#!/usr/bin/env python3
"""Times halogrid through its command line, beside the baselines, and prints tables.

Needs a build with -DHALOGRID_TESTS=ON, and 24 GB of scratch space. The parts on a GPU need 40 GB of
its memory, `steps_cpu` needs 24 GB of the host's, `cpu` and `solve_cpu` need hypre, and `report`
needs GNU time.
"""

import argparse
import tempfile
from functools import partial
from pathlib import Path

import field_rates
import solve_times
import sweep_rates
import whole_command
from measuring import Bench

PARTS = {
    "gpu": sweep_rates.gpu,
    "cpu": sweep_rates.cpu,
    "solve_gpu": solve_times.gpu,
    "solve_memory": solve_times.memory,
    "solve_cpu": solve_times.cpu,
    "fields": field_rates.fields,
    "sampling": field_rates.sampling,
    "steps_gpu": partial(whole_command.steps, device="gpu"),
    "steps_cpu": partial(whole_command.steps, device="cpu"),
    "report": whole_command.report,
    "start_up": whole_command.start_up,
}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="+", choices=PARTS)
    parser.add_argument("--build", type=Path, default=Path("build"), help="where the programs are")
    parser.add_argument("--only", default="", help="a regular expression for the cases' names")
    parser.add_argument("--runs", type=int, default=3, help="runs of each case")
    parser.add_argument("--cores", type=int, default=2, help="ranks on the CPU")
    parser.add_argument("--scale", type=float, default=0.5, help="of the sides in solve_cpu")
    options = parser.parse_args()
    for part in options.parts:
        with tempfile.TemporaryDirectory() as scratch:
            PARTS[part](Bench(options, Path(scratch)))


if __name__ == "__main__":
    main()
