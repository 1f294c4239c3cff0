# Energy, power and area at 7 nm. No energy of a single operation is published for these chips, so the figures come from
# papers on others, and are anchored to whole Ascend chips: docs/energy.md says how. Beside the sources of a2.yaml:
#   liao      Liao et al., "Ascend", HPCA 2021, Table 3, as others quote it
#   jouppi    Jouppi et al., "Ten Lessons", ISCA 2021
#   antepara  Antepara et al., SC 2025, on an A100, as others quote it
#   neusim    platformxlab/NeuSim's figures for a TPUv4
#   anchored  chosen to match the area or the idle power of whole chips

energy:
  cube_8bit: 0.14 pJ # jouppi: 0.10 of 0.72 of the 16-bit figure
  cube_16bit: 1.02 pJ # liao: 0.78 pJ, taken to be at `voltage.floor`
  cube_32bit: 2.39 pJ # jouppi: 1.69 of 0.72 of the 16-bit figure
  vector: 2.34 pJ # liao: 460 pJ for 256 B, likewise at `voltage.floor`
  scalar: 30 pJ # assumed
  sram: 0.89 pJ # jouppi: with `sram_root`, the line through its 8 KB, 32 KB and 1 MB
  sram_root: 0.86 pJ # jouppi
  wire: 1.1 pJ # antepara: 38 pJ for a byte from L2, less its array, over the side of that die
  dram: 47 pJ # neusim: 15.4 pJ for controller and PHY, and 32 pJ in HBM2 (O'Connor et al., MICRO 2017)
  host_link: 31 pJ # assumed: twice a PCIe 4.0 transmitter's (Bae et al., Electronics 2021)

voltage:
  nominal: 0.81 V # what owners read on a 910B2 at 1800 MHz
  floor: 0.71 V # assumed: where `per_ghz` leads from there
  knee: 1300 MHz # assumed: as recalled from Wang et al., ASPLOS 2025
  per_ghz: 0.2 V # neusim

power:
  leakage: 0.1 W # anchored: with `rest`, to the 910 and 910B. It is half of what neusim gives its memories and matrix units
  dram: 8.3 W # neusim
  rest: 15 W # anchored: the 910B1 and 910B3 idle at 88 to 101 W
  cap: 400 W # what a 910B2 keeps to; assumed for its kin

area:
  cube: 2.57 mm2 # liao
  vector: 0.7 mm2 # liao
  scalar: 0.02 mm2 # liao: 0.04 mm2 for two operations a cycle
  sram: 0.88 mm2 # jouppi: at most, from the TPUv4i's floor plan
  path: 0.05 mm2 # assumed
  network: 40 mm2 # anchored: with `rest`, to the dies of the 910 and the 910B
  dram: 26 mm2 # an HBM2e PHY of 10.45 mm2 for 400 GB/s (PrincetonUniversity/LLMCompass)
  host_link: 307 mm2 # 16 lanes of 0.48 mm2 for 25 GB/s, likewise
  rest: 90 mm2 # anchored
