title: Vectorising
summary: Give the loop over channels to the Vector unit
order: 10
chips: [classroom, ascend910b1]
set: [cores.count=1]

versions:
  - {name: scalar, file: 1_scalar.asc, change: "One value at a time, weights and all", advice: scalar-loop}
  - {name: table, file: 2_table.asc, change: The weights come from a table, advice: scalar-loop}
  - {name: vector, file: 3_vector.asc, change: One call for all channels}
columns: [scalar, vector, bound]

sweeps:
  - name: channels
    title: Channels
    values: [1, 4, 16, 64, 256]

claims:
  - says: The table gains a small factor
    holds: 3 < time(scalar) / time(table) < 6
  - says: The Vector unit gains far more
    holds: time(table) / time(vector) > 40
  - says: With one channel it gains nothing
    holds: time(scalar, channels=1) / time(vector, channels=1) < 1.1
  - says: With four it gains little over the table
    holds: time(table, channels=4) / time(vector, channels=4) < 4
  - says: 64 channels cost the vector version no more than one
    holds: time(vector, channels=64) / time(vector, channels=1) < 1.1
  - says: The scalar unit still sets its pace
    holds: scalar(vector) > vector(vector)

exercise:
  starter: starter.asc
  solution: solution.asc
  files: [clip.h]
  cases: [{pixels: 3, channels: 72}]
  goals:
    - says: At least 80 times as fast as the starter
      holds: time(starter) / time(yours) > 80
