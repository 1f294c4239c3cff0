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
l2:
  size: 2 MiB
  line: 64 B
  bandwidth: 1 TB/s
dram:
  size: 16 GiB
  bandwidth: 50 GB/s
  channels: 4
host:
  bandwidth: 5 GB/s
