# Sources are named in base/a2.yaml.
extends: base/a3
description: One die of an Atlas A3 card, like the 910B1
soc: Ascend910_9391
clock: 1850 MHz # platform
cores:
  count: 24 # platform
