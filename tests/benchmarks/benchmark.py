#!/usr/bin/env python3
"""Times halogrid on one GPU, through its command line, beside the baselines.

Needs a build with -DHALOGRID_TESTS=ON, 20 GB of GPU memory, and 16 GB of scratch space.
"""

import argparse
import json
import re
import statistics
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

import h5py
import numpy as np

SIDE = 16382
EIGHTH = "--ny 2048 --nx 16382 --sweeps 5000"
LAPLACE = f"jacobi --problem laplace --nx {SIDE}"
EQUAL = dict(center=4.0, west=-1.0, east=-1.0, south=-1.0, north=-1.0, rhs=0.0)


@dataclass
class Case:
    name: str
    # {...} stands for the input file of that name.
    arguments: str
    # An earlier case, or one of the baselines.
    against: str = ""


CASES = [
    Case("axpby 2 GiB", "axpby --size 2GiB", "geam 2GiB"),
    Case("axpby 1 MiB", "axpby --size 1MiB --repetitions 10000", "geam 1MiB"),
    Case("laplace", LAPLACE),
    Case("dense start", "jacobi --input {dense} --periodic y --sweeps 1000", "laplace"),
    Case("rhs field", "jacobi --input {rhs} --sweeps 1000", "laplace"),
    Case("five diagonals", "jacobi --input {diagonals} --sweeps 1000", "plain five diagonals"),
    Case("omega 0.8", f"{LAPLACE} --omega 0.8", "laplace"),
    Case("unequal coefficients", "jacobi --input {unequal} --sweeps 1000", "laplace"),
    Case("periodic in x and y", "jacobi --input {dense} --periodic xy --sweeps 1000", "laplace"),
    Case("16381 x 16411", "jacobi --problem laplace --nx 16381 --ny 16411", "laplace"),
    Case("10120 x 10120", "jacobi --problem laplace --nx 10120"),
    Case("200000 rows of 512", "jacobi --problem laplace --nx 512 --ny 200000", "10120 x 10120"),
    Case("512 rows of 200000", "jacobi --problem laplace --nx 200000 --ny 512", "10120 x 10120"),
    Case("2046 x 2046", "jacobi --problem laplace --nx 2046 --sweeps 10000"),
    Case("510 x 510", "jacobi --problem laplace --nx 510 --sweeps 10000"),
    Case("a check every sweep", f"{LAPLACE} --check-every 1 --sweeps 200"),
    Case("2048 rows", f"jacobi --problem laplace {EIGHTH}"),
    Case("2048 rows over NCCL", f"jacobi --problem laplace {EIGHTH} --loopback-halos", "2048 rows"),
]

# A pair is the range of a dense random array.
INPUTS = {
    "dense": EQUAL | {"x0": (-1, 1)},
    "unequal": EQUAL | {"west": -1.2, "east": -0.8, "x0": (-1, 1)},
    "rhs": EQUAL | {"rhs": (-1, 1)},
    "diagonals": dict.fromkeys(EQUAL, (-1, -0.9)) | {"center": (4, 4.1), "rhs": (-1, 1)},
}


def write_input(path, terms):
    rng = np.random.default_rng(1)
    with h5py.File(path, "w") as file:
        for name, term in terms.items():
            if not isinstance(term, tuple):
                file[name] = term
                continue
            # One block of random rows, repeated, in single precision: that is quick to write.
            block = rng.uniform(*term, (1009, SIDE)).astype(np.float32)
            dataset = file.create_dataset(name, (SIDE, SIDE), np.float32)
            for row in range(0, SIDE, len(block)):
                dataset[row : row + len(block)] = block[: SIDE - row]


def measure(program, case, precision, runs, folder):
    """The median rate of several workloads in one job."""
    words = []
    for word in case.arguments.split():
        name = word.strip("{}")
        if name != word and not (folder / name).exists():
            write_input(folder / name, INPUTS[name])
        words.append(name)
    command = [program, "--device", "gpu", "--precision", precision, "--json", "--summary-only"]
    done = subprocess.run([*command, *words * runs], cwd=folder, stdout=subprocess.PIPE, check=True)
    groups = [group for key, group in json.loads(done.stdout).items() if key.startswith(words[0])]
    return statistics.median(
        g.get("gcells_per_second") or g["gbytes_per_second"][0] for g in groups
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=Path("build"), help="where the programs are")
    parser.add_argument("--only", default="", help="a regular expression for the cases' names")
    parser.add_argument("--runs", type=int, default=3, help="runs of each case")
    options = parser.parse_args()
    program = options.build.resolve() / "halogrid"

    subprocess.run([program, "devices", "--device", "gpu"], check=True)
    rates = json.loads(subprocess.check_output([options.build.resolve() / "gpu_baselines"]))
    print("\nGB/s for axpby, GCell/s for the rest\n")
    print("| Case | f32 | f64 | Against | f32 | f64 |\n|---|--:|--:|---|--:|--:|")
    with tempfile.TemporaryDirectory() as scratch:
        for case in CASES:
            if not re.search(options.only, case.name):
                continue
            own, ratios = [], []
            for precision, known in rates.items():
                rate = known[case.name] = measure(
                    program, case, precision, options.runs, Path(scratch)
                )
                own.append(f"{rate:,.0f}")
                other = known.get(case.against)
                ratios.append(f"{rate / other:.3f} x {other:,.0f}" if other else "")
            print("|", " | ".join([case.name, *own, case.against, *ratios]), "|", flush=True)


if __name__ == "__main__":
    main()
