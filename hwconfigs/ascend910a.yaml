# Sources are named in base/a2.yaml.
extends: base/unified
description: First-generation training chip, with unified cores
soc: Ascend910A
clock: 1000 MHz # platform
cores:
  count: 32 # platform
l2:
  size: 32 MiB # platform
  bandwidth: 3.5 TB/s # platform: 110 B a cycle for each core
dram:
  size: 32 GiB # assumed
  bandwidth: 1.2 TB/s # published at its launch
power:
  cap: 310 W # published at its launch
