# What the Atlas A2 chips (architecture 2201) share. A chip adds its name, clock and core count.
#
# Every number names its source:
#   platform  the vendor's platform files (hicann/runtime, src/platform/platform_config)
#   manual    the vendor's Ascend C manual and samples (mirror-cann/asc-devkit)
#   fitted    chosen to match times measured on chips
#   assumed   nothing is published

cores:
  vectors_per_cube: 2 # platform

ub:
  size: 192 KiB # platform
l1:
  size: 512 KiB # platform
l0a:
  size: 64 KiB # platform
l0b:
  size: 64 KiB # platform
l0c:
  size: 128 KiB # platform
bias_table:
  size: 1 KiB # manual
fixpipe_buffer:
  size: 2 KiB # manual

l2:
  size: 192 MiB # platform
  line: 512 B # assumed: the manual says 128, 256 or 512 B, by chip
  ways: 16 # assumed
  bandwidth: 6 TB/s # manual: hits read into 48 UBs in its data_copy sample

dram:
  size: 64 GiB # platform
  bandwidth: 1.6 TB/s # manual
  latency: 80 ns # assumed

host:
  bandwidth: 25 GB/s # assumed: what PCIe 4.0 x16 sustains
