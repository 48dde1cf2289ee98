import os

import field_oracle as oracle
import h5py
import numpy as np
import poseidon_answers as known
import pytest
from field_oracle import P, to_numbers, to_words
from harness import group_name, save

ARITIES = [2, 4, 8, 11]


def root_of(group):
    (root,) = to_numbers(group["root"])
    assert int(group["root_hex"], 16) == root
    return root


def write_zeros(path, hashes):
    """A sparse file, which takes no room."""
    creation = h5py.h5p.create(h5py.h5p.DATASET_CREATE)
    creation.set_alloc_time(h5py.h5d.ALLOC_TIME_EARLY)
    creation.set_fill_time(h5py.h5d.FILL_TIME_NEVER)
    with h5py.File(path, "w") as file:
        space = h5py.h5s.create_simple((11 * hashes, 4))
        h5py.h5d.create(file.id, b"elements", h5py.h5t.STD_U64LE, space, creation)


@pytest.mark.parametrize("arity", ARITIES)
def test_known_digests(halogrid, arity):
    elements = [*range(arity), *[0] * arity, *[P - 1] * arity]
    expected = [known.COUNTING[arity], known.ZEROS[arity], known.LARGEST[arity]]
    assert oracle.digests(elements, arity) == expected
    save(halogrid.folder / "in.h5", {"elements": to_words(elements)})
    group = halogrid.result(f"poseidon --arity {arity} --input in.h5")["poseidon"]
    assert to_numbers(group["digests"]) == expected


def test_known_binary_hashes(halogrid):
    save(halogrid.folder / "in.h5", {"elements": to_words([1, 0, 0, 1])})
    result = halogrid.result(
        "poseidon --arity 2 --input in.h5 --tree-arity 2 poseidon --arity 2 --hashes 1024"
    )
    assert to_numbers(result["poseidon"]["digests"])[0] == known.ONE_ZERO
    assert root_of(result["poseidon"]) == known.TREE_1001
    digests = to_numbers(result["poseidon_2"]["digests"])
    assert {position: digests[position] for position in known.PAIRS} == known.PAIRS


@pytest.mark.parametrize("offset", [0, 1])
def test_known_columns(halogrid, offset):
    last = 2**24 - 1
    result = halogrid.result(
        f"poseidon --hashes 1024 --offset {offset}",
        f"poseidon --hashes 1 --offset {11 * last + offset}",
    )
    digests = to_numbers(result["poseidon"]["digests"])
    for position in (0, 1, 1023):
        assert digests[position] == known.COLUMNS[offset, position]
    assert sum(digests) % P == known.SUMS[offset, 1024]
    assert to_numbers(result["poseidon_2"]["digests"]) == [known.COLUMNS[offset, last]]


def test_known_column_trees(halogrid):
    write_zeros(halogrid.folder / "zeros.h5", 8**3)
    heights = [1, 3, 4, 5]
    jobs = [f"poseidon --hashes 8^{height} --tree-arity 8" for height in heights]
    result = halogrid.result("--summary-only", *jobs, "poseidon --input zeros.h5 --tree-arity 8")
    roots = [root_of(result[group_name("poseidon", i)]) for i in range(len(jobs) + 1)]
    assert roots == [*(known.COLUMN_TREES[height] for height in heights), known.ZERO_TREES[3]]
    assert "digests" not in result["poseidon"]


@pytest.mark.gpu
@pytest.mark.parametrize("ranks", [1, 3])
def test_large_known_trees(gpu, ranks):
    result = gpu.result(
        "--summary-only poseidon --hashes 8^6 --tree-arity 8",
        *(f"poseidon --arity 2 --hashes 2^{h - 1} --tree-arity 2" for h in known.BINARY_TREES),
        ranks=ranks,
    )
    roots = [root_of(result[group_name("poseidon", i)]) for i in range(3)]
    assert roots == [known.COLUMN_TREES[6], *known.BINARY_TREES.values()]


@pytest.mark.gpu
@pytest.mark.parametrize(("offset", "ranks"), [(0, 1), (1, 2)])
def test_a_whole_partition_of_columns(gpu, offset, ranks):
    digests = gpu.result(f"poseidon --hashes 2^24 --offset {offset}", ranks=ranks)["poseidon"][
        "digests"
    ]
    for (wanted, position), digest in known.COLUMNS.items():
        assert wanted != offset or to_numbers(digests[[position]]) == [digest]
    for (wanted, count), total in known.SUMS.items():
        assert wanted != offset or sum(to_numbers(digests[:count])) % P == total


@pytest.mark.gpu
@pytest.mark.skipif("HALOGRID_HUGE" not in os.environ, reason="HALOGRID_HUGE is not set")
@pytest.mark.parametrize("height", [9, 10])
def test_files_larger_than_any_memory(gpu, height):
    write_zeros(gpu.folder / "zeros.h5", 8**height)
    group = gpu.result("--summary-only poseidon --input zeros.h5 --tree-arity 8")["poseidon"]
    assert root_of(group) == known.ZERO_TREES[height]
    assert group["device_bytes"][0] < 2**30


@pytest.mark.parametrize("arity", ARITIES)
def test_edge_and_random_values_agree_with_python(halogrid, arity):
    rng = np.random.default_rng(arity)
    edges = oracle.edge_values(P)
    # These reach the first round's powers as they are.
    first_constants = oracle.parameters(arity)[0][0][1:]
    elements = [(edge - constant) % P for edge in edges for constant in first_constants]
    elements += [*edges * arity, *oracle.awkward_values(P, 20 * arity, rng)]
    elements += oracle.random_values(P, 20 * arity, rng)
    save(halogrid.folder / "in.h5", {"elements": to_words(elements)})
    group = halogrid.result(f"poseidon --arity {arity} --input in.h5", ranks=3)["poseidon"]
    assert to_numbers(group["digests"]) == oracle.digests(elements, arity)


@pytest.mark.parametrize("ranks", [1, 2, 5])
def test_trees_of_every_arity_agree_with_python(halogrid, ranks):
    """Some have fewer leaves than there are ranks."""
    trees = [(2, 1), (2, 2), (2, 1024), (4, 4), (4, 256), (8, 64), (11, 11), (11, 121)]
    offset = 2**63 - 1
    jobs = [f"poseidon --arity 2 --offset {offset} --hashes {n} --tree-arity {a}" for a, n in trees]
    result = halogrid.result(*jobs, ranks=ranks)
    leaves = oracle.digests(range(offset, offset + 2048), 2)
    for number, (arity, count) in enumerate(trees):
        group = result[group_name("poseidon", number)]
        assert to_numbers(group["digests"]) == leaves[:count]
        assert root_of(group) == oracle.root(leaves[:count], arity)


@pytest.mark.parametrize("ranks", [1, 3])
@pytest.mark.large
def test_a_file_streams_through_a_small_memory(halogrid, cpu, ranks):
    words = np.random.default_rng(1).integers(2**62, size=(4 * 4**8, 4), dtype=np.uint64)
    save(cpu.folder / "in.h5", {"elements": words})
    job = "poseidon --arity 4 --input in.h5 --tree-arity 4"
    group = halogrid.result(job, "--device-memory 2MiB", ranks=ranks)["poseidon"]
    assert max(group["device_bytes"]) <= 2**21 < words.nbytes / ranks
    some = np.arange(0, 4**8, 1021)
    elements = to_numbers(words.reshape(-1, 4, 4)[some].reshape(-1, 4))
    assert to_numbers(group["digests"][some]) == oracle.digests(elements, 4)
    plain = cpu.result(job)["poseidon"]
    assert np.array_equal(group["digests"], plain["digests"])
    assert root_of(group) == root_of(plain)


def test_a_rank_without_hashes_says_so(cpu):
    assert "CPU: no work" in cpu.run("poseidon --hashes 1", ranks=2).stdout


def test_rates(halogrid):
    group = halogrid.result("poseidon --hashes 700")["poseidon"]
    assert group["mhashes_per_second"] == pytest.approx([700 / group["seconds"] / 1e6])
    assert 0 < group["file_to_file_mhashes_per_second"] < group["mhashes_per_second"][0]


def test_the_default_count_makes_a_whole_tree(halogrid):
    group = halogrid.result("poseidon --arity 2 --tree-arity 11")["poseidon"]
    assert len(group["digests"]) in (11**3, 11**6)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--arity 3", "--arity: '3' is not one of 2, 4, 8, 11"),
        ("--tree-arity 16", "--tree-arity"),
        ("--hashes 0", "--hashes"),
        ("--hashes 2^41", "the limit is"),
        ("--hashes 2^40", "the output needs"),
        ("--hashes 100 --tree-arity 8", "no power of --tree-arity 8; the nearest are 64 and 512"),
        ("--input in.h5", "'elements' has 12 elements, which is no multiple of --arity 11"),
        ("--input in.h5 --arity 4 --tree-arity 2", "12 elements, so the tree has 3 leaves"),
        ("--input in.h5 --offset 1", "cannot go with"),
    ],
)
def test_bad_options(cpu, options, cause):
    save(cpu.folder / "in.h5", {"elements": to_words(range(12))})
    assert cause in cpu.refusal("poseidon", options)
