"""Gives bert.mlir, whose resources have no data, random weights, and compares it with NumPy."""

import json
import math
import re
import struct
import sys
from pathlib import Path

import numpy as np

import tenon

HEADS = 12
assert Path(tenon.__file__).is_relative_to(sys.prefix), tenon.__file__

random = np.random.default_rng(0)
weights, header, end = {}, {}, 0
for name, sizes in re.findall(r"dense_resource<(\w+)> : tensor<(.*)xf32>", Path("bert.mlir").read_text()):
    shape = [int(size) for size in sizes.split("x")]
    weights[name] = (random.normal(size=shape) / math.sqrt(math.prod(shape[1:]))).astype(np.float32)
    start, end = end, end + weights[name].nbytes
    header[name] = {"dtype": "F32", "shape": shape, "data_offsets": [start, end]}
text = json.dumps(header).encode()
Path("bert.safetensors").write_bytes(b"".join([struct.pack("<Q", len(text)), text, *weights.values()]))
in_order = (weights[f"w{number}"].astype(np.float64) for number in range(len(weights)))


def dense(x):
    return x @ next(in_order).T + next(in_order)


def normalize(x):
    deviation = np.sqrt(x.var(-1, keepdims=True) + 1e-12)
    return (x - x.mean(-1, keepdims=True)) / deviation * next(in_order) + next(in_order)


def layer(x):
    queries, keys, values = (dense(x).reshape(len(x), HEADS, -1).swapaxes(0, 1) for _ in range(3))
    scores = np.exp(queries @ keys.swapaxes(1, 2) / math.sqrt(keys.shape[-1]))
    attended = (scores / scores.sum(-1, keepdims=True) @ values).swapaxes(0, 1).reshape(x.shape)
    x = normalize(dense(attended) + x)
    wide = dense(x)
    return normalize(dense(wide * (1 + np.vectorize(math.erf)(wide / math.sqrt(2))) / 2) + x)


x = random.normal(size=(1, 128, 768)).astype(np.float32)
expected = layer(x[0].astype(np.float64))
for source in ("compiled", "cached"):
    got = tenon.compile("bert.mlir", weights="bert.safetensors")(x)[0]
    np.testing.assert_allclose(got, expected, rtol=1e-4, atol=1e-4)
    print(f"Tenon {tenon.__version__}, {source}: BERT is within {abs(got - expected).max():.1e} of NumPy")
