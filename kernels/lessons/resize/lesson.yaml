title: Resizing an image
summary: One operator on the scalar unit, the Vector unit, the Cube and all cores
order: 32
chips: [ascend910b1, classroom]

versions:
  - {name: scalar, file: 1_scalar.asc, change: Pixel by pixel, advice: scalar-loop}
  - {name: vector, file: 2_vector.asc, change: Row by row}
  - {name: cube, file: 3_cube.asc, change: Two matrix products, advice: idle-cores}
  - {name: cores, file: 4_all_cores.asc, change: A tile for each core}
columns: [flops, throughput, cores, chip_use, bound]

sweeps:
  - name: size
    title: Side of the input
    values: [16, 64, 256, 1024]
    versions: [vector, cube, cores]

claims:
  - says: Each version is faster than the one before
    holds: time(scalar) > time(vector) > time(cube) > time(cores)
  - says: The Vector unit gains less than its 128 lanes
    holds: 40 < time(scalar) / time(vector) < 120
  - says: The Cube wins while doing over a hundred times the operations
    holds: flops(cube) / flops(vector) > 100
  - says: Sixteen cores gain about three times
    holds: 2.5 < time(cube) / time(cores) < 4
  - says: So small an image leaves the chip nearly idle
    holds: chip_use(cores) < 0.15
  - says: At 1024 pixels a side one Cube loses to one Vector unit
    holds: time(vector, size=1024) < time(cube, size=1024)
  - says: The classroom's narrow Cube loses to its Vector unit
    holds: time(cube) > time(vector)
    chip: classroom

exercise:
  starter: 2_vector.asc
  solution: solution.asc
  files: [problem.h, stretch.h]
  cases: [{size: 10, scale: 10}, {size: 33, scale: 1}]
  goals:
    - {says: At least 1.4 times as fast as the starter, holds: time(starter) / time(yours) > 1.4}
    - {says: Still on one core, holds: cores(yours) < 2}
