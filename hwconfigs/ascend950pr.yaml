# Sources are named in base/a2.yaml. What is not here or in base/simt.yaml is assumed to be as on A2.
extends: base/a2
description: Ascend 950PR, whose Vector cores also run SIMT code
soc: Ascend950PR_9589
architecture: 3510 # platform
calibrated: true # against kernels/silicon/cases.yaml
clock: 1650 MHz # platform
cores:
  count: 32 # platform

ub:
  size: 248 KiB # platform: 256 KiB, less 8 KiB that the compiler keeps
  bank_groups: 8 # manual
  bank_rows: 512 # manual
  interleaved_banks: 2 # manual
  group_reads: 2 # manual
l0c:
  size: 256 KiB # platform
bias_table:
  size: 4 KiB # platform
fixpipe_buffer:
  size: 4 KiB # platform

scalar:
  latency:
    ub_load: 21 cycles # fitted
  library:
    matmul_step: 445 cycles # fitted

# A call on tensors is a loop on registers. Its start-up is that of a vector function with one operation.
vector:
  count_mode: 0 cycles # assumed: the loop makes its own masks
  partial_tail: 0 cycles # assumed: likewise
  startup:
    basic: 30 cycles # fitted
    multiply: 30 cycles # fitted
    compare: 30 cycles # assumed: as `basic`
    logic: 30 cycles # assumed: likewise
    iterative: 41 cycles # fitted
    logarithm: 41 cycles # assumed: as `iterative`
  repeat:
    reduce: 1 cycles # manual

cube:
  float_passes: 8 # manual
  latency: 90 cycles # fitted: with `issue`, the 92 cycles that the chip counts for an Mmad that waits for its operands

paths:
  ub_to_gm: 128 B/cycle # fitted: as wide as the way in
  l1_to_l0b: 256 B/cycle # manual
  reformat: 256 B/cycle # fitted: no slower than a plain copy

transfer:
  issue: 38.5 cycles # fitted
  vector_core_requests: 128 # assumed: the copies show that it is over 64
  cube_core_requests: 224 # fitted

launch:
  overhead: 258 ns # fitted
  per_core: 20.2 ns # fitted
  block_start: 917 ns # fitted

instruction_cache:
  cold_miss: 0 ns # assumed: `block_start` was fitted to first launches
  cold_gap: 0 ns # assumed: likewise

l2:
  size: 128 MiB # platform
  line: 512 B # manual
  bandwidth: 4.5 TB/s # fitted
  latency: 150 ns # fitted
  request: 128 B # fitted
  whole_lines: false # fitted
  same_address: 2 ns # assumed
  same_address_write: 2 ns # assumed

dram:
  size: 128 GiB # platform
  bandwidth: 1.65 TB/s # fitted: the manual says 1.6, and its own samples read 1.64
  efficiency: 1 # assumed: part of `bandwidth`
  bypass_request: 128 B # fitted
  same_address: 2 ns # fitted: 64 cores read the same bytes at the full rate
  row_miss: 0 ns # assumed: part of `latency`
  turnaround: 0.6 # fitted
  latency: 184 ns # fitted

power:
  rest: 120 W # anchored: it idles at 187 to 215 W
  cap: 600 W # published for the Atlas 350 card

time_range:
  simt: {low: 0.8, high: 1.25} # fitted: 26 of 29 left-out cases inside
