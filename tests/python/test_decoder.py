"""The example of a decoder layer, against the whole layer in NumPy."""

import itertools
import re

import numpy as np
import pytest
from conftest import EXAMPLES, run_text

HEAD = 128


def rms_norm(x, gamma):
    return x / np.sqrt((x * x).mean(-1, keepdims=True) + 1e-5) * gamma


def by_head(x):
    return x.reshape(len(x), -1, HEAD).transpose(1, 0, 2)


def rotated(x, turns):
    (low, high), (cos, sin) = np.split(by_head(x), 2, -1), np.split(turns, 2, -1)
    return np.concatenate([low * cos - high * sin, high * cos + low * sin], -1)


def layer(past, x, gamma, wq, wk, keys, wv, values, turns, wo, second_gamma, gate, up, down):
    normed = rms_norm(x, gamma)
    keys = np.concatenate([by_head(keys)[:, :past], rotated(normed @ wk.T, turns)], 1)
    values = by_head(np.concatenate([values[:past], normed @ wv.T]))
    scores = rotated(normed @ wq.T, turns) @ keys.transpose(0, 2, 1) / np.sqrt(HEAD)
    weights = np.exp(scores) * np.tri(len(x), past + len(x), past)
    attended = weights / weights.sum(-1, keepdims=True) @ values
    x = x + attended.transpose(1, 0, 2).reshape(x.shape) @ wo.T
    normed = rms_norm(x, second_gamma)
    gated = normed @ gate.T
    return x + (gated / (1 + np.exp(-gated)) * (normed @ up.T)) @ down.T


@pytest.mark.parametrize(("tokens", "past"), [(150, 0), (1, 300)], ids=["prefill", "decode"])
def test_the_layer_matches_numpy(tokens, past):
    numbers = itertools.count()
    text = (EXAMPLES / "decoder/layer.yaml").read_text().replace("kernel: ", f"kernel: {EXAMPLES}/decoder/")
    text = "save: out\n" + re.sub("fill: ", lambda _: f"save: in{next(numbers)}.npy, fill: ", text)
    sizes = {"tokens": tokens, "past": past, "width": 384, "hidden": 528}
    reply = run_text(text, *(f"--param={name}={size}" for name, size in sizes.items()))
    assert (reply.status, reply.report["findings"]) == (0, []), reply.errors
    inputs = [np.load(f"in{index}.npy").astype(np.float64) for index in range(next(numbers))]
    np.testing.assert_allclose(np.load("out/output/y.npy"), layer(past, *inputs), rtol=2e-3, atol=2e-3)
    assert "fuse-launches" in [advice["rule"] for advice in reply.report["advice"]]
