# What one owner measured on an Orange Pi AIpro 20T with CANN 8.0.0, and nobody has reproduced. A rate stands here as the
# time that it gives the twin, and a range of rates as its middle. Run it with `davsim validate` and this file's name.
chip: ascend310b1
credit: the notes of the project qwen38_310b
l2: empty
limit: 0.2
cases:
  - id: dram.read
    family: memory
    twin: [ascend310b.asc]
    time_us: 6677 # 9.6 to 10.5 GB/s
  - id: dram.write
    family: memory
    twin: [ascend310b.asc, READS=0, WRITES=1]
    time_us: 6677 # likewise
  - id: dram.both
    family: memory
    twin: [ascend310b.asc, WRITES=1]
    time_us: 13355 # likewise, in all
  - id: l2.read
    family: memory
    twin: [ascend310b.asc, SPAN_MIB=1]
    time_us: 2552 # 25.6 to 27 GB/s
  - id: add.independent
    family: add
    twin: [ascend310b.asc, KERNEL=add]
    time_us: 250.4 # 134 G elements/s
  - id: add.chain
    family: add
    twin: [ascend310b.asc, KERNEL=add, CHAINED=1]
    time_us: 488.4 # 68.7 G elements/s
  - id: matmul.1024
    family: matmul
    twin: [ascend310b.asc, KERNEL=product, ROWS=1024, SIZE=1024]
    time_us: 1471 # 1.46 TFLOPS
  - id: matmul.m64
    family: matmul
    twin: [ascend310b.asc, KERNEL=product, ROWS=64, SIZE=5120]
    time_us: 5590
  - id: matmul.m128
    family: matmul
    twin: [ascend310b.asc, KERNEL=product, ROWS=128, SIZE=5120]
    time_us: 7500
  - id: matmul.m256
    family: matmul
    twin: [ascend310b.asc, KERNEL=product, ROWS=256, SIZE=5120]
    time_us: 13760
  - id: matmul.m512
    family: matmul
    twin: [ascend310b.asc, KERNEL=product, ROWS=512, SIZE=5120]
    time_us: 28570
  - id: matmul.m1024
    family: matmul
    twin: [ascend310b.asc, KERNEL=product, ROWS=1024, SIZE=5120]
    time_us: 53000
