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
  - {name: thinned, file: 5_thinned.asc, change: Send one point in seven}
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

claims:
  - says: The kernels are a small part of the first version's time
    holds: time(fresh) / total(fresh) < 0.15
  - says: Reused, pinned buffers gain
    holds: total(fresh) / total(reused) > 1.4
  - says: Zero-copy gains a little more, though its kernel is slower
    holds: total(reused) / total(zero-copy) > 1 > time(reused) / time(zero-copy)
  - says: Two streams give the most frames a second
    holds: frame(reused) > frame(zero-copy) > frame(overlapped)
  - says: But a short run does not repay their buffers
    holds: total(overlapped) > total(zero-copy)
  - says: On small clouds they lose even to one stream
    holds: total(overlapped, points=2000) > total(reused, points=2000)
  - says: Sending less gains most
    holds: total(overlapped) / total(thinned) > 2

exercise:
  starter: starter.asc
  solution: solution.asc
  files: [problem.h, field.h]
  cases: [{points: 2000, frames: 3}]
  goals:
    - says: At least 4 times as fast as the starter, end to end
      holds: total(starter) / total(yours) > 4
