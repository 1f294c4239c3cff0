title: Double buffering
summary: Load one tile while another is computed
order: 14
chips: [classroom, ascend910b1]
set: [cores.count=1]

versions:
  - {name: serial, file: 1_serial.asc, change: "One buffer in, one out", advice: double-buffer}
  - {name: overlapped, file: 2_overlapped.asc, change: Two buffers in each queue}
  - {name: prefetched, file: 3_prefetched.asc, change: Ask for the next tile first}
columns: [overlap, mte2, vector, mte3, ub]

sweeps:
  - name: tile
    title: Floats in a tile
    values: [256, 1024, 4096, 16384, 32768, 49152]
    versions: [serial, overlapped]

claims:
  - says: A second buffer makes the kernel faster
    holds: time(serial) / time(overlapped) > 1.4
  - says: The Vector unit then hardly waits
    holds: vector(overlapped) > 0.9 > 0.7 > vector(serial)
  - says: Prefetching adds nothing here
    holds: 0.98 < time(overlapped) / time(prefetched) < 1.02
  - says: Small tiles cost more than the second buffer saves
    holds: time(overlapped, tile=256) > time(serial, tile=4096)
  - says: The largest tile that fits is not the fastest
    holds: time(overlapped, tile=32768) > time(overlapped, tile=16384)
  - says: Two buffers run out of UB sooner
    holds: fits(serial, tile=49152) > fits(overlapped, tile=49152)

exercise:
  starter: starter.asc
  solution: solution.asc
  files: [rows.h]
  cases: [{rows: 1}, {rows: 7, width: 1000}]
  goals:
    - says: At least 1.3 times as fast as the starter
      holds: time(starter) / time(yours) > 1.3
    - says: The pipes overlap
      holds: overlap(yours) > 0.8
