# What the first Da Vinci chips share: one core holds the Cube and Vector units behind one scalar unit.
# No times of theirs are published, so every latency and fixed cost is assumed to be A2's. Sources are named in a2.yaml.
extends: a2.yaml

cores:
  layout: unified # platform
  vectors_per_cube: 1 # platform

ub:
  size: 256 KiB # platform
l1:
  size: 1 MiB # platform
  width: 512 B/cycle # assumed: that of its widest path
l0c:
  size: 256 KiB # platform

paths:
  gm_to_l1: 128 B/cycle # assumed: the one port that also loads UB
  l1_to_l0a: 512 B/cycle # platform
  l1_to_l0b: 256 B/cycle # platform
