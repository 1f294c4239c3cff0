# Sources are named in base/a2.yaml.
extends: base/unified
description: First-generation 8 W inference chip, with two unified cores
soc: Ascend310
clock: 680 MHz # platform
cores:
  count: 2 # platform
ub:
  size: 248 KiB # platform
paths:
  ub_to_gm: 64 B/cycle # platform
l2:
  size: 8 MiB # platform
  bandwidth: 174 GB/s # platform: 128 B a cycle for each core
dram:
  size: 8 GiB # assumed
  bandwidth: 51.2 GB/s # assumed: 128 bits of LPDDR4X at 3200 MT/s
  channels: 4 # assumed
host:
  bandwidth: 3.2 GB/s # assumed: what PCIe 3.0 x4 sustains
