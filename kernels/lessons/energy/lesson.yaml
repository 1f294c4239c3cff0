title: Energy
summary: The fastest version is not always the cheapest; finish early or run slower
order: 52
chips: [ascend910b1]
set: [instruction_cache.cold_miss=0ns, instruction_cache.cold_gap=0ns]

versions:
  - {name: few-cores, file: 1_vector.asc, change: A quarter of the Vector cores, arguments: {cores: 12}}
  - {name: vector, file: 1_vector.asc, change: All the Vector cores}
  - {name: cube, file: 2_cube.asc, change: A matrix product on the Cubes}
columns: [energy, power, dynamic, flops]

sweeps:
  - name: clock
    key: clock
    title: Clock of the cores
    values: [650MHz, 1000MHz, 1300MHz, 1850MHz, 2400MHz]
    versions: [vector, cube]
    figures: [time, energy, dynamic]
  - name: taps
    title: Taps of the filter
    values: [16, 32, 48, 64]
    versions: [vector, cube]
    figures: [time, energy]

claims:
  - says: The Cubes are fastest
    holds: time(few-cores) > time(vector) > time(cube)
  - says: But the Vector units take less energy
    holds: energy(cube) / energy(vector) > 1.2
  - says: Few cores draw the least power
    holds: power(few-cores) < power(vector) < power(cube)
  - says: And take the most energy
    holds: energy(few-cores) > energy(cube)
  - says: Though their work costs the same
    holds: 0.97 < dynamic(few-cores) / dynamic(vector) < 1.03
  - says: The Cubes save energy at a lower clock
    holds: energy(cube, clock=1300MHz) / energy(cube, clock=1850MHz) < 0.95
  - says: For the Vector units that gains nothing
    holds: 0.98 < energy(vector, clock=1300MHz) / energy(vector, clock=1850MHz) < 1.05
  - says: Once the voltage is at its floor, slower is dearer
    holds: energy(cube, clock=650MHz) > energy(cube, clock=1000MHz) > energy(cube, clock=1300MHz)
  - says: If the chip stays on anyway, the Vector units too save by running slower
    holds: dynamic(vector, clock=1300MHz) / dynamic(vector, clock=1850MHz) < 0.9
  - says: But only down to that floor
    holds: 0.98 < dynamic(vector, clock=650MHz) / dynamic(vector, clock=1300MHz) < 1.02
  - says: With a short filter the cheaper version is also the faster
    holds: time(vector, taps=16) / time(cube, taps=16) < 1 < energy(cube, taps=16) / energy(vector, taps=16)

exercise:
  starter: 2_cube.asc
  solution: solution.asc
  files: [problem.h, band_product.h, ../common/tile_product.h, ../common/cores.h]
  cases: [{taps: 1, channels: 256}, {taps: 64, channels: 768}]
  goals:
    - {says: At most 60 % of the starter's energy, holds: energy(yours) / energy(starter) < 0.6}
    - {says: And no slower, holds: time(yours) < time(starter)}
