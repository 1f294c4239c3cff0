title: The cost of an instruction
summary: Make few, long Vector calls, and keep their operands in different banks
order: 12
chips: [classroom, ascend910b1]
set: [cores.count=1]

versions:
  - {name: short, file: 1_short.asc, change: "64 floats a call, each needing the last", advice: scalar-loop}
  - {name: unrolled, file: 2_unrolled.asc, change: Four independent calls in a row, advice: scalar-loop}
  - {name: long, file: 3_long.asc, change: One call for the whole array, advice: bank-conflict}
  - {name: staggered, file: 4_staggered.asc, change: The arrays start in different banks}
columns: [instructions, vector, scalar, throughput]

sweeps:
  - name: chunk
    title: Floats in a call
    values: [64, 128, 256, 512, 1024, 2048]
    versions: [short, unrolled]
  - name: gap
    title: Bytes between the arrays
    values: [32, 128, 256, 384, 512, 768]
    versions: [staggered]

claims:
  - says: Unrolling gains nothing
    holds: 0.95 < time(short) / time(unrolled) < 1.05
  - says: Long calls gain a lot
    holds: time(short) / time(long) > 8
  - says: The Vector unit looks busy even with short calls
    holds: vector(short) > 0.8
  - says: Twice the length nearly halves the time of short calls
    holds: time(short, chunk=64) / time(short, chunk=128) > 1.7
  - says: Removing bank conflicts gains again
    holds: time(long) / time(staggered) > 1.3
  - says: Only the right gap does so
    holds: time(staggered, gap=32) / time(staggered, gap=256) > 1.3

exercise:
  starter: starter.asc
  solution: solution.asc
  files: [bias.h]
  cases: [{rows: 1}, {rows: 256}]
  goals:
    - says: At least 4 times as fast as the starter
      holds: time(starter) / time(yours) > 4
    - says: Fewer than 50 instructions
      holds: instructions(yours) < 50
