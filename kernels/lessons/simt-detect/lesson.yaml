title: Detecting objects with threads
summary: Fuse the passes, let a warp speak with one voice, and halve the input
order: 62
chips: [ascend950pr]

versions:
  - {name: passes, file: 1_passes.asc, change: "Three passes to decode, and an atomic for each box", advice: atomics}
  - {name: fused, file: 2_fused.asc, change: One pass to decode, advice: atomics}
  - {name: warps, file: 3_warps.asc, change: An atomic for each warp}
  - {name: half, file: 4_half.asc, change: Logits in half}
columns: [launches, dram_read, lanes, candidates, kept, corner_error]
figures:
  lanes: {title: Active lanes, format: number, field: simt.active_lanes, over_launches: mean}
  requests: {title: Requests per access, format: number, field: simt.requests_per_access, over_launches: mean}
  candidates: {title: Candidates, format: count}
  kept: {title: Boxes kept, format: count}
  corner_error: {title: Worst corner in pixels, format: number}

sweeps:
  - name: stages
    title: Stages (1 is decoding alone)
    values: [1, 2]
    versions: [passes, fused, half]
  - name: objects
    title: Objects in the scene
    values: [1, 10, 50]
    versions: [fused, warps]

claims:
  - says: Each step after fusing is faster
    holds: time(fused) > time(warps) > time(half)
  - says: Fusing alone changes little in decoding
    holds: 0.9 < time(passes, stages=1) / time(fused, stages=1) < 1.1
  - says: Or in the whole
    holds: 0.9 < time(passes) / time(fused) < 1.1
  - says: An atomic for each warp more than halves the whole
    holds: time(fused) / time(warps) > 2
  - says: While no more lanes are active
    holds: lanes(warps) / lanes(fused) < 1.05
  - says: With one object there is little to gain
    holds: time(fused, objects=1) / time(warps, objects=1) < 1.25
  - says: Half the bytes about halve the decoding
    holds: 1.6 < time(fused, stages=1) / time(half, stages=1) < 2.2
  - says: Half moves no corner by a tenth of a pixel
    holds: corner_error(warps) < 0.001 < corner_error(half) < 0.1

exercise:
  starter: starter.asc
  solution: solution.asc
  files: [problem.h, boxes.h]
  goals:
    - {says: At least 1.7 times as fast as the starter, holds: time(starter) / time(yours) > 1.7}
    - {says: Under eight requests for each access, holds: requests(yours) < 8}
