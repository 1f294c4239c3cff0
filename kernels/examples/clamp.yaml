# An operator project. Its own tiling function shares the work among the cores and fits the tiles to UB, so try
# --set cores.count=4 or --set ub.size=32KiB. `davsim search` on this file tries the awkward shapes in its ranges.
operator: clamp/
params: {rows: 512, columns: 4001}
ranges: {rows: [1, 600], columns: [1, 5000]}
inputs:
  - {name: x, dtype: float16, shape: [rows, columns], fill: {low: 2, high: 9, seed: 1}}
outputs:
  - {name: y, expect: 1.5}  # the operator infers its dtype and shape
attrs: {low: -1.5, high: 1.5}
