title: From tensors to registers
summary: Take a kernel for Atlas A2 to the Ascend 950, and keep its values out of UB
order: 58
chips: [ascend950pr]
set: [cores.count=1, cores.vectors_per_cube=1]

versions:
  - {name: calls, file: 1_calls.asc, change: A call for each step, advice: fuse-loops}
  - {name: loop, file: 2_loop.asc, change: One loop on registers, advice: unroll}
  - {name: unrolled, file: 3_unrolled.asc, change: Four rounds at a time}
columns: [vector, ub]

sweeps:
  - {name: dram, key: dram.bandwidth, title: Bandwidth of DRAM, values: [10GB/s, 15GB/s, 25GB/s, 100GB/s]}

claims:
  - says: One loop on registers is about twice as fast as the calls
    holds: 1.8 < time(calls) / time(loop) < 2.4
  - says: Unrolling gains about a tenth more
    holds: 1.05 < time(loop) / time(unrolled) < 1.2
  - says: With one core's share of DRAM, unrolling gains nothing
    holds: time(loop, dram=10GB/s) / time(unrolled, dram=10GB/s) < 1.03
  - says: And registers gain little
    holds: time(calls, dram=10GB/s) / time(unrolled, dram=10GB/s) < 1.2

exercise:
  starter: starter.asc
  solution: solution.asc
  files: [problem.h, each_tile.h]
  cases: [{length: 8, tile: 8}, {length: 3000, tile: 1000}]
  goals:
    - {says: At least 1.8 times as fast as the starter, holds: time(starter) / time(yours) > 1.8}
