title: Threads and memory
summary: Coalescing, shared memory and its banks
order: 60
chips: [ascend950pr]

versions:
  - {name: direct, file: 1_direct.asc, change: Straight from place to place, advice: uncoalesced}
  - {name: shared, file: 2_shared.asc, change: Through a tile in shared memory, advice: bank-conflict}
  - {name: padded, file: 3_padded.asc, change: Two floats after each row of the tile}
columns: [requests, ways, l2_bytes, warp_instructions]
figures:
  requests: {title: Requests per access, format: number, field: simt.requests_per_access, over_launches: mean}
  ways: {title: Conflict ways, format: number, field: simt.conflict_ways, over_launches: mean}
  warp_instructions: {title: Warp instructions, format: count, field: simt.instructions}

sweeps:
  - name: threads
    title: Threads in a block
    values: [64, 256, 512, 1024]
    versions: [padded]
  - name: tiles
    title: Floats for each thread
    values: [1, 4, 16]
    versions: [padded]

claims:
  - says: Each step is faster
    holds: time(direct) > time(shared) > time(padded)
  - says: Shared memory brings each access down to one request
    holds: requests(direct) > 16 > 1.01 > requests(shared)
  - says: Although it takes more instructions
    holds: warp_instructions(shared) > warp_instructions(direct)
  - says: Padding removes the conflicts
    holds: ways(shared) > 16 > 2 > ways(padded)
  - says: The largest block is the fastest
    holds: time(padded, threads=64) > time(padded, threads=256) > time(padded, threads=1024)
  - says: Four floats a thread beat one
    holds: time(padded, tiles=1) / time(padded, tiles=4) > 1.25
  - says: Sixteen leave cores idle, and lose
    holds: time(padded, tiles=16) / time(padded, tiles=4) > 2

exercise:
  starter: starter.asc
  solution: solution.asc
  files: [row_sums.h]
  cases: [{rows: 1, width: 1}, {rows: 77, width: 45}]
  goals:
    - {says: At least six times as fast as the starter, holds: time(starter) / time(yours) > 6}
    - {says: Under two requests for each access, holds: requests(yours) < 2}
