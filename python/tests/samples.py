"""Seeded images, and a comparison of bits."""

import numpy as np
from numpy.testing import assert_array_equal


def noise(dtype, *shape, seed=0):
    """Values in an image's usual range, of which one in eight is black, mid-grey or white."""
    rng, top = np.random.default_rng(seed), 1 if np.dtype(dtype).kind == "f" else np.iinfo(dtype).max
    values = rng.random(shape) if top == 1 else rng.integers(0, top, shape, endpoint=True)
    edges = rng.choice([0, 0.5 if top == 1 else top // 2 + 1, top], shape)
    return np.where(rng.random(shape) < 0.125, edges, values).astype(dtype)


def scene(dtype, seed):
    """One channel of any small size: a few bells, or a few flat levels."""
    rng, top = np.random.default_rng(seed), np.iinfo(dtype).max
    shape = rng.integers(1, 70, 2)
    values = rng.choice(rng.random(rng.integers(1, 5)), shape) + rng.normal(
        0, rng.random() * 0.2 * (seed % 4 > 0), shape
    )
    return np.clip(np.rint(values * top), 0, top).astype(dtype)


def same(got, expected):
    """Equal in type, shape and value, and in the signs of zeros."""
    got, expected = np.asarray(got), np.asarray(expected)
    assert_array_equal(got, expected, strict=True)
    assert_array_equal(np.signbit(got) & (got == 0), np.signbit(expected) & (expected == 0))
