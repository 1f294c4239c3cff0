description: >
  An addition streams 48 MiB. With few cores their own copy engines are the limit, and bandwidth is wasted. With many
  DRAM is the limit, and cores are wasted.
workloads:
  - inputs: ../../kernels/examples/add.asc
    defines: {BLOCKS: 64, LENGTH: 8388608}
vary:
  cores.count: {from: 1, to: 32, factor: 2}
  dram.bandwidth: {from: 100 GB/s, to: 3.2 TB/s, factor: 2}
