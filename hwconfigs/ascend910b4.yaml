# Sources are named in base/a2.yaml.
extends: base/a2
description: Atlas A2 inference chip with 32 GiB of HBM
soc: Ascend910B4
clock: 1650 MHz # profiler: what parts with 20 cores report, where their platform file says 1500
cores:
  count: 20 # platform
l2:
  size: 96 MiB # platform
  bandwidth: 3.9 TB/s # assumed: the 910B1's for each core and cycle
dram:
  size: 32 GiB # platform
  bandwidth: 800 GB/s # profiler: half that of the 64 GiB chips
  channels: 16 # assumed: two HBM stacks of eight
power:
  rest: 28 W # anchored: it idles at 81 to 84 W, since the parts of its die that are switched off still leak
