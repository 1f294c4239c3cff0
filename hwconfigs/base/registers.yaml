# Vector functions, which work on registers. Only a chip of architecture 3510 has them; the others ignore these numbers.
# Sources are named in a2.yaml. The rates and what pairs are from the manual's appendix.
extends: energy.yaml

registers:
  vectors: 32 # manual
  masks: 8 # manual
  width: 2 # manual
  ports: 2 # manual
  dispatch: 6 # assumed: enough to fill every unit
  queue: 64 # manual
  start: 5 cycles # fitted
  busy:
    two_pass: 2 cycles # manual
    iterative: 4 cycles # manual
    scattered: 2 cycles # manual
    permute: 4 cycles # manual
    squeeze: 5 cycles # manual
    histogram: 8 cycles # manual
  latency:
    mask: 2 cycles # assumed
    simple: 6 cycles # fitted
    iterative: 14 cycles # fitted
    reduce: 18 cycles # fitted
    load: 9 cycles # fitted
    store: 9 cycles # fitted
  emulated:
    wide: 4 # assumed
    divide: 23 # fitted
    precise: 6 # assumed
