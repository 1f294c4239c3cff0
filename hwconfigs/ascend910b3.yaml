# Sources are named in base/a2.yaml.
extends: base/a2
description: Atlas A2 chip with 20 AI Cores and 64 GiB of HBM
soc: Ascend910B3
calibrated: true # against kernels/silicon/cases.yaml
clock: 1800 MHz # platform
cores:
  count: 20 # platform
