title: The host link
summary: Why a fast kernel makes a slow program
order: 50
chips: [classroom, ascend910b1]
headline: total

versions:
  - {name: fresh, file: 1_fresh.asc, change: Allocate and copy for each frame, advice: host-transfer}
  - {name: reused, file: 2_reused.asc, change: "Allocate once, in pinned memory", advice: host-transfer}
  - {name: zero-copy, file: 3_zero_copy.asc, change: The kernel reads the host's memory}
  - {name: overlapped, file: 4_overlapped.asc, change: Copy on two streams, advice: host-transfer}
  - {name: packed, file: 5_packed.asc, change: "Send 16 bits for each coordinate, and expand them on the chip"}
  - {name: thinned, file: 6_thinned.asc, change: Send one point in seven}
columns: [time, transfers, allocation, frame, error_mm]
figures:
  frame: {title: From frame to frame, format: time}
  error_mm: {title: Mean error in mm, format: number}

sweeps:
  - name: points
    title: Points in a cloud
    values: [2000, 10000, 70000]
    versions: [fresh, reused, zero-copy, overlapped]
    figures: [total, frame]
  - name: link
    key: host.bandwidth
    title: Speed of the link
    values: [5GB/s, 10GB/s, 15GB/s, 20GB/s, 40GB/s]
    versions: [overlapped, packed]
    figures: [frame]

claims:
  - says: The kernels are a small part of the first version's time
    holds: time(fresh) / total(fresh) < 0.15
  - says: Reused, pinned buffers gain
    holds: total(fresh) / total(reused) > 1.4
  - says: Zero-copy gains a little more, though its kernel is slower
    holds: total(reused) / total(zero-copy) > 1 > time(reused) / time(zero-copy)
  - says: Two streams give more frames a second
    holds: frame(reused) > frame(zero-copy) > frame(overlapped)
  - says: But a short run does not repay their buffers
    holds: total(overlapped) > total(zero-copy)
  - says: On small clouds they lose even to one stream
    holds: total(overlapped, points=2000) > total(reused, points=2000)
  - says: Packing nearly doubles the frames a second
    holds: frame(overlapped) / frame(packed) > 1.9
  - says: And the field is the same
    holds: error_mm(packed) < 0.001
  - says: It still pays on a link of 15 GB/s
    holds: frame(overlapped, link=15GB/s) > frame(packed, link=15GB/s)
  - says: And no longer on one of 20 GB/s
    holds: frame(overlapped, link=20GB/s) < frame(packed, link=20GB/s)
  - says: Thinning gains most
    holds: total(packed) / total(thinned) > 1.5

exercise:
  starter: starter.asc
  solution: solution.asc
  files: [problem.h, field.h]
  cases: [{points: 2000, frames: 3}]
  goals:
    - says: At least 4 times as fast as the starter, end to end
      holds: total(starter) / total(yours) > 4
