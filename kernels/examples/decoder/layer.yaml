# A transformer's decoder layer, as in Llama: attention over a cache of keys and values, then a gated feed-forward block.
# As it stands it is a prefill. For one step of decoding, try --param tokens=1 --param past=1023.
params:
  tokens: 256
  past: 0       # Tokens that are in the cache already
  width: 1024   # A multiple of 128, which is a head's length
  hidden: 2816  # Of the feed-forward block
  heads: width // 128
  keys: past + tokens
ranges: {tokens: [1, 300], past: [0, 300]}
steps:
  - name: norm
    kernel: rows.asc
    entry: rms_norm
    blocks: all
    args:
      - {name: x, dtype: half, shape: [tokens, width], fill: {low: -1, high: 1, seed: 1}}
      - {name: gamma, dtype: half, shape: [width], fill: {low: -2, high: 2, seed: 2}}
      - {name: y, dtype: half, shape: [tokens, width]}
      - {name: rows, value: tokens}
      - {name: width, value: width}
  - name: query
    kernel: product.asc
    template: [true]
    blocks: all
    args:
      - {name: a, from: norm.y}
      - {name: b, dtype: half, shape: [width, width], fill: {low: -width ** -0.5, high: width ** -0.5, seed: 3}}
      - {name: c, dtype: half, shape: [tokens, width]}
      - name: p
        tiling: {batches: 1, m: tokens, n: width, k: width,
                 a: {rowStride: width}, b: {rowStride: width}, c: {rowStride: width}}
  - name: key
    kernel: product.asc
    template: [true]
    blocks: all
    args:
      - {name: a, from: norm.y}
      - {name: b, dtype: half, shape: [width, width], fill: {low: -width ** -0.5, high: width ** -0.5, seed: 5}}
      - {name: c, dtype: half, shape: [keys, width], fill: {low: -1, high: 1, seed: 4}}
      - name: p
        tiling: {batches: 1, m: tokens, n: width, k: width,
                 a: {rowStride: width}, b: {rowStride: width}, c: {rowStride: width, offset: past * width}}
  - name: value
    kernel: product.asc
    template: [true]
    blocks: all
    args:
      - {name: a, from: norm.y}
      - {name: b, dtype: half, shape: [width, width], fill: {low: -width ** -0.5, high: width ** -0.5, seed: 7}}
      - {name: c, dtype: half, shape: [keys, width], fill: {low: -1, high: 1, seed: 6}}
      - name: p
        tiling: {batches: 1, m: tokens, n: width, k: width,
                 a: {rowStride: width}, b: {rowStride: width}, c: {rowStride: width, offset: past * width}}
  - name: turn_query
    kernel: rows.asc
    entry: rotate
    blocks: all
    args:
      - {name: x, from: query.c}
      - {name: turns, dtype: half, shape: [tokens, 128], fill: {low: -1, high: 1, seed: 8}}
      - {name: first, value: 0}
      - {name: rows, value: tokens}
      - {name: width, value: width}
  - name: turn_key
    kernel: rows.asc
    entry: rotate
    blocks: all
    args:
      - {name: x, from: key.c}
      - {name: turns, from: turn_query.turns}
      - {name: first, value: past}
      - {name: rows, value: tokens}
      - {name: width, value: width}
  - name: scores
    kernel: product.asc
    template: [true]
    blocks: all
    args:
      - {name: a, from: turn_query.x}
      - {name: b, from: turn_key.x}
      - {name: c, dtype: half, shape: [heads, tokens, keys]}
      - name: p
        tiling: {batches: heads, m: tokens, n: keys, k: 128,
                 a: {rowStride: width, batchStride: 128}, b: {rowStride: width, batchStride: 128}, c: {rowStride: keys, batchStride: tokens * keys}}
  - name: softmax
    kernel: rows.asc
    entry: causal_softmax
    blocks: all
    args:
      - {name: x, from: scores.c}
      - {name: y, dtype: half, shape: [heads, tokens, keys]}
      - {name: heads, value: heads}
      - {name: tokens, value: tokens}
      - {name: past, value: past}
  - name: attend
    kernel: product.asc
    template: [false]
    blocks: all
    args:
      - {name: a, from: softmax.y}
      - {name: b, from: value.c}
      - {name: c, dtype: half, shape: [tokens, width]}
      - name: p
        tiling: {batches: heads, m: tokens, n: 128, k: keys,
                 a: {rowStride: keys, batchStride: tokens * keys}, b: {rowStride: width, batchStride: 128}, c: {rowStride: width, batchStride: 128}}
  - name: project
    kernel: product.asc
    template: [true]
    blocks: all
    args:
      - {name: a, from: attend.c}
      - {name: b, dtype: half, shape: [width, width], fill: {low: -width ** -0.5, high: width ** -0.5, seed: 9}}
      - {name: c, dtype: half, shape: [tokens, width]}
      - name: p
        tiling: {batches: 1, m: tokens, n: width, k: width,
                 a: {rowStride: width}, b: {rowStride: width}, c: {rowStride: width}}
  - name: residual
    kernel: rows.asc
    entry: add
    blocks: all
    args:
      - {name: a, from: norm.x}
      - {name: b, from: project.c}
      - {name: y, dtype: half, shape: [tokens, width]}
      - {name: length, value: tokens * width}
  - name: second_norm
    kernel: rows.asc
    entry: rms_norm
    blocks: all
    args:
      - {name: x, from: residual.y}
      - {name: gamma, dtype: half, shape: [width], fill: {low: -2, high: 2, seed: 10}}
      - {name: y, dtype: half, shape: [tokens, width]}
      - {name: rows, value: tokens}
      - {name: width, value: width}
  - name: gate
    kernel: product.asc
    template: [true]
    blocks: all
    args:
      - {name: a, from: second_norm.y}
      - {name: b, dtype: half, shape: [hidden, width], fill: {low: -width ** -0.5, high: width ** -0.5, seed: 11}}
      - {name: c, dtype: half, shape: [tokens, hidden]}
      - name: p
        tiling: {batches: 1, m: tokens, n: hidden, k: width,
                 a: {rowStride: width}, b: {rowStride: width}, c: {rowStride: hidden}}
  - name: up
    kernel: product.asc
    template: [true]
    blocks: all
    args:
      - {name: a, from: second_norm.y}
      - {name: b, dtype: half, shape: [hidden, width], fill: {low: -width ** -0.5, high: width ** -0.5, seed: 12}}
      - {name: c, dtype: half, shape: [tokens, hidden]}
      - name: p
        tiling: {batches: 1, m: tokens, n: hidden, k: width,
                 a: {rowStride: width}, b: {rowStride: width}, c: {rowStride: hidden}}
  - name: activate
    kernel: rows.asc
    entry: swiglu
    blocks: all
    args:
      - {name: gate, from: gate.c}
      - {name: up, from: up.c}
      - {name: y, dtype: half, shape: [tokens, hidden]}
      - {name: length, value: tokens * hidden}
  - name: down
    kernel: product.asc
    template: [true]
    blocks: all
    args:
      - {name: a, from: activate.y}
      - {name: b, dtype: half, shape: [width, hidden], fill: {low: -hidden ** -0.5, high: hidden ** -0.5, seed: 13}}
      - {name: c, dtype: half, shape: [tokens, width]}
      - name: p
        tiling: {batches: 1, m: tokens, n: width, k: hidden,
                 a: {rowStride: hidden}, b: {rowStride: hidden}, c: {rowStride: width}}
  - name: output
    kernel: rows.asc
    entry: add
    blocks: all
    args:
      - {name: a, from: residual.y}
      - {name: b, from: down.c}
      - {name: y, dtype: half, shape: [tokens, width]}
      - {name: length, value: tokens * width}
