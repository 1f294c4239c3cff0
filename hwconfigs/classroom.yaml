# The machine that courses on operator optimisation reason about. No such chip exists, so every number is assumed.
extends: base/unified
description: The round-numbered machine of the course
soc: Classroom
clock: 610 MHz # with the Cube's width, 10 TFLOPS
cores:
  count: 32
ub:
  size: 512 KiB
vector:
  throughput: 256 B/cycle # 128 fp16 elements
cube:
  throughput: 256
instruction_cache:
  cold_miss: 0 ns # assumed: the code is on the cores, so a first launch is like any other
  cold_gap: 0 ns # assumed: likewise
transfer:
  ub_port_sharing: 0 # assumed: loads and stores overlap in full
l2:
  size: 2 MiB
  line: 64 B
  bandwidth: 1 TB/s
  request: 0 B # assumed: a request costs only the bytes that it moves
  same_address: 0 ns # assumed: cores that share a line do not take turns
  same_address_write: 0 ns # assumed: likewise
dram:
  size: 16 GiB
  bandwidth: 50 GB/s
  channels: 4
  row_miss: 0 ns # assumed: every address is equally far
  turnaround: 0 # assumed: reads and writes mix freely
  same_address: 0 ns # assumed: as in L2
host:
  bandwidth: 5 GB/s
power:
  rest: 5 W
  cap: 0 W
