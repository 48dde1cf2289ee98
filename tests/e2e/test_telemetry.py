import json
import os

import h5py
import numpy as np
import pytest

SERIES = ["time", "power", "temperature", "sm_clock", "memory_clock", "throttle_reasons"]


def test_the_cpu_has_none(cpu):
    assert "telemetry" not in cpu.result("stencil --nx 8")["stencil"]


@pytest.mark.gpu
def test_every_workload_has_it(gpu):
    result = gpu.result(
        "jacobi --nx 99 solve --nx 99 stencil --nx 99 axpby --size 1MiB --repetitions 1",
        "fieldmul --count 99 poseidon --hashes 99",
    )
    for name in ("jacobi", "solve", "stencil", "axpby", "fieldmul", "poseidon"):
        telemetry = result[name]["telemetry"]
        assert telemetry["gpu_name"].tolist() == result["ranks"]["gpu_name"].tolist()
        assert 0 < telemetry["idle_power"][0] < telemetry["power_limit"][0]
        assert 0 < telemetry["start_temperature"][0] <= telemetry["peak_temperature"][0]
        assert telemetry["work_per_joule"][0] > 0
        assert telemetry["status"] == ("too_short" if telemetry["seconds"][0] < 1 else "ok")
        assert {telemetry[series].shape for series in SERIES} == {telemetry["time"].shape}


@pytest.mark.gpu
def test_the_power_adds_up_to_the_energy_counter(gpu):
    group = gpu.result("--summary-only poseidon --duration 10s")["poseidon"]
    telemetry = group["telemetry"]
    (joules,), (time,), (power,) = telemetry["joules"], telemetry["time"], telemetry["power"]
    assert joules == pytest.approx(telemetry["counter_joules"][0], rel=0.05)
    assert joules == pytest.approx(np.sum(np.diff(time) * (power[1:] + power[:-1]) / 2))
    assert telemetry["mean_watts"] == pytest.approx(joules / time[-1])
    assert telemetry["power_limit_share"] == pytest.approx(
        joules / time[-1] / telemetry["power_limit"]
    )
    assert telemetry["work_per_joule"] == pytest.approx(group["hashes_made"] / 1e6 / joules)


@pytest.mark.gpu
def test_a_shared_board_counts_once(gpu):
    done = gpu.run("fieldmul --count 2^20 --duration 1.5s --gpu-map 0,0 --json -o out.h5", ranks=2)
    telemetry = json.loads(done.stdout)["fieldmul"]["telemetry"]
    assert telemetry["total_joules"] in telemetry["joules"]
    assert telemetry["work_per_joule"][0] == telemetry["work_per_joule"][1]


@pytest.mark.gpu
def test_the_summary_gives_the_energy(gpu):
    summary = gpu.run("axpby --size 256MiB --duration 1.5s stencil --nx 8").stdout
    for part in (" J at ", "% of its limit of ", " GB/J", "too short to measure"):
        assert part in summary


@pytest.mark.gpu
def test_a_missing_nvml_fails_no_run(gpu):
    # The loader gives up at a file that is no library.
    (gpu.folder / "libnvidia-ml.so.1").write_text("")
    path = f"{gpu.folder}:{os.environ.get('LD_LIBRARY_PATH', '')}"
    done = gpu.run("stencil --nx 8 -o out.h5", env={"LD_LIBRARY_PATH": path})
    assert "no telemetry on 1 of 1 ranks" in done.stdout
    assert "NVML is missing" in done.stdout
    with h5py.File(gpu.folder / "out.h5") as file:
        assert file["stencil/telemetry"].attrs["status"] == "missing"
        assert np.isnan(file["stencil/telemetry/joules"][0])


@pytest.mark.gpu
def test_it_can_be_turned_off(gpu):
    assert "telemetry" not in gpu.result("stencil --nx 8 --no-telemetry")["stencil"]
