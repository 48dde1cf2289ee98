#!/usr/bin/env python3
"""Times halogrid through its command line, beside the baselines, and prints tables.

Needs a build with -DHALOGRID_TESTS=ON. `gpu` needs 20 GB of GPU memory, `cpu` needs hypre, and
`gpu` and `command` need 16 GB of scratch space.
"""

import argparse
import json
import os
import re
import shutil
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

import h5py
import numpy as np

SIDE = 16382
LAPLACE = "jacobi --problem laplace"
EIGHTH = f"{LAPLACE} --nx {SIDE} --ny 2048 --sweeps 5000"

# Name, arguments, and the baseline or earlier case to compare with. {...} is one of INPUTS.
GPU_CASES = [
    ("axpby, 2 GiB", "axpby --size 2GiB", "geam 2GiB"),
    ("axpby, 1 MiB", "axpby --size 1MiB --repetitions 10000", "geam 1MiB"),
    ("laplace", f"{LAPLACE} --nx {SIDE}", ""),
    ("dense start", "jacobi --input {dense} --periodic y --sweeps 1000", "laplace"),
    ("rhs field", "jacobi --input {rhs} --sweeps 1000", "laplace"),
    ("five diagonals", "jacobi --input {diagonals} --sweeps 1000", "plain five diagonals"),
    ("omega 0.8", f"{LAPLACE} --nx {SIDE} --omega 0.8", "laplace"),
    ("unequal coefficients", "jacobi --input {unequal} --sweeps 1000", "laplace"),
    ("periodic in x and y", "jacobi --input {dense} --periodic xy --sweeps 1000", "laplace"),
    ("16411 rows of 16381", f"{LAPLACE} --nx 16381 --ny 16411", "laplace"),
    ("10120 x 10120", f"{LAPLACE} --nx 10120", ""),
    ("200000 rows of 512", f"{LAPLACE} --nx 512 --ny 200000", "10120 x 10120"),
    ("512 rows of 200000", f"{LAPLACE} --nx 200000 --ny 512", "10120 x 10120"),
    ("2046 x 2046", f"{LAPLACE} --nx 2046 --sweeps 10000", ""),
    ("510 x 510", f"{LAPLACE} --nx 510 --sweeps 10000", ""),
    ("a check every sweep", f"{LAPLACE} --nx {SIDE} --check-every 1 --sweeps 200", ""),
    ("2048 rows", EIGHTH, ""),
    ("2048 rows over NCCL", f"{EIGHTH} --loopback-halos", "2048 rows"),
]

# A pair is the range of a dense random array.
EQUAL = dict(center=4.0, west=-1.0, east=-1.0, south=-1.0, north=-1.0, rhs=0.0)
INPUTS = {
    "dense": EQUAL | {"x0": (-1, 1)},
    "unequal": EQUAL | {"west": -1.2, "east": -0.8, "x0": (-1, 1)},
    "rhs": EQUAL | {"rhs": (-1, 1)},
    "diagonals": dict.fromkeys(EQUAL, (-1, -0.9)) | {"center": (4, 4.1), "rhs": (-1, 1)},
}


def write_input(path, terms, side=SIDE):
    rng = np.random.default_rng(1)
    with h5py.File(path, "w") as file:
        for name, term in terms.items():
            if not isinstance(term, tuple):
                file[name] = term
                continue
            # One block of random rows, repeated, in single precision: that is quick to write.
            block = rng.uniform(*term, (1009, side)).astype(np.float32)
            dataset = file.create_dataset(name, (side, side), np.float32)
            for row in range(0, side, len(block)):
                dataset[row : row + len(block)] = block[: side - row]


def print_row(*cells):
    print("|", " | ".join(cells), "|", flush=True)


def print_head(*cells):
    print()
    print_row(*cells)
    print("|---" * len(cells) + "|")


def ratio(rate, other):
    return f"{rate / other:.2f} x {other:,.0f}" if other else ""


def seconds_for(work):
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


class Benchmark:
    def __init__(self, options, folder):
        self.options = options
        self.folder = folder
        self.build = options.build.resolve()

    def output(self, program, words=(), launcher=()):
        command = [*launcher, self.build / program, *words]
        return subprocess.check_output(command, cwd=self.folder, text=True)

    def rate(self, options, arguments, launcher=()):
        """The median rate of several workloads in one job."""
        for name in re.findall(r"{(\w+)}", arguments):
            if not (self.folder / name).exists():
                write_input(self.folder / name, INPUTS[name])
        words = [word.strip("{}") for word in arguments.split()]
        job = [*options.split(), "--json", "--summary-only", *words * self.options.runs]
        summary = json.loads(self.output("halogrid", job, launcher))
        groups = [group for key, group in summary.items() if key.startswith(words[0])]
        return statistics.median(
            g.get("gcells_per_second") or g["gbytes_per_second"][0] for g in groups
        )

    def gpu(self):
        print(self.output("halogrid", ["devices", "--device", "gpu"]), end="")
        known = json.loads(self.output("gpu_baselines"))
        print_head("GB/s or GCell/s", "f32", "f64", "Against", "f32", "f64")
        for name, arguments, against in GPU_CASES:
            if not re.search(self.options.only, name):
                continue
            rates = [known["f32"], known["f64"]]
            for precision in ("f32", "f64"):
                known[precision][name] = self.rate(
                    f"--device gpu --precision {precision}", arguments
                )
            own = [f"{r[name]:,.0f}" for r in rates]
            print_row(name, *own, against, *(ratio(r[name], r.get(against)) for r in rates))
        rate = self.rate("--device gpu", "stencil --nx 16384")
        print_row(
            "stencil, in u32",
            f"{rate:,.0f}",
            "",
            "plain stencil",
            ratio(rate, known["u32"]["plain stencil"]),
            "",
        )

    def cpu(self):
        launcher = ["mpirun", "-np", str(self.options.cores)]
        hypre = float(self.output("hypre_jacobi", launcher=launcher))
        rate = self.rate(
            "--device cpu", "jacobi --problem poisson --nx 4096 --sweeps 100", launcher
        )
        print_head("Cores", "halogrid, GCell/s", "hypre, GCell/s", "Ratio")
        print_row(launcher[-1], f"{rate:.2f}", f"{hypre:.2f}", f"{rate / hypre:.1f}")

    def start_up(self):
        """A whole job on a tiny grid, against a program that only starts the libraries."""
        if not (self.build / "bare_start").exists():
            return

        def timed(program, arguments):
            return statistics.median(
                seconds_for(lambda: self.output(program, arguments.split()))
                for _ in range(self.options.runs)
            )

        job = f"--device gpu --summary-only {LAPLACE} --nx 64 --sweeps 1"
        print_head("Seconds to start", "Bare", "halogrid", "Added")
        for name, bare_arguments, options in [
            ("MPI and CUDA", "", ""),
            ("MPI, CUDA and NCCL", "nccl", "--loopback-halos"),
        ]:
            bare, own = timed("bare_start", bare_arguments), timed("halogrid", f"{options} {job}")
            print_row(name, *(f"{seconds:.2f}" for seconds in (bare, own, own - bare)))

    def command(self):
        """Each step is the time that it adds to a command without it."""
        self.start_up()

        def timed(arguments):
            words = ["-o", "out.h5", "--overwrite", *arguments.split()]
            (self.folder / "out.h5").unlink(missing_ok=True)
            return seconds_for(lambda: self.output("halogrid", words))

        def copy(name):
            shutil.copyfile(self.folder / name, self.folder / "copy")
            with (self.folder / "copy").open() as file:
                os.fsync(file.fileno())

        def timed_copy(name):
            os.sync()
            seconds = seconds_for(lambda: copy(name))
            (self.folder / "copy").unlink()
            return seconds

        print_head(
            "Seconds, f64",
            "Start-up",
            "Set-up",
            "Reading",
            "Copying the input",
            "Writing",
            "Copying the output",
        )
        for side in (1024, SIDE):
            write_input(self.folder / "in.h5", INPUTS["diagonals"], side)
            os.sync()
            start_up = min(timed("devices") for _ in range(2))
            set_up = timed(f"jacobi --nx {side} --sweeps 0 --summary-only")
            read = timed("jacobi --input in.h5 --sweeps 0 --summary-only")
            written = timed(f"jacobi --nx {side} --sweeps 0")
            times = [
                start_up,
                set_up - start_up,
                read - set_up,
                timed_copy("in.h5"),
                written - set_up,
                timed_copy("out.h5"),
            ]
            print_row(f"{side} x {side}", *(f"{seconds:.2f}" for seconds in times))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="+", choices=["gpu", "cpu", "command", "start_up"])
    parser.add_argument("--build", type=Path, default=Path("build"), help="where the programs are")
    parser.add_argument("--only", default="", help="a regular expression for the GPU cases' names")
    parser.add_argument("--runs", type=int, default=3, help="runs of each case")
    parser.add_argument("--cores", type=int, default=2, help="ranks for the CPU part")
    options = parser.parse_args()
    for part in options.parts:
        with tempfile.TemporaryDirectory() as scratch:
            getattr(Benchmark(options, Path(scratch)), part)()


if __name__ == "__main__":
    main()
