description: >
  Tiles for a GEMM of 2048 x 2048 x 1024. A large tile loads each value less often, until it no longer fits L0C.
workloads:
  - inputs: ../../kernels/examples/gemm.asc
    defines: {SIZE_M: 2048, SIZE_N: 2048, SIZE_K: 1024}
vary:
  define.TILE_M: [32, 64, 128, 256]
  define.TILE_N: [64, 128, 256]
