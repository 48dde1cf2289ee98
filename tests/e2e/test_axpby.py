import numpy as np
import pytest
from harness import group_name


@pytest.mark.parametrize(("precision", "dtype"), [("f64", np.float64), ("f32", np.float32)])
@pytest.mark.parametrize("ranks", [1, 2, 4])
def test_any_length_agrees_with_numpy(halogrid, precision, dtype, ranks):
    lengths = [1, 2, 3, 5, 127, 4097, 300_007]
    size = np.dtype(dtype).itemsize
    jobs = [f"axpby --size {n * size} --repetitions 5 --save-vectors" for n in lengths]
    result = halogrid.result(f"--precision {precision}", *jobs, ranks=ranks)
    for number, length in enumerate(lengths):
        group = result[group_name("axpby", number)]
        assert group["y"].dtype == dtype
        assert group["y"].shape == (ranks * length,)
        assert len(set(group["alpha"]) | set(group["beta"])) == 10
        y = group["y_start"].astype(np.float64)
        for alpha, beta in zip(group["alpha"], group["beta"], strict=True):
            y = alpha * group["x"].astype(np.float64) + beta * y
        assert np.abs(group["y"] - y).max() <= 10 * np.finfo(dtype).eps
        assert group["status"] == "ok"
        assert group["wrong_values"].tolist() == [0] * ranks


def test_vectors_depend_on_the_seed_and_global_index_alone(halogrid, cpu):
    job = "axpby --repetitions 3 --save-vectors"
    whole = cpu.result(job, "--size 24000 --seed 9")["axpby"]
    split = halogrid.result(job, "--size 8000 --seed 9", job, "--size 8000", ranks=3)
    for name in ("x", "y_start", "y", "alpha", "beta"):
        assert np.array_equal(split["axpby"][name], whole[name])
        assert not np.any(split["axpby_2"][name] == whole[name])
    assert -1 <= whole["x"].min() < -0.99
    assert 0.99 < whole["x"].max() <= 1
    assert abs(np.corrcoef(whole["x"], whole["y_start"])[0, 1]) < 0.1


def test_every_repetition_does_its_work(halogrid):
    group = halogrid.result(
        "axpby --size 800 --alpha 0 --beta -2 --repetitions 101 --save-vectors"
    )["axpby"]
    assert np.array_equal(group["y"], group["y_start"] * -(2.0**101))


def test_an_odd_length_beyond_the_cache(halogrid):
    job = "axpby --size 80000008 --alpha 2 --beta -1 --repetitions 1 --save-vectors"
    group = halogrid.result(job)["axpby"]
    assert np.array_equal(group["y"], 2 * group["x"] - group["y_start"])


@pytest.mark.large
def test_the_rate_counts_three_vectors(halogrid):
    result = halogrid.result("axpby --size 4KiB --repetitions 7 axpby --size 1GiB --repetitions 1")
    small, large = result["axpby"], result["axpby_2"]
    assert small["gbytes_per_second"] == pytest.approx([3 * 4096 * 7 / small["seconds"] / 1e9])
    assert small["cached"]
    assert not large["cached"]
    assert "x" not in small


def test_overflow_is_a_bad_verdict(halogrid):
    group = halogrid.result("axpby --size 64 --beta 1e30 --repetitions 20", code=3)["axpby"]
    assert group["status"] == "diverged"


@pytest.mark.gpu
def test_the_summary_shows_the_peak(gpu):
    assert "% of the memory's peak of" in gpu.run("axpby --size 256MiB").stdout
