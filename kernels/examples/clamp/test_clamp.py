"""Run `pytest` in this directory. Each case runs the operator in davsim, with every check on."""

from pathlib import Path

import numpy as np
import pytest
from reference import reference

import davsim


# Faults live in tails: either side of a block of 32 B, of a repeat, and of a tile on every core.
@pytest.mark.parametrize("length", [1, 15, 17, 129, 48 * 256 + 1, 300_001])
@pytest.mark.parametrize("dtype", [np.float16, np.float32])
def test_clamp(length, dtype):
    x = np.random.default_rng(length).uniform(-3, 3, length).astype(dtype)
    launch = davsim.Operator(Path(__file__).parent, inputs={"x": x}, attrs={"low": -1.5, "high": 1.5})
    np.testing.assert_array_equal(davsim.run(launch, html=False)["y"], reference(x, -1.5, 1.5))
