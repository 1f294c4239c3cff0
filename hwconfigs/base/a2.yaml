# What the Atlas A2 chips (architecture 2201) share. A chip adds its name, clock and core count.
#
# Every number names its source:
#   platform  the vendor's platform files (hicann/runtime, src/platform/platform_config)
#   manual    the vendor's Ascend C manual and samples (mirror-cann/asc-devkit)
#   profiler  the vendor's profiling tools (Ascend/mskpp, Ascend/msopprof)
#   pto       times of single instructions on a 910B3 (hw-native-sys/pto-isa)
#   fitted    chosen to match times measured on chips
#   assumed   nothing is published

extends: simt.yaml
architecture: 2201 # platform

cores:
  vectors_per_cube: 2 # platform
  layout: split # manual

ub:
  size: 192 KiB # platform
  bank_groups: 16 # manual
  bank_rows: 128 # manual
  interleaved_banks: 1 # manual
  group_reads: 1 # manual
  write_delay: 15 cycles # fitted
l1:
  size: 512 KiB # platform
  banks: 2 # manual
  width: 256 B/cycle # manual
  read_share: 0.32 # fitted
l0a:
  size: 64 KiB # platform
l0b:
  size: 64 KiB # platform
l0c:
  size: 128 KiB # platform
bias_table:
  size: 1 KiB # manual
fixpipe_buffer:
  size: 2 KiB # manual

launch:
  overhead: 548 ns # fitted
  per_core: 26.6 ns # fitted
  dispatch_blocks: 48 # assumed: the most that was measured
  block_start: 203 ns # fitted

sync:
  queue_depth: 32 # manual, for MTE1 and the Cube; assumed for the other pipes
  flag: 7 cycles # fitted
  cross_core: 200 ns # fitted

scalar:
  issue: 1 cycles # assumed
  width: 2 # assumed
  basic_block: 1.86 cycles # fitted
  latency:
    simple: 1 cycles # assumed
    multiply: 3 cycles # assumed
    divide: 11.6 cycles # fitted
    float: 3 cycles # fitted
    load: 3 cycles # assumed
    ub_load: 22.5 cycles # fitted
  access: 4.99 cycles # fitted
  library:
    call: 1.66 cycles # fitted
    count_call: 7.37 cycles # fitted
    pipe: 437 cycles # fitted
    queue_call: 20.8 cycles # fitted
    matmul_step: 420 cycles # fitted
    matmul_step_mdl: 335 cycles # fitted
    matmul_step_static: 40 cycles # assumed
    matmul_message: 230 cycles # assumed: a round trip to L2, and the flush
  cache:
    size: 32 KiB # manual
    line: 64 B # manual
    ways: 4 # assumed

instruction_cache:
  size: 32 KiB # manual
  operation: 8 B # fitted: only in its product with `cold_miss` and `cold_gap`
  miss: 250 ns # assumed: two round trips to L2
  cold_miss: 440 ns # fitted
  cold_gap: 61 ns # fitted

vector:
  throughput: 256 B/cycle # manual
  count_mode: 4 cycles # fitted
  partial_tail: 11 cycles # fitted
  gather_rate: 5 # manual
  sort_rate: 2 # manual
  fusion: false # manual
  startup:
    basic: 22 cycles # fitted
    multiply: 23 cycles # fitted
    compare: 20 cycles # fitted
    logic: 14.3 cycles # fitted
    iterative: 24 cycles # fitted
    logarithm: 31 cycles # pto, likewise
  repeat:
    iterative_16bit: 4 cycles # manual
    iterative_32bit: 2 cycles # manual
    two_pass: 2 cycles # manual
    reduce: 7 cycles # manual
    transpose: 2 cycles # assumed: 512 B at the unit's throughput

cube:
  throughput: 4096 # manual
  float_passes: 2 # manual
  issue: 2 cycles # profiler
  latency: 61 cycles # fitted

paths:
  gm_to_ub: 128 B/cycle # profiler
  ub_to_gm: 90.4 B/cycle # fitted
  ub_to_ub: 256 B/cycle # profiler
  gm_to_l1: 256 B/cycle # profiler
  l1_to_gm: 128 B/cycle # profiler
  ub_to_l1: 128 B/cycle # manual, for the Ascend 950: A2 lacks the path
  l1_to_ub: 128 B/cycle # manual, for the Ascend 950: A2 lacks the path
  l0c_to_ub: 128 B/cycle # manual, for the Ascend 950: A2 lacks the path
  l1_to_l0a: 256 B/cycle # manual
  l1_to_l0b: 128 B/cycle # manual
  l1_to_tables: 32 B/cycle # manual
  l0c_read: 256 B/cycle # manual
  fixpipe_write: 128 B/cycle # manual
  reformat: 112 B/cycle # fitted

transfer:
  issue: 19.5 cycles # fitted
  burst: 0.292 cycles # fitted
  vector_core_requests: 48 # fitted
  cube_core_requests: 57 # fitted
  turn: 4 KiB # fitted
  atomic_slowdown: 1.45 # assumed: chips show 1.3 to 1.6
  ub_port_sharing: 0.97 # fitted
  local_issue: 1.2 cycles # fitted
  local_latency: 20 cycles # fitted
  window_setup: 25 cycles # fitted
  window_step: 2 cycles # manual

l2:
  size: 192 MiB # platform
  line: 512 B # assumed: the manual says 128, 256 or 512 B, by chip
  ways: 16 # assumed
  replacement: lru # assumed
  bandwidth: 5.2 TB/s # manual: its data_copy sample
  latency: 89.6 ns # fitted
  request: 495 B # fitted
  whole_lines: true # manual: the hit counters of its data_copy sample
  same_address: 36.9 ns # fitted
  same_address_write: 51.2 ns # fitted

dram:
  size: 64 GiB # platform
  bandwidth: 1.6 TB/s # manual
  channels: 32 # assumed: four HBM stacks of eight
  latency: 97.4 ns # fitted
  row_miss: 56.3 ns # fitted
  turnaround: 0.94 # fitted
  efficiency: 0.902 # fitted
  same_address: 37 ns # assumed: as in L2, which matches the two copies that were measured
  bypass_request: 201 B # fitted

host:
  shares_memory: false # manual
  bandwidth: 25 GB/s # assumed: what PCIe 4.0 x16 sustains
  latency: 2 us # assumed
  staging: 12 GB/s # assumed: one thread's memcpy
  call: 3 us # assumed
  allocate: 30 us # assumed
  pinning: 8 GB/s # assumed: 0.5 us for a page of 4 KiB

# From `davsim calibrate`. They hold for a chip that differs only in its clock and number of cores.
time_range:
  short: {low: 0.86, high: 1.16} # fitted: 34 of 38 left-out cases inside
  scalar: {low: 0.85, high: 1.17} # fitted: 13 of 14 left-out cases inside
  vector: {low: 0.88, high: 1.14} # fitted: 6 of 7 left-out cases inside; pooled
  cube: {low: 0.68, high: 1.46} # fitted: 17 of 18 left-out cases inside
  memory: {low: 0.89, high: 1.13} # fitted: 38 of 43 left-out cases inside
