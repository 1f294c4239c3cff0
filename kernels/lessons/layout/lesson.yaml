title: Layout
summary: Transpose NCHW to NHWC, or turn the loop round
order: 22
chips: [ascend910b1, classroom]

versions:
  - {name: nchw, file: 1_nchw.asc, change: Fetch each pixel's channels, advice: strided-access}
  - {name: nhwc, file: 2_nhwc.asc, change: Transpose first}
  - {name: across, file: 3_across_pixels.asc, change: "NCHW, with pixels in the lanes"}
columns: [launches, l2_bytes, dram_read, mte2]

sweeps:
  - name: pixels
    title: Pixels (256 B each)
    values: [64, 256, 1024, 4096, 16384]

claims:
  - says: Transposing pays, its own time included
    holds: time(nchw) / time(nhwc) > 1.4
  - says: Turning the loop round pays more
    holds: time(nhwc) / time(across) > 1.6
  - says: DRAM gives the same bytes either way
    holds: 0.99 < dram_read(nchw) / dram_read(across) < 1.01
  - says: At 64 KiB the second launch eats the gain
    holds: 0.85 < time(nchw, pixels=256) / time(nhwc, pixels=256) < 1.15
  - says: Below that, transposing loses
    holds: time(nhwc, pixels=64) > time(nchw, pixels=64)
  - says: At 4 MiB the gain has grown past three times
    holds: time(nchw, pixels=16384) / time(nhwc, pixels=16384) > 3
  - says: With a slow DRAM the gain is small
    holds: 1 < time(nchw) / time(nhwc) < 1.5
    chip: classroom

exercise:
  starter: starter.asc
  solution: solution.asc
  files: [problem.h, ../common/cores.h]
  cases: [{pixels: 16}, {pixels: 1088}]
  goals:
    - {says: At least three times as fast as the starter, holds: time(starter) / time(yours) > 3}
