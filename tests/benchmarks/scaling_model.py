#!/usr/bin/env python3
"""Projects the efficiency of `laplace` in f64 on many GPUs. See docs/performance.md."""

import math

# Measured on one H200: GCell/s with 16382 columns, at 16382 and at 2048 rows.
TALL_RATE, SHORT_RATE = 2647, 2265
DEPTH = 20
PASSES_PER_CHECK = 5
# Assumed: a 200 Gb/s port per GPU, and the latencies of an exchange and of a step of a reduction.
LINK_BYTES_PER_SECOND = 25e9
EXCHANGE_SECONDS = 20e-6
REDUCTION_STEP_SECONDS = 3e-6

# A pass takes as long as (rows + START_ROWS) rows at PEAK_RATE, which fits both measurements.
START_ROWS = (TALL_RATE - SHORT_RATE) / (SHORT_RATE / 2048 - TALL_RATE / 16382)
PEAK_RATE = 1e9 * TALL_RATE * (1 + START_ROWS / 16382)


def pass_seconds(side, gpus):
    row_seconds = side * DEPTH / PEAK_RATE
    if gpus == 1:
        return (side + START_ROWS) * row_seconds
    # Both halos share the link. It works while the interior is swept, but not while the edges are.
    exchange = EXCHANGE_SECONDS + 2 * DEPTH * side * 8 / LINK_BYTES_PER_SECOND
    edges = 8 * DEPTH * row_seconds
    sweeps = (side / gpus + START_ROWS) * row_seconds
    reduction = math.log2(gpus) * REDUCTION_STEP_SECONDS / PASSES_PER_CHECK
    return max(sweeps + edges, edges + exchange) + reduction


def efficiency(side, gpus):
    return pass_seconds(side, 1) / (gpus * pass_seconds(side, gpus))


def main():
    print("| GPUs | Strong, 16382^2 | Strong, 32766^2 | Weak, 16382^2 per GPU |\n|--:|--:|--:|--:|")
    for gpus in (4, 16, 64, 256, 1024):
        sides = (16382, 32766, 16382 * math.sqrt(gpus))
        print(f"| {gpus} |", " | ".join(f"{efficiency(side, gpus):.0%}" for side in sides), "|")


if __name__ == "__main__":
    main()
