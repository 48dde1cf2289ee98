import itertools

import field_oracle as oracle
import numpy as np
import pytest
from field_oracle import PRIMES, to_numbers, to_words
from harness import group_name, save


def multiply(halogrid, field, pairs, ranks=None):
    a, b = zip(*pairs, strict=True)
    save(halogrid.folder / "in.h5", {"a": to_words(a), "b": to_words(b)})
    group = halogrid.result(f"fieldmul --field {field} --input in.h5", ranks=ranks)["fieldmul"]
    return to_numbers(group["product"])


def assert_right(group, prime, some=slice(None)):
    a, b, product = (to_numbers(group[name][some]) for name in ("a", "b", "product"))
    assert product == [x * y % prime for x, y in zip(a, b, strict=True)]
    assert max(a + b) < prime


def test_known_products_with_more_ranks_than_elements(halogrid):
    q = PRIMES["bn254"]
    pairs = [(q - 1, q - 1), (2, (q + 1) // 2), (2**253, 2**253), (3**200 % q, 5**200 % q)]
    assert multiply(halogrid, "bn254", pairs, ranks=5) == [
        1,
        1,
        0x0CF607544AFC0F5F9213FF00768F6178B715FCB2E70F4DD573C559277ECF5F31,
        0x2FB8312C38B339D80AA0488F771F1087141E55C3208F0E3416736DE2DEAF3711,
    ]


@pytest.mark.parametrize("field", PRIMES)
@pytest.mark.parametrize("ranks", [1, 3])
def test_edge_and_random_values_agree_with_python(halogrid, field, ranks):
    prime, rng, count = PRIMES[field], np.random.default_rng(1), 20_000
    pairs = list(itertools.product(oracle.edge_values(prime), repeat=2))
    for draw in (oracle.random_values, oracle.awkward_values):
        pairs += zip(draw(prime, count, rng), draw(prime, count, rng), strict=True)
    # The estimate of a quotient is worst for large factors whose product is just past a multiple.
    large = [prime - 1 - value % (prime // 50) for value in oracle.random_values(prime, count, rng)]
    pairs += zip(large, reversed(large), strict=True)
    pairs += [(a, pow(a, -1, prime) * small % prime) for small in (1, -1) for a in large[:2000]]
    assert multiply(halogrid, field, pairs, ranks) == [a * b % prime for a, b in pairs]


@pytest.mark.parametrize("field", PRIMES)
def test_seeded_vectors(halogrid, field):
    """The last is larger than any cache."""
    counts = [1, 129, 3_000_001]
    jobs = [f"fieldmul --field {field} --count {n} --repetitions 2 --save-vectors" for n in counts]
    result = halogrid.result(*jobs)
    for number, count in enumerate(counts):
        group = result[group_name("fieldmul", number)]
        assert group["product"].shape == (count, 4)
        assert_right(group, PRIMES[field], slice(None, None, 1 + count // 1000 // 2 * 2))
        assert group["gmuls_per_second"] == pytest.approx([2 * count / group["seconds"] / 1e9])
    assert result["fieldmul"]["cached"]
    assert max(to_numbers(group["a"][:1000])) > 0.9 * PRIMES[field]


def test_vectors_depend_on_the_seed_and_global_index_alone(halogrid, cpu):
    job = "fieldmul --repetitions 1 --save-vectors"
    whole = cpu.result(job, "--count 300 --seed 9")["fieldmul"]
    split = halogrid.result(job, "--count 100 --seed 9", job, "--count 100", ranks=3)
    for name in ("a", "b", "product"):
        assert np.array_equal(split["fieldmul"][name], whole[name])
        assert not np.any(split["fieldmul_2"][name] == whole[name])
    assert not np.any(whole["a"] == whole["b"])


def test_repetitions_past_a_whole_round(halogrid):
    group = halogrid.result("fieldmul --count 3 --repetitions 70001")["fieldmul"]
    assert (group["status"], group["repetitions"]) == ("ok", 70001)
    assert "product" not in group


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--field bn128", "not one of bn254, bls12-381"),
        ("--count 0", "--count"),
        ("--count 2^36", "too large for memory"),
        ("--repetitions 0", "--repetitions"),
        ("--input in.h5 --count 2", "cannot go with"),
        ("--input in.h5", "'a' has 2 elements, but 'b' has 3"),
        ("--save-vectors --summary-only", "cannot go with"),
    ],
)
def test_bad_options(cpu, options, cause):
    save(cpu.folder / "in.h5", {"a": to_words([1, 2]), "b": to_words([1, 2, 3])})
    assert cause in cpu.refusal("fieldmul", options)
