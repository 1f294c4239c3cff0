title: The FFT
summary: Less work against friendlier access
order: 36
chips: [ascend910b1, classroom]

versions:
  - {name: dft, file: 1_dft.asc, change: "The definition, vectorised"}
  - {name: cooley_tukey, file: 2_cooley_tukey.asc, change: "The textbook's FFT, scalar", advice: scalar-loop}
  - {name: stockham, file: 3_stockham.asc, change: An FFT of long vectors}
  - {name: blocked, file: 4_blocked.asc, change: A strip at a time}
columns: [flops, scalar, vector, ub, bound]

sweeps:
  - name: n
    title: Points
    values: [256, 1024, 4096]
  - name: cores
    title: Cores, for 65,536 points
    values: [1, 4, 16, 32]
    versions: [blocked]
    arguments: {n: 65536}

claims:
  - says: An FFT does under a hundredth of the operations
    holds: flops(dft) / flops(stockham) > 100
  - says: Yet the scalar FFT is only about twice as fast as the vectorised definition
    holds: 1.6 < time(dft) / time(cooley_tukey) < 2.5
  - says: On fewer points it gains next to nothing
    holds: time(dft, n=256) / time(cooley_tukey, n=256) < 1.25
  - says: And on more it pulls away
    holds: time(dft, n=4096) / time(cooley_tukey, n=4096) > 4
  - says: Stockham has both advantages
    holds: time(cooley_tukey) / time(stockham) > 20
  - says: Blocking loses while everything fits
    holds: time(blocked) > time(stockham)
  - says: But goes on where Stockham has no room
    holds: fits(blocked, n=4096) > fits(stockham, n=4096)
  - says: And its strips can go to different cores
    holds: time(blocked, cores=1) / time(blocked, cores=16) > 7

exercise:
  starter: 2_cooley_tukey.asc
  solution: solution.asc
  files: [problem.h, planes.h, roots.h]
  cases: [{n: 16}, {n: 128}]
  goals:
    - {says: At least 1.7 times as fast as the starter, holds: time(starter) / time(yours) > 1.7}
