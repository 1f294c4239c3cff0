# Sources are named in base/a2.yaml. The fitted values match one owner's times, in kernels/silicon/ascend310b.yaml.
extends: base/unified
description: Edge chip of 20 TOPS (Orange Pi AIpro 20T), with one unified core and the host on the chip
soc: Ascend310B1
architecture: 3002 # platform
clock: 1224 MHz # platform
cores:
  count: 1 # platform
ub:
  size: 248 KiB # platform
l0c:
  size: 128 KiB # platform
paths:
  gm_to_ub: 256 B/cycle # platform
  gm_to_l1: 256 B/cycle # platform
  ub_to_gm: 128 B/cycle # platform
  l0c_read: 128 B/cycle # platform
l2:
  size: 4 MiB # platform
  bandwidth: 26.3 GB/s # fitted: the platform file has twelve times as much
  request: 0 B # assumed: a request costs only the bytes that it moves
dram:
  size: 24 GB # the largest board's
  bandwidth: 51.2 GB/s # published: 96 bits of LPDDR4X at 4266 MT/s
  channels: 3 # fitted: to the products. They would have 32 bits each
  efficiency: 0.2 # fitted: the share that the AI Core gets
  turnaround: 0 # fitted: reads, writes and both go equally fast
host:
  shares_memory: true # manual
energy:
  dram: 64 pJ # LPDDR4 (hwcomponents-cacti), weakly sourced
power:
  leakage: 0.02 W # assumed: as on the 310
  rest: 8.3 W # anchored: boards idle at 8.9 to 10.7 W. This is the board's, so a bare chip has about 1 W, as the 310
  cap: 24 W # assumed: what the Atlas 200I DK A2 kit is recalled to be rated at
area:
  dram: 120 mm2 # assumed: 6 mm2 for its LPDDR4X, as on the 310
  rest: 40 mm2 # assumed: four CPUs and the video engines. Its die's size is not published
