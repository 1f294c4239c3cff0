title: Summing an array
summary: Scalar, Vector or Cube, and when the simple one wins
order: 28
chips: [classroom, ascend910b1]
set: [cores.count=1]

versions:
  - {name: scalar, file: 1_scalar.asc, change: A loop, advice: scalar-loop}
  - {name: vector, file: 2_vector.asc, change: Running sums in the Vector unit}
  - {name: cube, file: 3_cube.asc, change: A product with ones}
columns: [flops, vector, cube, mte2, error]
figures:
  error: {title: Relative error, format: number}

sweeps:
  - name: length
    title: Halves to add
    values: [16, 64, 256, 4096, 65536]

claims:
  - says: The Vector unit is hundreds of times faster than the loop
    holds: time(scalar) / time(vector) > 200
  - says: The classroom's Cube loses to it
    holds: time(cube) > time(vector)
  - says: Because it does over 30 times the operations
    holds: flops(cube) / flops(vector) > 30
  - says: For 16 values the loop is fastest, and the Cube slowest
    holds: time(scalar, length=16) < time(vector, length=16) < time(cube, length=16)
  - says: At 64 the Vector unit draws level
    holds: 0.85 < time(scalar, length=64) / time(vector, length=64) < 1.15
  - says: By 256 values it is far behind
    holds: time(scalar, length=256) / time(vector, length=256) > 2
  - says: Many short sums are more accurate than one long one
    holds: error(vector) < error(scalar)
  - says: The 910B1's Cube wins narrowly, while mostly idle
    holds: 1.4 > time(vector) / time(cube) > 1 > 0.3 > cube(cube)
    chip: ascend910b1

exercise:
  starter: starter.asc
  solution: solution.asc
  # A guess at so long a sum is close enough one time in twenty, so the full length is tried three times.
  cases: [{length: 16}, {length: 10000}, {length: 262144}, {length: 262144}]
  goals:
    - {says: At least 2.5 times as fast as the starter, holds: time(starter) / time(yours) > 2.5}
