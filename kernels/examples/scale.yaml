# Run this with `davsim run FILE`, and try --param tile=256 or --param type=float32.
# Paths are relative to this file, and docs/launch-files.md has every key.
kernel: scale.cpp
entry: scale
params: {rows: 256, columns: 2048, tile: 4096, alpha: 0.5, type: float16}
ranges: {rows: [1, 300], columns: [0, 5000]}  # for `davsim search FILE`
blocks: 8  # or: all
args:  # in the entry's order
  # For data of your own: {name: x, file: x.npy}. For random data: fill: {low: -1, high: 1, seed: 7}
  - {name: x, dtype: type, shape: [rows, columns], fill: 3}
  # A reference can be a file too, and the result can be kept: expect: y.npy, save: out.npy
  - {name: y, dtype: type, shape: [rows, columns], expect: 3 * alpha}
  - {name: alpha, value: alpha}
  - name: tiling
    tiling: {totalLength: rows * columns, tileLength: tile}  # the fields of ScaleTiling
