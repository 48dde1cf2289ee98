"""Edits a real result so that it describes a cluster of GPUs, with figures that a test knows."""

import h5py
import numpy as np

PEAK, RATE, SLOW_RATE, LIMIT = 3000.0, 2700.0, 1500.0, 700.0


def put(group, name, values, **attributes):
    attributes = (dict(group.pop(name).attrs) if name in group else {}) | attributes
    attributes.pop("checksum", None)
    group.create_dataset(name, data=values).attrs.update(attributes)


def describe_ranks(file, ranks):
    table = np.repeat(file["ranks"][:1], ranks)
    table["rank"] = np.arange(ranks)
    table["host"] = [f"node{rank // 8:03}" for rank in range(ranks)]
    table["gpu_index"] = table["rank"] % 8
    table["gpu_name"] = "Described GPU"
    table["gpu_uuid"] = [f"GPU-{rank}" for rank in range(ranks)]
    table["peak_gbytes_per_second"] = PEAK
    put(file, "ranks", table)


def describe_telemetry(group, ranks):
    telemetry = group.require_group("telemetry")
    telemetry.attrs.update(status="ok", problem="", total_joules=5000.0 * ranks)
    time = np.tile(np.linspace(0, 10, 101), (ranks, 1))
    spread = np.random.default_rng(0).uniform(0.9, 1, (ranks, 1))
    put(telemetry, "time", time, units="s")
    put(telemetry, "power", 600 * spread - 450 * np.exp(-2 * time), units="W")
    put(telemetry, "temperature", 70 * spread - 30 * np.exp(-time / 4), units="degrees Celsius")
    for name, value in [("mean_watts", 560 * spread[:, 0]), ("power_limit", np.full(ranks, LIMIT))]:
        put(telemetry, name, value, units="W", per_rank=True)


def describe_cluster(path, ranks, slow_rank=None):
    """The result must be that of `axpby` on one rank."""
    with h5py.File(path, "r+") as file:
        describe_ranks(file, ranks)
        axpby = file["axpby"]
        for name in [name for name in axpby if "per_rank" in axpby[name].attrs]:
            put(axpby, name, np.repeat(axpby[name][:], ranks))
        rates = np.where(np.arange(ranks) == slow_rank, SLOW_RATE, RATE)
        put(axpby, "gbytes_per_second", rates)
        describe_telemetry(axpby, ranks)


def describe_timing(path, ranks, gcells_per_second):
    """The result must be that of `jacobi`."""
    with h5py.File(path, "r+") as file:
        describe_ranks(file, ranks)
        file["jacobi"].attrs["gcells_per_second"] = float(gcells_per_second)
