description: >
  The fastest edge chip that stays within 8 W on every operator of the suite, starting from the 310B1.
workloads:
  - {name: product, inputs: ../../kernels/suite/product.asc}
  - {name: attention, inputs: ../../kernels/suite/attention.asc}
  - {name: convolution, inputs: ../../kernels/suite/convolution.asc}
  - {name: rms_norm, inputs: ../../kernels/suite/rms_norm.asc}
  - {name: swiglu, inputs: ../../kernels/suite/swiglu.asc}
  - {name: embedding, inputs: ../../kernels/suite/embedding.asc}
hw: ascend310b1
set:
  power.rest: 1 W # the chip without its board
  power.cap: 8 W
  instruction_cache.cold_miss: 0 ns # as in the suite
  instruction_cache.cold_gap: 0 ns
vary:
  cores.count: [1, 2, 4]
  clock: [400 MHz, 800 MHz, 1224 MHz]
  vector.throughput: [256, 512]
  l2.size: [2 MiB, 8 MiB]
together: # The 310B1's core gets a fifth of its DRAM's rate. A wider network lets more through
  l2.bandwidth: [26.3 GB/s, 52.6 GB/s, 105.2 GB/s]
  dram.efficiency: [0.2, 0.4, 0.8]
minimize: time_us
limit: {power_w: 8 W}
