description: >
  An addition passes over 48 MiB a second time. An L2 that holds it all serves every read. One that is a sixth too
  small serves almost none, because the stream evicts each line just before it is needed again.
workloads:
  - inputs: ../../kernels/examples/add.asc
    defines: {BLOCKS: 48, LENGTH: 8388608}
warmup: 1
vary:
  dram.bandwidth: [400 GB/s, 800 GB/s, 1.6 TB/s]
  l2.size: {from: 24 MiB, to: 64 MiB, step: 4 MiB}
