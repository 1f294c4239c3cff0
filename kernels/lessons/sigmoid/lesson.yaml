title: Sigmoid
summary: Error beside time, and a table that loses
order: 30
chips: [classroom, ascend910b1]
set: [cores.count=1]

versions:
  - {name: naive, file: 1_naive.asc, change: The definition}
  - {name: safe, file: 2_safe.asc, change: No positive exponent}
  - {name: table, file: 3_table.asc, change: "A table of 1,024 entries"}
columns: [absolute_error, relative_error, vector]
figures:
  absolute_error: {title: Worst error, format: number}
  relative_error: {title: Worst relative error, format: percent}

sweeps:
  - name: range
    title: Largest size of an input
    values: [4, 8, 11, 12]
    arguments: {length: 32768}
    figures: [relative_error]
  - name: entries
    title: Entries in the table
    values: [64, 256, 1024, 4096, 16384]
    versions: [table]
    figures: [absolute_error, time]

claims:
  - says: The definition is fastest, and the table slowest
    holds: time(naive) < time(safe) < time(table)
  - says: The table takes over twice as long as the definition
    holds: time(table) / time(naive) > 2
  - says: The definition loses small results altogether, and the safe form keeps them
    holds: relative_error(naive) > 0.99 > 0.01 > relative_error(safe)
  - says: Up to 11 the definition is as good
    holds: relative_error(naive, range=11) < 0.01
  - says: In absolute terms the definition is within a thousandth
    holds: absolute_error(naive) < 0.001
  - says: A larger table is more accurate
    holds: absolute_error(table, entries=64) / absolute_error(table, entries=1024) > 12
  - says: And hardly slower
    holds: time(table, entries=16384) / time(table, entries=64) < 1.1
  - says: The order is the same on the 910B1
    holds: time(naive) < time(safe) < time(table)
    chip: ascend910b1

exercise:
  starter: starter.asc
  solution: solution.asc
  files: [problem.h, each_tile.h]
  cases: [{length: 4096, range: 1}, {length: 4096, range: 60000}]
  goals:
    - {says: At least twice as fast as the starter, holds: time(starter) / time(yours) > 2}
    - {says: No error over 0.002, holds: absolute_error(yours) < 0.002}
