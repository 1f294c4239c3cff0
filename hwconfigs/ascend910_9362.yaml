# Sources are named in base/a2.yaml.
extends: base/a3
description: One die of an Atlas A3 card, with 20 AI Cores
soc: Ascend910_9362
clock: 1500 MHz # platform
cores:
  count: 20 # platform
l2:
  size: 168 MiB # platform
  bandwidth: 3.5 TB/s # assumed: the 910B1's for each core and cycle
