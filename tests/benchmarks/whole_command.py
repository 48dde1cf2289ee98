"""What a job spends on starting, reading and writing."""

import os
import shutil
import statistics

from measuring import print_head, print_row, seconds_for
from sweep_rates import INPUTS, LAPLACE, SIDE, write_input


def start_up(bench):
    """A whole job on a tiny grid, against a program that only starts the libraries."""
    if not (bench.build / "bare_start").exists():
        return

    def timed(program, arguments):
        return statistics.median(
            seconds_for(lambda: bench.output(program, arguments.split()))
            for _ in range(bench.options.runs)
        )

    job = f"--device gpu --summary-only {LAPLACE} --nx 64 --sweeps 1"
    print_head("Seconds to start", "Bare", "halogrid", "Added")
    for name, bare_arguments, options in [
        ("MPI and CUDA", "", ""),
        ("MPI, CUDA and NCCL", "nccl", "--loopback-halos"),
    ]:
        bare, own = timed("bare_start", bare_arguments), timed("halogrid", f"{options} {job}")
        print_row(name, *(f"{seconds:.2f}" for seconds in (bare, own, own - bare)))


def command(bench):
    """Each step is the time that it adds to a command without it."""
    start_up(bench)

    timed = bench.command_seconds

    def copy(name):
        shutil.copyfile(bench.folder / name, bench.folder / "copy")
        with (bench.folder / "copy").open() as file:
            os.fsync(file.fileno())

    def timed_copy(name):
        os.sync()
        seconds = seconds_for(lambda: copy(name))
        (bench.folder / "copy").unlink()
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
        write_input(bench.folder / "in.h5", INPUTS["diagonals"], side)
        os.sync()
        started = min(timed("devices") for _ in range(2))
        set_up = timed(f"jacobi --nx {side} --sweeps 0 --summary-only")
        read = timed("jacobi --input in.h5 --sweeps 0 --summary-only")
        written = timed(f"jacobi --nx {side} --sweeps 0")
        times = [
            started,
            set_up - started,
            read - set_up,
            timed_copy("in.h5"),
            written - set_up,
            timed_copy("out.h5"),
        ]
        print_row(f"{side} x {side}", *(f"{seconds:.2f}" for seconds in times))


def report(bench):
    """The page of a large result that is in the page cache."""
    print_head("Side, f64", "Seconds", "Peak memory, MiB", "Page, MiB")
    for side in (1024, 16384):
        bench.command_seconds(f"jacobi --problem laplace --nx {side} --sweeps 20")
        words = ["report", "out.h5", "--html", "out.html"]
        seconds = seconds_for(lambda words=words: bench.output("halogrid", words))
        bench.output("halogrid", words, ["/usr/bin/time", "--format=%M", "--output=peak"])
        peak = int((bench.folder / "peak").read_text()) / 2**10
        page = (bench.folder / "out.html").stat().st_size / 2**20
        print_row(str(side), f"{seconds:.2f}", f"{peak:.0f}", f"{page:.2f}")
