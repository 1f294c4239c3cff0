# Sources are named in base/a2.yaml.
extends: base/a3
description: One die of an Atlas A3 card, like the 910B2
soc: Ascend910_9382
clock: 1800 MHz # platform
cores:
  count: 24 # platform
