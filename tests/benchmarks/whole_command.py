"""What a job spends on starting, reading and writing."""

import os
import shutil
import statistics

from measuring import print_head, print_row, seconds_for
from sweep_rates import INPUTS, LAPLACE, SIDE, write_input


def start_up(bench):
    """A whole job on a tiny grid, against a program that only starts the libraries."""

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


def seconds_to_copy(path, *, sync):
    copy = path.with_name("copy")

    def make_copy():
        shutil.copyfile(path, copy)
        if sync:
            with copy.open() as file:
                os.fsync(file.fileno())

    os.sync()
    seconds = seconds_for(make_copy)
    copy.unlink()
    return seconds


def job_seconds(bench, device, arguments):
    """To the table of ranks, and from there to the line that names the result.

    The latter leaves out starting and stopping CUDA, which vary by more than small files take.
    """
    job = f"--device {device} devices {arguments} --sweeps 0"
    first, *_, last = bench.seconds_to_each_line(job)
    return first, last - first


def step_seconds(bench, device, side):
    """Reading and writing are the time that they add to a job of `poisson` that saves no field.

    So reading includes allocating and scaling the five diagonals.
    """
    _, read = job_seconds(bench, device, "jacobi --input in.h5 --summary-only")
    started, set_up = job_seconds(bench, device, f"jacobi --nx {side} --summary-only")
    _, written = job_seconds(bench, device, f"jacobi --nx {side}")
    return {
        "Start-up": started,
        "Set-up": set_up,
        "Reading": read - set_up,
        "Copying the input": seconds_to_copy(bench.folder / "in.h5", sync=True),
        "The same, unsynced": seconds_to_copy(bench.folder / "in.h5", sync=False),
        "Writing": written - set_up,
        "Copying the result": seconds_to_copy(bench.folder / "out.h5", sync=True),
    }


def steps(bench, device):
    medians = {}
    for side, runs in [(1024, 10 * bench.options.runs), (SIDE, bench.options.runs)]:
        write_input(bench.folder / "in.h5", INPUTS["diagonals"], side, side)
        os.sync()
        rounds = [step_seconds(bench, device, side) for _ in range(runs)]
        medians[f"{side} x {side}"] = {
            step: statistics.median(seconds[step] for seconds in rounds) for step in rounds[0]
        }

    print_head("Milliseconds, f64", *medians)
    for step in rounds[0]:
        print_row(step, *(f"{1e3 * grid[step]:,.0f}" for grid in medians.values()))
    for step, copy in [("Reading", "Copying the input"), ("Writing", "Copying the result")]:
        shares = (f"{grid[step] / grid[copy]:.0%}" for grid in medians.values())
        print_row(f"{step}, as a share of the synced copy's time", *shares)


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
