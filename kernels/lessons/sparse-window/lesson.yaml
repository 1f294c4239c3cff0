title: Skipping zeros
summary: Multiply only the window of a matrix that is not zero
order: 34
chips: [classroom, ascend910b1]
set: [cores.count=1]

versions:
  - {name: dense, file: 1_dense.asc, change: Whole weight matrices}
  - {name: window, file: 2_window.asc, change: Only each tile's window}
columns: [flops, cube, scalar, bound]

sweeps:
  - name: size
    title: Side of the input, which is doubled
    values: [10, 32, 64, 128, 256, 640]
  - name: scale
    title: Enlargement of 10 x 10 pixels
    values: [2, 10, 40]
    arguments: {size: 10}
    figures: [flops, time]
  - name: tile
    title: Side of a tile
    values: [16, 32, 64, 128]
    versions: [window]
    figures: [time, flops]

claims:
  - says: The windows are about four times as fast
    holds: time(dense) / time(window) > 3.5
  - says: The gain grows with the image
    holds: time(dense, size=640) / time(window, size=640) > 9
  - says: From 10 x 10 to 100 x 100 there is nothing to skip
    holds: 0.999 < flops(dense, scale=10) / flops(window, scale=10) < 1.001
  - says: And finding that out costs a little
    holds: time(window, scale=10) > time(dense, scale=10)
  - says: Smaller tiles do less arithmetic
    holds: flops(window, tile=16) < flops(window, tile=64)
  - says: But take longer
    holds: time(window, tile=16) > time(window, tile=32) > time(window, tile=64)
  - says: On the 910B1 the scalar unit takes about half of the gain
    holds: 2.3 > time(dense) / time(window) > 1.6
    chip: ascend910b1

exercise:
  starter: starter.asc
  solution: solution.asc
  files: [running.h, ../common/tile_product.h]
  cases: [{rows: 16}, {rows: 208}]
  goals:
    - {says: At least 1.7 times as fast as the starter, holds: time(starter) / time(yours) > 1.7}
