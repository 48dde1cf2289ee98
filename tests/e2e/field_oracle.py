"""Prime fields in Python's integers, and Poseidon in the plain form of its specification."""

from functools import cache

import numpy as np

PRIMES = {
    "bn254": 0x30644E72E131A029B85045B68181585D97816A916871CA8D3C208C16D87CFD47,
    "bls12-381": 0x73EDA753299D7D483339D80809A1D80553BDA402FFFE5BFEFFFFFFFF00000001,
}
P = PRIMES["bls12-381"]
PARTIAL_ROUNDS = {2: 55, 4: 56, 8: 57, 11: 57}


def to_words(numbers):
    return np.frombuffer(b"".join(n.to_bytes(32, "little") for n in numbers), "<u8").reshape(-1, 4)


def to_numbers(words):
    assert words.dtype == np.uint64
    assert words.shape[1:] == (4,)
    return [int.from_bytes(row.tobytes(), "little") for row in words]


def edge_values(prime):
    """The ends of the field, and runs of ones that carry across words."""
    runs = [2**high - 2**low for high in range(32, 256, 32) for low in (0, 1, high - 32)]
    top = 2 ** (prime.bit_length() - 1)
    small = [1, 2, 2**32, 2**128, *runs, top - 1, top, (prime + 1) // 2]
    return sorted({0, *small, *(prime - value for value in small)})


def random_values(prime, count, rng):
    return [int.from_bytes(rng.bytes(40), "little") % prime for _ in range(count)]


def awkward_values(prime, count, rng):
    """Most of their words are at an end of their range."""
    words = rng.choice([0, 1, 2**31, 2**32 - 2, 2**32 - 1, 2**32 - 1], (count, 8)).astype("<u4")
    ones = 2 ** prime.bit_length() - 1
    return [(int.from_bytes(row.tobytes(), "little") & ones) % prime for row in words]


def grain_bits(width, partial_rounds):
    seed = f"010001{255:012b}{width:012b}{8:010b}{partial_rounds:010b}" + "1" * 30
    bits = [int(bit) for bit in seed]

    def step():
        bits.append(bits[0] ^ bits[13] ^ bits[23] ^ bits[38] ^ bits[51] ^ bits[62])
        del bits[0]
        return bits[-1]

    for _ in range(160):
        step()
    while True:
        keep, bit = step(), step()
        if keep:
            yield str(bit)


@cache
def parameters(arity):
    width, partial = arity + 1, PARTIAL_ROUNDS[arity]
    bits = grain_bits(width, partial)
    constants = []
    while len(constants) < width * (8 + partial):
        value = int("".join(next(bits) for _ in range(255)), 2)
        if value < P:
            constants.append(value)
    rows = [constants[first : first + width] for first in range(0, len(constants), width)]
    return rows, [[pow(i + j + width, -1, P) for j in range(width)] for i in range(width)]


def poseidon(elements):
    arity = len(elements)
    rows, matrix = parameters(arity)
    state = [2**arity - 1, *elements]
    for number, constants in enumerate(rows):
        state = [value + constant for value, constant in zip(state, constants, strict=True)]
        powered = 1 if 4 <= number < len(rows) - 4 else len(state)
        state[:powered] = [pow(value, 5, P) for value in state[:powered]]
        state = [sum(m * value for m, value in zip(row, state, strict=True)) % P for row in matrix]
    return state[1]


def digests(elements, arity):
    return [poseidon(elements[first : first + arity]) for first in range(0, len(elements), arity)]


def root(leaves, arity):
    while len(leaves) > 1:
        leaves = digests(leaves, arity)
    return leaves[0]
