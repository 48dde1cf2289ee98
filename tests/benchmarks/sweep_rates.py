"""The rates of `jacobi`, `axpby` and `stencil`."""

import json
import re
import statistics

import h5py
import numpy as np
from measuring import print_head, print_row

SIDE = 16382
LAPLACE = "jacobi --problem laplace"
EIGHTH = f"--nx {SIDE} --ny 2048 --sweeps 5000"


def field_cases(kind):
    """Awkward grids of about 1e8 cells, for one of INPUTS."""
    square = f"{kind}, 10120 x 10120"
    job = "jacobi --sweeps 1000 --input"
    return [
        (square, f"{job} {{{kind}-10120}}", ""),
        (f"{kind}, omega 0.8", f"{job} {{{kind}-10120}} --omega 0.8", square),
        (f"{kind}, periodic", f"{job} {{{kind}-10120}} --periodic xy", square),
        *(
            (f"{kind}, {ny} rows of {nx}", f"{job} {{{kind}-{ny}x{nx}}}", square)
            for ny, nx in [(10139, 10103), (200000, 512), (512, 200000)]
        ),
    ]


def shape_cases(square, shapes):
    """Small grids with about as many cells as the case `square`."""
    return [
        (f"{ny} rows of {nx}", f"{LAPLACE} --nx {nx} --ny {ny} --sweeps 10000", square)
        for ny, nx in shapes
    ]


# Name, arguments, and the baseline or earlier case to compare with. {...} is one of INPUTS,
# perhaps with its side, or its rows and columns.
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
    ("2046, omega 0.8", f"{LAPLACE} --nx 2046 --sweeps 10000 --omega 0.8", "2046 x 2046"),
    ("2046, unequal", "jacobi --input {unequal-2046} --sweeps 10000", "2046 x 2046"),
    ("2046, periodic", "jacobi --input {dense-2046} --periodic xy --sweeps 10000", "2046 x 2046"),
    *shape_cases("2046 x 2046", [(2039, 2053), (2203, 2203), (8191, 512), (512, 8191)]),
    ("510 x 510", f"{LAPLACE} --nx 510 --sweeps 10000", ""),
    ("510, omega 0.8", f"{LAPLACE} --nx 510 --sweeps 10000 --omega 0.8", "510 x 510"),
    ("510, unequal", "jacobi --input {unequal-510} --sweeps 10000", "510 x 510"),
    ("510, periodic", "jacobi --input {dense-510} --periodic xy --sweeps 10000", "510 x 510"),
    *shape_cases("510 x 510", [(509, 521), (2039, 128), (128, 2039)]),
    ("a check every sweep", f"{LAPLACE} --nx {SIDE} --check-every 1 --sweeps 200", ""),
    ("2048 rows, no exchange", f"jacobi --problem poisson {EIGHTH}", ""),
    ("2048 rows", f"{LAPLACE} {EIGHTH}", "2048 rows, no exchange"),
    ("2048 rows over NCCL", f"{LAPLACE} {EIGHTH} --loopback-halos", "2048 rows, no exchange"),
    *field_cases("rhs"),
    *field_cases("diagonals"),
]

# A pair is the range of a dense random array.
EQUAL = dict(center=4.0, west=-1.0, east=-1.0, south=-1.0, north=-1.0, rhs=0.0)
INPUTS = {
    "dense": EQUAL | {"x0": (-1, 1)},
    "unequal": EQUAL | {"west": -1.2, "east": -0.8, "x0": (-1, 1)},
    "rhs": EQUAL | {"rhs": (-1, 1)},
    "diagonals": dict.fromkeys(EQUAL, (-1, -0.9)) | {"center": (4, 4.1), "rhs": (-1, 1)},
}


def write_input(path, terms, ny, nx):
    rng = np.random.default_rng(1)
    with h5py.File(path, "w") as file:
        for name, term in terms.items():
            if not isinstance(term, tuple):
                file[name] = term
                continue
            # One block of random rows, repeated, in single precision: that is quick to write.
            block = rng.uniform(*term, (min(ny, 1009), nx)).astype(np.float32)
            dataset = file.create_dataset(name, (ny, nx), np.float32)
            for row in range(0, ny, len(block)):
                dataset[row : row + len(block)] = block[: ny - row]


def ratio(rate, other):
    return f"{rate / other:.2f} x {other:,.0f}" if other else ""


def median_rate(bench, options, arguments, launcher=()):
    for name in re.findall(r"{(.+?)}", arguments):
        if not (bench.folder / name).exists():
            kind, _, shape = name.partition("-")
            sides = [int(side or SIDE) for side in shape.split("x")]
            write_input(bench.folder / name, INPUTS[kind], sides[0], sides[-1])
    groups = bench.groups(options, [word.strip("{}") for word in arguments.split()], launcher)
    return statistics.median(
        g.get("gcells_per_second") or g["gbytes_per_second"][0] for g in groups
    )


def gpu(bench):
    print(bench.output("halogrid", ["devices", "--device", "gpu"]), end="")
    known = json.loads(bench.output("gpu_baselines"))
    print_head("GB/s or GCell/s", "f32", "f64", "Against", "f32", "f64")
    for name, arguments, against in GPU_CASES:
        if not re.search(bench.options.only, name):
            continue
        rates = [known["f32"], known["f64"]]
        for precision in ("f32", "f64"):
            known[precision][name] = median_rate(
                bench, f"--device gpu --precision {precision}", arguments
            )
        own = [f"{r[name]:,.0f}" for r in rates]
        print_row(name, *own, against, *(ratio(r[name], r.get(against)) for r in rates))
    rate = median_rate(bench, "--device gpu", "stencil --nx 16384")
    print_row(
        "stencil, in u32",
        f"{rate:,.0f}",
        "",
        "plain stencil",
        ratio(rate, known["u32"]["plain stencil"]),
        "",
    )


def cpu(bench):
    launcher = bench.cpu_launcher
    hypre = float(bench.output("hypre_jacobi", launcher=launcher))
    rate = median_rate(
        bench, "--device cpu", "jacobi --problem poisson --nx 4096 --sweeps 100", launcher
    )
    print_head("Cores", "halogrid, GCell/s", "hypre, GCell/s", "Ratio")
    print_row(launcher[-1], f"{rate:.2f}", f"{hypre:.2f}", f"{rate / hypre:.1f}")
