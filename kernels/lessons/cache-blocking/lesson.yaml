title: Cache blocking
summary: Order the tiles so that what they share stays in L2
order: 26
chips: [classroom, ascend910b1]

versions:
  - {name: rows, file: 1_rows.asc, change: Tiles in reading order, advice: l2-thrash}
  - {name: blocked, file: 2_blocked.asc, change: Four columns of tiles at a time}
columns: [l2_hits, dram_read, dram_use, cube, bound]

sweeps:
  - name: k
    title: Depth k (B takes 4 KiB x k)
    values: [128, 256, 512, 768]
    figures: [l2_hits, time]
  - name: block
    title: Columns of tiles in a block
    values: [4, 8, 16]
    versions: [blocked]
    figures: [time, l2_hits]

claims:
  - says: Blocking is about three times as fast
    holds: time(rows) / time(blocked) > 2.8
  - says: In reading order half of the reads hit, and blocked nine in ten
    holds: 0.4 < l2_hits(rows) < 0.5 < 0.9 < l2_hits(blocked)
  - says: The limit moves from DRAM to the Cube
    holds: cube(blocked) > 0.85 > dram_use(blocked)
  - says: While B fits in L2 there is little to gain
    holds: time(rows, k=256) / time(blocked, k=256) < 1.3
  - says: Once B alone fills L2 there is
    holds: time(rows, k=512) / time(blocked, k=512) > 2
  - says: A block as large as L2 is too large
    holds: time(blocked, block=16) / time(blocked) > 1.5
  - says: The 910B1's L2 holds everything, and from cold, blocking loses
    holds: time(rows) < time(blocked)
    chip: ascend910b1

exercise:
  starter: starter.asc
  solution: solution.asc
  files: [problem.h, ../common/tile_product.h, ../common/product_problem.h, ../common/cores.h]
  cases: [{m: 192, n: 320, k: 48}]
  goals:
    - {says: At least twice as fast as the starter, holds: time(starter) / time(yours) > 2}
    - {says: Over 85 % of reads hit in L2, holds: l2_hits(yours) > 0.85}
