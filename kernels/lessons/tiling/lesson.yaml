title: Tiling over cores
summary: Give every core work, and the same amount
order: 20
chips: [classroom, ascend910b1]

versions:
  - {name: one-core, file: 1_one_core.asc, change: One block, advice: idle-cores}
  - {name: bands, file: 2_bands.asc, change: "A band for each core, the rest to the last", advice: imbalance}
  - {name: tiles, file: 3_tiles.asc, change: "Tiles of 64 x 64, dealt in turn"}
columns: [cores, balance, chip_use, throughput]

sweeps:
  - name: tile
    title: Side of a tile
    values: [24, 32, 48, 64, 96, 128]
    versions: [tiles]
  - name: cores
    key: cores.count
    title: Cores
    values: [8, 16, 32, 48, 64]
    versions: [bands, tiles]

claims:
  - says: All cores are over 8 times as fast as one, even out of balance
    holds: time(one-core) / time(bands) > 8
  - says: Balance gains nearly as much as twice the cores
    holds: time(bands) / time(tiles) > 1.7
  - says: The use of the chip rises at each step
    holds: chip_use(one-core) < 0.04 < chip_use(bands) < 0.5 < 0.7 < chip_use(tiles)
  - says: Small tiles are slower
    holds: time(tiles, tile=24) / time(tiles, tile=64) > 1.5
  - says: So are large ones, which leave cores idle
    holds: time(tiles, tile=128) / time(tiles, tile=64) > 1.4
  - says: 48 cores are no faster than 32 on 64 tiles
    holds: time(tiles, cores=32) / time(tiles, cores=48) < 1.05
  - says: With bands, more cores can be slower
    holds: time(bands, cores=64) > time(bands, cores=32)

exercise:
  starter: starter.asc
  solution: solution.asc
  arguments: {height: 128}
  cases: [{height: 45, width: 64}]
  goals:
    - says: At least 1.7 times as fast as the starter
      holds: time(starter) / time(yours) > 1.7
    - says: A balance of over 90 %
      holds: balance(yours) > 0.9
