"""Lists of field elements as people save them."""

import field_oracle as oracle
import h5py
import numpy as np
import pytest
from field_oracle import PRIMES, P, to_numbers, to_words
from harness import save

NUMBERS = oracle.random_values(P, 22, np.random.default_rng(1))
WORDS = to_words(NUMBERS)


@pytest.mark.parametrize(
    ("name", "values", "storage"),
    [
        ("elements", WORDS.astype(">u8"), {}),
        ("elements", WORDS.view("<i8"), {}),
        ("elements", WORDS.view("<i8").astype(">i8"), {}),
        ("elements", WORDS, {"chunks": (5, 1), "compression": "gzip", "shuffle": True}),
        ("Elements", WORDS, {}),
    ],
)
def test_any_storage_gives_the_same_digests(cpu, name, values, storage):
    with h5py.File(cpu.folder / "in.h5", "w") as file:
        file.create_dataset(name, data=values, **storage)
    group = cpu.result("poseidon --input in.h5", ranks=2)["poseidon"]
    assert to_numbers(group["digests"]) == oracle.digests(NUMBERS, 11)


@pytest.mark.parametrize(
    ("arrays", "cause"),
    [
        ({"element": WORDS}, "in.h5 has no dataset 'elements'"),
        ({"elements": WORDS.ravel()}, "'elements' has shape (88); it must be (n, 4)"),
        ({"elements": WORDS.T}, "transposed"),
        ({"elements": WORDS.reshape(2, 11, 4)}, "shape (2, 11, 4)"),
        ({"elements": 7}, "shape ()"),
        ({"elements": WORDS[:0]}, "'elements' is empty"),
        ({"elements": WORDS.astype(float)}, "must hold 64-bit integers"),
        ({"elements": [hex(number) for number in NUMBERS]}, "must hold 64-bit integers"),
        ({"elements": WORDS.astype(np.uint32)}, "must hold 64-bit integers"),
    ],
)
def test_a_wrong_dataset_is_named(cpu, arrays, cause):
    save(cpu.folder / "in.h5", arrays)
    assert cause in cpu.refusal("poseidon --input in.h5")


@pytest.mark.parametrize("value", [P, P + 1, 2**256 - 1])
@pytest.mark.parametrize("ranks", [None, 3])
def test_the_first_element_past_the_prime_is_named(cpu, value, ranks):
    words = np.zeros((110_000, 4), np.uint64)
    words[[70_001, 70_002, 109_999]] = to_words([value])
    save(cpu.folder / "in.h5", {"elements": words})
    message = cpu.refusal("stencil --nx 8 poseidon --input in.h5", ranks=ranks)
    assert f"in.h5: 'elements' has {value:#066x} in row 70001" in message


def test_a_refusal_does_not_wait_for_the_rest_of_a_huge_file(cpu):
    with h5py.File(cpu.folder / "in.h5", "w") as file:
        elements = file.create_dataset("elements", (11 * 2**36, 4), np.uint64, chunks=(4096, 4))
        elements[5] = to_words([P])[0]
    assert "in row 5" in cpu.refusal("--summary-only poseidon --input in.h5", ranks=2)


def test_columns_in_large_chunks_of_their_own(cpu):
    shape = (3_000_000, 4)
    with h5py.File(cpu.folder / "in.h5", "w") as file:
        for name in "ab":
            ones = np.ones(shape, np.uint64)
            file.create_dataset(name, data=ones, chunks=(shape[0], 1), compression="gzip")
    product = cpu.result("fieldmul --input in.h5")["fieldmul"]["product"]
    assert np.all(product == to_words([to_numbers(ones[:1])[0] ** 2 % PRIMES["bn254"]]))


@pytest.mark.parametrize("field", PRIMES)
@pytest.mark.parametrize("name", ["a", "b"])
def test_a_factor_past_the_prime_is_named(cpu, field, name):
    arrays = dict.fromkeys("ab", to_words([0, 1, 2])) | {name: to_words([0, 1, PRIMES[field]])}
    save(cpu.folder / "in.h5", arrays)
    message = cpu.refusal(f"fieldmul --field {field} --input in.h5", ranks=2)
    assert (
        f"'{name}' has {PRIMES[field]:#066x} in row 2, which is not below the prime of {field}"
        in message
    )


@pytest.mark.parametrize("command", ["poseidon", "fieldmul --field bls12-381"])
def test_the_input_is_never_replaced(cpu, command):
    save(cpu.folder / "in.h5", dict.fromkeys(["a", "b", "elements"], WORDS))
    assert "is also the input" in cpu.refusal(command, "--input in.h5 -o in.h5 --overwrite")


def test_the_stored_config_runs_again(cpu):
    save(cpu.folder / "in.h5", dict.fromkeys(["a", "b", "elements"], WORDS))
    first = cpu.result(
        "poseidon --input in.h5 --tree-arity 2 poseidon --arity 4 --hashes 3 --offset 5",
        "fieldmul --field bls12-381 --input in.h5 fieldmul --count 5 --seed 3 --save-vectors",
    )
    (cpu.folder / "again.toml").write_text(first["config"])
    second = cpu.result("--config again.toml")
    for group, dataset in [
        ("poseidon", "root"),
        ("poseidon_2", "digests"),
        ("fieldmul", "product"),
        ("fieldmul_2", "product"),
    ]:
        assert np.array_equal(first[group][dataset], second[group][dataset])
