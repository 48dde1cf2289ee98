"""Products in a prime field and Poseidon hashes, and what sampling the sensors costs."""

import json
import os
import re
import statistics

import h5py
import numpy as np
from measuring import print_head, print_row

# The best peer's rate on an H100 and on an H200, measured separately.
CASES = {
    "bn254, 2^15": ("fieldmul --count 2^15 --repetitions 2^15", 2.8, 3.0),
    # A burst, and a load that lasts until the power limit has lowered the clock.
    "bn254, 2^26, 10 repetitions": ("fieldmul --count 2^26 --repetitions 10", 32.3, 43.5),
    "bn254, 2^26, 1000 repetitions": ("fieldmul --count 2^26 --repetitions 1000", None, None),
    "bls12-381, 2^15": ("fieldmul --field bls12-381 --count 2^15 --repetitions 2^15", None, None),
    "bls12-381, 2^26, 1000 repetitions": ("fieldmul --field bls12-381 --count 2^26", None, None),
    "bn254, 1,000,003": ("fieldmul --count 1000003", None, None),
    "arity 11": ("poseidon --hashes 2^20", 25.6, 21.6),
    "arity 8": ("poseidon --hashes 2^20 --arity 8", 37.2, 30.7),
    "arity 4": ("poseidon --hashes 2^20 --arity 4", None, None),
    "arity 2": ("poseidon --hashes 2^20 --arity 2", 111, 108),
    "arity 11, 50,000": ("poseidon --hashes 50000", None, None),
}

# Each takes about a second.
SAMPLED = [
    "axpby --repetitions 500",
    "jacobi --nx 510 --sweeps 1e6",
    "solve --nx 16384",
    "fieldmul --repetitions 500",
    "poseidon --hashes 2^26",
]


def rate_of(group):
    return group.get("gmuls_per_second", group.get("mhashes_per_second"))[0]


def on_the_gpu(bench):
    card = json.loads(bench.output("halogrid", ["devices", "--json"]))["ranks"][0]["gpu_name"]
    print_head(f"Gmul/s or Mhash/s, {card}", "halogrid", "Best peer", "Ratio")
    for name, (job, h100, h200) in CASES.items():
        if not re.search(bench.options.only, name):
            continue
        rate = statistics.median(map(rate_of, bench.groups("--device gpu", job.split())))
        peer = h100 if "H100" in card else h200 if "H200" in card else None
        print_row(name, f"{rate:.2f}", *((f"{peer}", f"{rate / peer:.2f}") if peer else ("", "")))
    axpby = bench.groups("--device gpu", ["axpby"])
    limit = statistics.median(group["gbytes_per_second"][0] for group in axpby) / 96
    print_row("axpby's rate of bytes, as products", f"{limit:.2f}", "", "")


def file_to_file(bench):
    print_head("Poseidon from a file", "On the GPU", "File to file", "Whole command, s")
    words = np.random.default_rng(1).integers(2**62, size=(2**20, 4), dtype=np.uint64)
    for arity, millions in [(11, 1), (11, 16), (8, 16), (2, 16)]:
        with h5py.File(bench.folder / "in.h5", "w") as file:
            elements = file.create_dataset("elements", (arity * millions << 20, 4), np.uint64)
            for first in range(0, len(elements), len(words)):
                elements[first : first + len(words)] = words
        os.sync()
        seconds = bench.command_seconds(f"--device gpu poseidon --arity {arity} --input in.h5")
        with h5py.File(bench.folder / "out.h5") as file:
            group = dict(file["poseidon"].attrs)
        print_row(
            f"arity {arity}, {millions} x 2^20 hashes",
            f"{group['hashes'] / group['seconds'] / 1e6:.1f}",
            f"{group['file_to_file_mhashes_per_second']:.1f}",
            f"{seconds:.2f}",
        )


def fields(bench):
    on_the_gpu(bench)
    file_to_file(bench)


def sampling(bench):
    print_head("Least seconds", "With telemetry", "Without", "Cost")
    for job in SAMPLED:
        sampled, plain = (
            min(group["seconds"] for group in bench.groups(f"--device gpu {flag}", job.split()))
            for flag in ("", "--no-telemetry")
        )
        print_row(job, f"{sampled:.4f}", f"{plain:.4f}", f"{sampled / plain - 1:.2%}")
