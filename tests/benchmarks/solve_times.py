"""The time that `solve` takes to set up and converge, beside that of hypre's PCG with PFMG."""

import json
import re
import statistics

from measuring import print_head, print_row
from solve_problems import HUNGRY_PROBLEMS, PROBLEMS, ROUGH_PROBLEMS, SIDE, write

# In ms. Debian's hypre has no CUDA, so these are recorded; docs/performance.md gives their method.
HYPRE_ON_GPUS = {
    "poisson": {"H100": 85, "H200": 71},
    "odd": {"H100": 75, "H200": 63},
    "smooth": {"H100": 69, "H200": 64},
    "islands": {"H100": 119, "H200": 105},
    "maze": {"H100": 1592, "H200": 1438},
    "spe10-layer36": {"H100": 107, "H200": 101},
    "spe10-layer85": {"H100": 95, "H200": 82},
    "spe10-model1": {"H100": 177, "H200": 175},
}


def written(bench, problems, scale=1.0):
    """Yields the name of each wanted problem while it is in in.h5."""
    for name, make in problems.items():
        if re.search(bench.options.only, name):
            write(bench.folder / "in.h5", make(scale))
            yield name


def solve(bench, device, arguments, launcher=()):
    """The median time in ms, and the iterations."""
    groups = bench.groups(f"--device {device}", ["solve", *arguments.split()], launcher)
    return 1e3 * statistics.median(g["seconds"] for g in groups), groups[0]["iterations"]


def print_mean(ratios):
    if ratios:
        print(f"\nGeometric mean of the ratios: {statistics.geometric_mean(ratios):.2f}")


def gpu(bench):
    devices = bench.output("halogrid", ["devices", "--device", "gpu"])
    print(devices, end="")
    print_head("Problem", "ms", "Iterations", "Whole command, s", "hypre, ms", "Ratio")
    ratios = []

    def print_case(name, arguments):
        time, iterations = solve(bench, "gpu", arguments)
        whole = bench.command_seconds(f"--device gpu solve {arguments}")
        against = ["", ""]
        for card, hypre in HYPRE_ON_GPUS.get(name, {}).items():
            if card in devices:
                ratios.append(hypre / time)
                against = [str(hypre), f"{ratios[-1]:.2f}"]
        print_row(name, f"{time:,.1f}", str(iterations), f"{whole:.2f}", *against)

    for name in written(bench, PROBLEMS | ROUGH_PROBLEMS):
        print_case(name, "--input in.h5")
    for side in (512, 16384):
        if re.search(bench.options.only, name := f"poisson, {side} x {side}"):
            print_case(name, f"--problem poisson --nx {side}")
    print_mean(ratios)


def memory(bench):
    """On default settings, and with all of a GPU's memory."""
    print_head("Problem", "Bytes per unknown", "Spilled", "ms", "Unlimited: bytes", "Spilled", "ms")
    for name in written(bench, HUNGRY_PROBLEMS):
        cells = []
        for limit in ("", "--device-memory 1TiB"):
            groups = bench.groups(f"--device gpu {limit}", ["solve", "--input", "in.h5"])
            for amount in ("device_bytes", "spilled_bytes"):
                cells.append(f"{groups[0][amount][0] / SIDE**2:.0f}")
            cells.append(f"{1e3 * statistics.median(group['seconds'] for group in groups):,.0f}")
        print_row(name, *cells)


def cpu(bench):
    print_head("Problem", "ms", "Iterations", "hypre, ms", "Its iterations", "Ratio")
    ratios = []
    for name in written(bench, PROBLEMS, bench.options.scale):
        time, iterations = solve(bench, "cpu", "--input in.h5", bench.cpu_launcher)
        hypre = json.loads(bench.output("hypre_pcg", ["in.h5"], bench.cpu_launcher))
        against = ["does not converge", "", ""]
        if hypre:
            ratios.append(1e3 * hypre["seconds"] / time)
            against = [
                f"{1e3 * hypre['seconds']:,.0f}",
                str(hypre["iterations"]),
                f"{ratios[-1]:.2f}",
            ]
        print_row(name, f"{time:,.0f}", str(iterations), *against)
    print_mean(ratios)
