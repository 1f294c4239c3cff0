# The kernel of transpose.asc without its main. Run it with --hw ascend950pr.
kernel: transpose.asc
params: {rows: 4}  # Of blocks. Try --param rows=1
threads: [32, 32]
blocks: [16, rows]
args:
  - {name: to, dtype: float32, shape: [512, 512]}
  - {name: from, dtype: float32, shape: [512, 512], fill: random}
