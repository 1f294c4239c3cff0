title: The FFT of an image
summary: Strided columns, or rows, transpose, rows
order: 38
chips: [ascend910b1, classroom]

versions:
  - {name: strided, file: 1_strided.asc, change: Columns where they lie, advice: strided-access}
  - {name: transposed, file: 2_transposed.asc, change: "Rows, transpose, rows", arguments: {transpositions: 1}}
  - {name: turned_back, file: 2_transposed.asc, change: And transpose the result}
columns: [launches, l2_bytes, vector, mte2, mte3]

sweeps:
  - name: side
    title: Side of the image
    values: [64, 128, 512]

claims:
  - says: Strided columns move many times the bytes
    holds: l2_bytes(strided) / l2_bytes(transposed) > 7
  - says: Yet transposing gains only about a third at 256 pixels a side
    holds: 1.2 < time(strided) / time(transposed) < 1.5
  - says: A second transposition takes some of that back
    holds: time(transposed) < time(turned_back) < time(strided)
  - says: On a small image it gains less
    holds: 1 < time(strided, side=64) / time(turned_back, side=64) < time(strided) / time(turned_back)
  - says: On a large one it gains more, even turned back
    holds: time(strided, side=512) / time(turned_back, side=512) > 1.6
  - says: The classroom chip hides the strided copies, and transposing gains next to nothing
    holds: 0.9 < time(strided) / time(transposed) < 1.1
    chip: classroom
  - says: There the second transposition makes it a loss
    holds: time(turned_back) > time(strided)
    chip: classroom

exercise:
  starter: 1_strided.asc
  solution: solution.asc
  files: [problem.h, rows.h, ../fft/stockham.h, ../fft/planes.h, ../fft/roots.h, ../common/cores.h]
  cases: [{side: 16}]
  goals:
    - {says: At least 1.5 times as fast as the starter, holds: time(starter) / time(yours) > 1.5}
