# Sources are named in base/a2.yaml.
extends: base/a2
description: Atlas A2 chip with 24 cores at a lower clock
soc: Ascend910B2
clock: 1800 MHz # platform
cores:
  count: 24 # platform
