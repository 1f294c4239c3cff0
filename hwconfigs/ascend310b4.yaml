# Sources are named in base/a2.yaml.
extends: ascend310b1.yaml
description: Edge chip of 8 TOPS (Orange Pi AIpro 8T, Atlas 200I DK), otherwise like the 310B1
soc: Ascend310B4
clock: 500 MHz # platform
l2:
  bandwidth: 10.7 GB/s # assumed: the 310B1's for each cycle
dram:
  size: 16 GB # the largest board's
  bandwidth: 25.6 GB/s # assumed: its 64 bits of LPDDR4X at 3200 MT/s
  channels: 2 # assumed: of 32 bits each
power:
  rest: 5.9 W # anchored: one board idles at 7.2 W. This is the board's
