description: >
  Six operators that size their tiles and blocks from the chip. Add the keys to vary, as in --vary cores.count=12,24,48.
workloads:
  - {name: product, inputs: ../../kernels/suite/product.asc}
  - {name: attention, inputs: ../../kernels/suite/attention.asc}
  - {name: convolution, inputs: ../../kernels/suite/convolution.asc}
  - {name: rms_norm, inputs: ../../kernels/suite/rms_norm.asc}
  - {name: swiglu, inputs: ../../kernels/suite/swiglu.asc}
  - {name: embedding, inputs: ../../kernels/suite/embedding.asc}
# As in a model that is running: the code is on the chip already, and the data is not. A warm-up would keep both.
set:
  instruction_cache.cold_miss: 0 ns
  instruction_cache.cold_gap: 0 ns
