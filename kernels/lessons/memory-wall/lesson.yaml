title: The memory wall
summary: Use each loaded value many times, or the Cube starves
order: 24
chips: [classroom, ascend910b1]

versions:
  - {name: single, file: 1_one_by_one.asc, change: One input at a time, advice: cube-padding}
  - {name: sixteen, file: 2_sixteen.asc, change: 16 inputs at a time, advice: l2-thrash}
  - {name: batch, file: 3_whole_batch.asc, change: The whole batch at once}
columns: [dram_read, intensity, throughput, dram_use, cube]

sweeps:
  - name: batch
    title: Inputs in the batch
    values: [1, 4, 16, 64, 256, 512]
    versions: [batch]
    figures: [throughput, intensity, time]

claims:
  - says: Without reuse the chip reaches under 1 % of its 10 TFLOPS
    holds: throughput(single) < 100000000000
  - says: Although DRAM is flat out
    holds: dram_use(single) > 0.9
  - says: Sixteen inputs cost about as much as one
    holds: time(single) / time(sixteen) > 14
  - says: The whole batch is faster again
    holds: time(sixteen) / time(batch) > 1.6
  - says: On the slope, four times the work takes hardly any longer
    holds: time(batch, batch=64) / time(batch, batch=16) < 1.2
  - says: At the top the Cube is the limit
    holds: cube(batch, batch=512) > 0.85 > dram_use(batch, batch=512)
  - says: The 910B1's L2 keeps the weights, and reuse still pays
    holds: time(single) / time(batch) > 7 > 1.01 > dram_read(single) / dram_read(batch)
    chip: ascend910b1

exercise:
  starter: starter.asc
  solution: solution.asc
  files: [projections.h, ../common/tile_product.h, ../common/product_problem.h, ../common/cores.h]
  goals:
    - {says: At least 2.5 times as fast as the starter, holds: time(starter) / time(yours) > 2.5}
    - {says: Under 40 % of the bytes from DRAM, holds: dram_read(yours) / dram_read(starter) < 0.4}
