# The SIMT mode of a Vector core. Only a chip of architecture 3510 has it; the others ignore these numbers.
# Sources are named in a2.yaml.
extends: registers.yaml

simt:
  schedulers: 4 # manual
  start: 70 cycles # fitted
  issue: 2 cycles # assumed: it gives the 7 cycles a warp of the manual's sample of fast division
  divide: 30 cycles # manual: the same sample
  routine: 80 cycles # assumed
  exchange: 10 cycles # assumed
  barrier: 20 cycles # fitted
  request: 1.15 cycles # fitted
  load: 2.13 cycles # fitted
  store: 3.3 cycles # fitted
  requests: 176 # fitted
  cache:
    size: 128 KiB # manual
    ways: 8 # assumed
    latency: 30 cycles # assumed
  shared:
    banks: 16 # fitted: the manual has 32, which gives half the measured cost of a column of 32 floats
    way: 1.14 cycles # fitted
    latency: 8 cycles # fitted
  atomic:
    shared: 1.2 cycles # fitted
    fetch: 185 ns # fitted
    line: 80 ns # fitted
    add: 43 ns # fitted
    replay: 82 ns # fitted
