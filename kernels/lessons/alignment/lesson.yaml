title: Alignment
summary: Start each transfer on a boundary, at the price of padding
order: 16
chips: [ascend910b1, classroom]
set: [cores.count=1, cores.vectors_per_cube=1]

versions:
  - {name: packed, file: 1_packed.asc, change: Rows start anywhere, advice: misaligned-transfers}
  - {name: padded-32, file: 2_padded.asc, change: Rows padded to 32 B}
  - {name: padded-512, file: 2_padded.asc, change: Rows padded to 512 B, arguments: {align: 512}}
columns: [mte2, vector, padding, bound]
figures:
  padding: {title: Extra memory, format: percent}

sweeps:
  - name: width
    title: Values in a row
    values: [17, 65, 257, 1001, 2000, 2001]
    figures: [time, padding]

claims:
  - says: Unaligned rows lose over half of the speed
    holds: time(packed) / time(padded-32) > 2
  - says: A width that is aligned anyway needs no padding
    holds: time(packed, width=2000) / time(padded-32, width=2000) < 1.1
  - says: The step from 32 B to 512 B gains little
    holds: 1 < time(padded-32) / time(padded-512) < 1.2
  - says: Narrow rows gain next to nothing
    holds: time(packed, width=17) / time(padded-512, width=17) < 1.15
  - says: And their padding makes the whole program slower
    holds: total(padded-512, width=17) > total(packed, width=17)
  - says: The classroom chip loses less
    holds: 1.1 < time(packed) / time(padded-32) < 1.6
    chip: classroom

exercise:
  starter: starter.asc
  solution: solution.asc
  files: [brighten.h]
  cases: [{rows: 3, width: 7}, {rows: 5, width: 3333}]
  goals:
    - says: At least twice as fast as the starter
      holds: time(starter) / time(yours) > 2
