title: Strided access
summary: Lay data out so that what is read together lies together
order: 18
chips: [classroom, ascend910b1]
set: [cores.count=1]

versions:
  - {name: strided, file: 1_strided.asc, change: Copy one float in every 64, advice: strided-access}
  - {name: whole, file: 2_whole.asc, change: "Copy everything, and pick in UB"}
  - {name: contiguous, file: 3_contiguous.asc, change: Keep each field in its own array}
columns: [dram_read, dram_use, mte2, bound]

sweeps:
  - name: stride
    title: Floats in a record
    values: [1, 2, 4, 8, 16, 32, 64]
    figures: [time, dram_read]

claims:
  - says: Contiguous data is over ten times as fast
    holds: time(strided) / time(contiguous) > 10
  - says: A strided read uses a sixteenth of each line
    holds: 15.9 < dram_read(strided) / dram_read(contiguous) < 16.1
  - says: Yet it is the number of bursts that costs, and not the stride
    holds: time(strided, stride=64) / time(strided, stride=1) < 1.15
  - says: Copying everything wins at small strides
    holds: time(strided, stride=4) / time(whole, stride=4) > 4
  - says: And loses at a stride of 64
    holds: time(whole) > time(strided)
  - says: With the 910B1's wide DRAM it still wins there
    holds: time(whole) < time(strided)
    chip: ascend910b1

exercise:
  starter: starter.asc
  solution: solution.asc
  files: [columns.h]
  cases: [{rows: 37, columns: 72}]
  goals:
    - says: At least 10 times as fast as the starter
      holds: time(starter) / time(yours) > 10
