# Sources are named in base/a2.yaml.
extends: base/a2
description: Atlas A2 training chip with 64 GiB of HBM
soc: Ascend910B1
calibrated: true # against kernels/silicon/cases.yaml
clock: 1850 MHz # platform
cores:
  count: 24 # platform
