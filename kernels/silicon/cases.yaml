# Kernels that were measured on real chips, and the twin of each. `davsim validate` reads this file.
# This project measured none of them: each figure is as its source gives it.
# docs/validate.md gives the format. No source says what L2 held, so `l2` follows from how it ran its kernels.

sources:
  - origin: mirror-cann/asc-devkit@82b89a15f263:examples/01_simd_cpp_api/05_best_practices/00_vector_compute/add_high_performance/add.asc
    credit: &samples Huawei's Ascend C samples (CANN Open Software License 2.0), figures from each README
    chip: ascend910b1
    l2: empty
    cases:
      - id: add.case0
        family: add
        role: fit
        twin: [add.asc, BLOCKS=1, TILE=4096, SCALAR_LOOP=1]
        run_seconds: 15
        time_us: 1239689.1
        aiv: {core: 1239688.63, vector: 0.015, scalar: 1233742.494, mte2: 5916.341, mte3: 2485.465}
      - id: add.case1
        family: add
        role: fit
        twin: [add.asc, BLOCKS=1, TILE=4096]
        time_us: 6909.6
        aiv: {core: 6909.14, vector: 761.65, scalar: 231.166, mte2: 6208.762, mte3: 2613.205}
      - id: add.case2
        family: add
        role: fit
        twin: [add.asc, TILE=4096]
        time_us: 306.58
        aiv: {core: 297.14, vector: 15.885, scalar: 8.219, mte2: 215.485, mte3: 54.33}
      - id: add.case3
        family: add
        role: fit
        twin: [add.asc]
        time_us: 268.5
        aiv: {core: 261.5, vector: 12.845, scalar: 2.833, mte2: 184.369, mte3: 57.354}
      - id: add.case4
        family: add
        role: fit
        twin: [add.asc, BUFFERS=2]
        time_us: 264.02
        aiv: {core: 257.56, vector: 12.846, scalar: 2.796, mte2: 250.528, mte3: 84.988}
      - id: add.case5
        family: add
        role: fit
        twin: [add.asc, BUFFERS=2, BYPASS_L2=1]
        time_us: 187.68
        aiv: {core: 185.15, vector: 12.846, scalar: 4.479, mte2: 175.997, mte3: 160.291}
      - id: add.case6
        family: add
        role: fit
        twin: [add.asc, BUFFERS=2, BYPASS_L2=1, TILE=16256, STAGGERED=1]
        time_us: 184.52
        aiv: {core: 178.49, vector: 6.954, scalar: 3.424, mte2: 171.611, mte3: 121.442}

  - origin: mirror-cann/asc-devkit@82b89a15f263:examples/01_simd_cpp_api/05_best_practices/04_memory_access/data_copy
    credit: *samples
    chip: ascend910b1
    l2: empty
    cases:
      - id: copy_gm2ub.s1
        family: copy_gm2ub
        role: fit
        twin: [load.asc, TILE_ROWS=1, TILE_COLUMNS=64]
        run_seconds: 6
        time_us: 564.84
        aiv: {mte2: 548.161}
      - id: copy_gm2ub.s2
        family: copy_gm2ub
        role: fit
        twin: [load.asc, TILE_COLUMNS=64]
        time_us: 233.54
        aiv: {mte2: 220.772}
      - id: copy_gm2ub.s3
        family: copy_gm2ub
        role: fit
        twin: [load.asc]
        time_us: 215.82
        aiv: {mte2: 202.657}
      - id: copy_gm2ub.s4
        family: copy_gm2ub
        role: fit
        twin: [load.asc, COLUMNS=12287]
        limit: 0.25
        time_us: 275.3
        aiv: {mte2: 259.047}
      - id: copy_gm2ub.s5
        family: copy_gm2ub
        role: fit
        twin: [load.asc, PASSES=4]
        time_us: 828.06
        aiv: {core: 816.05}
        l2_reads: {hits: 429, misses: 9437187}
      - id: copy_gm2ub.s6
        family: copy_gm2ub
        role: fit
        twin: [load.asc, PASSES=4, SLICES=4]
        time_us: 365.74
        aiv: {core: 354.56}
        l2_reads: {hits: 7078317, misses: 2359299}
      - id: copy_gm2ub.s7
        family: copy_gm2ub
        role: fit
        twin: [load.asc, ROWS=6144, COLUMNS=512, TILE_COLUMNS=64, ALL_BANDS=1, TILE_ROWS=128]
        limit: 0.25
        time_us: 539.42
        aiv: {mte2: 474.717}
      - id: copy_gm2ub.s8
        family: copy_gm2ub
        role: fit
        twin: [load.asc, ROWS=6144, COLUMNS=512, TILE_COLUMNS=64, ALL_BANDS=1, TILE_ROWS=128, ROTATED=1]
        limit: 0.25
        time_us: 328.88
        aiv: {mte2: 307.38}
      - id: copy_gm2l1.s1
        family: copy_gm2l1
        role: fit
        twin: [load.asc, TO_L1=1, TILE_COLUMNS=64]
        time_us: 300.7
        aic: {mte2: 283.508}
      - id: copy_gm2l1.s2
        family: copy_gm2l1
        role: fit
        twin: [load.asc, TO_L1=1, TILE_COLUMNS=256]
        time_us: 230.24
        aic: {mte2: 214.519}
      - id: copy_gm2l1.s3
        family: copy_gm2l1
        role: fit
        twin: [load.asc, TO_L1=1, TILE_COLUMNS=256, COLUMNS=12287]
        limit: 0.25
        time_us: 438.76
        aic: {mte2: 422.515}
      - id: copy_gm2l1.s4
        family: copy_gm2l1
        role: fit
        twin: [load.asc, TO_L1=1, PASSES=4]
        time_us: 899.34
        aic: {core: 872.19}
        l2_reads: {hits: 592, misses: 9437192}
      - id: copy_gm2l1.s5
        family: copy_gm2l1
        role: fit
        twin: [load.asc, TO_L1=1, PASSES=4, SLICES=4]
        time_us: 414.96
        aic: {core: 397.8}
        l2_reads: {hits: 7078194, misses: 2359300}
      - id: copy_gm2l1.s6
        family: copy_gm2l1
        role: fit
        twin: [load.asc, TO_L1=1, ROWS=6144, COLUMNS=512, TILE_COLUMNS=64, ALL_BANDS=1, TILE_ROWS=256]
        limit: 0.25
        time_us: 278.56
        aic: {mte2: 240.198}
      - id: copy_gm2l1.s7
        family: copy_gm2l1
        role: fit
        twin: [load.asc, TO_L1=1, ROWS=6144, COLUMNS=512, TILE_COLUMNS=64, ALL_BANDS=1, TILE_ROWS=256, ROTATED=1]
        limit: 0.25
        time_us: 221.34
        aic: {mte2: 209.8}

  - origin: mirror-cann/asc-devkit@82b89a15f263:examples/01_simd_cpp_api/05_best_practices/04_memory_access/bank_conflict_nd2nz/bank_conflict_nd2nz.asc
    credit: *samples
    chip: ascend910b1
    l2: empty
    cases:
      - id: nd2nz.s1
        family: nd2nz
        role: fit
        twin: [nd_to_nz.asc]
        time_us: 151.42
        aiv: {core: 138.0, vector: 47.79, scalar: 6.586, mte2: 113.856, mte3: 76.76}
      - id: nd2nz.s2
        family: nd2nz
        role: fit
        twin: [nd_to_nz.asc, STRIP_PITCH=145]
        time_us: 144.00
        aiv: {core: 131.44, vector: 7.133, scalar: 7.76, mte2: 115.405, mte3: 76.532}

  - origin: mirror-cann/asc-devkit@82b89a15f263:examples/01_simd_cpp_api/05_best_practices/01_matrix_compute/matmul_high_performance/matmul.h
    credit: *samples
    chip: ascend910b1
    l2: empty
    cases:
      - id: matmul_api.case0
        family: matmul_api
        role: fit
        twin: [matmul_api.asc, CORE_M=8192, CORE_N=8192, BASE_M=64, BASE_N=64]
        run_seconds: 45
        time_us: 759363.98
        aic: {core: 759363.46, cube: 141699.459, scalar: 508787.509, mte1: 162104.184, mte2: 582515.828, fixpipe: 34303.063}
      - id: matmul_api.case1
        family: matmul_api
        role: fit
        twin: [matmul_api.asc, CORE_M=8192, CORE_N=8192]
        run_seconds: 16
        time_us: 249467.08
        aic: {core: 249466.54, cube: 81477.188, scalar: 63608.818, mte1: 52003.703, mte2: 195613.432, fixpipe: 11313.746}
      - id: matmul_api.case2
        family: matmul_api
        role: fit
        twin: [matmul_api.asc, CORE_M=4096, CORE_N=683]
        run_seconds: 23
        time_us: 12541.22
        aic: {core: 12537.56, cube: 3462.802, scalar: 2987.47, mte1: 2260.551, mte2: 10177.798, fixpipe: 875.439}
      - id: matmul_api.case3
        family: matmul_api
        role: fit
        twin: [matmul_api.asc]
        run_seconds: 23
        time_us: 12283.84
        aic: {core: 10870.96, cube: 3394.884, scalar: 2656.33, mte1: 2166.824, mte2: 8616.671, fixpipe: 488.829}
      - id: matmul_api.case4
        family: matmul_api
        role: fit
        twin: [matmul_api.asc, MDL=1]
        run_seconds: 10
        time_us: 5039.86
        aic: {core: 4487.89, cube: 3116.472, scalar: 2073.97, mte1: 2332.914, mte2: 4051.458, fixpipe: 44.749}
      - id: matmul_api.case5
        family: matmul_api
        role: fit
        twin: [matmul_api.asc, MDL=1, DEEP_L1=1]
        run_seconds: 11
        time_us: 4156.76
        aic: {core: 3925.61, cube: 3352.087, scalar: 1464.492, mte1: 2750.454, mte2: 3778.555, fixpipe: 47.853}
      - id: matmul_api.case6
        family: matmul_api
        role: fit
        twin: [matmul_api.asc, MDL=1, DEEP_L1=1, CORE_M=1024, ROUNDS=2]
        run_seconds: 10
        time_us: 4088.36
        aic: {core: 3786.26, cube: 3254.31, scalar: 1753.463, mte1: 2680.849, mte2: 3625.42, fixpipe: 47.398}
      - id: matmul_api.case8
        family: matmul_api
        role: fit
        twin: [matmul_api.asc, MDL=1, STATIC_TILING=1, CORE_M=1024, ROUNDS=2]
        run_seconds: 8
        time_us: 4012.44
        aic: {core: 3559.06, cube: 3076.396, scalar: 1026.069, mte1: 2533.512, mte2: 3435.584, fixpipe: 272.576}

  - origin: mirror-cann/asc-devkit@82b89a15f263:examples/01_simd_cpp_api/05_best_practices/01_matrix_compute/matmul_basic_api_high_performance/mmad.asc
    credit: *samples
    chip: ascend910b1
    l2: empty
    cases:
      - id: matmul_basic.s1
        family: matmul_basic
        role: fit
        twin: [matmul_basic.asc]
        run_seconds: 7
        time_us: 4121.16
        aic: {core: 3670.7, cube: 3081.664, scalar: 337.343, mte1: 2538.348, mte2: 3552.248, fixpipe: 160.405}
      - id: matmul_basic.s2
        family: matmul_basic
        role: fit
        twin: [matmul_basic.asc, CORE_M=1024, ROUNDS=2]
        run_seconds: 8
        time_us: 4081.64
        aic: {core: 3636.85, cube: 3082.158, scalar: 345.139, mte1: 2553.064, mte2: 3487.068, fixpipe: 161.812}

  - origin: mirror-cann/asc-devkit@82b89a15f263:examples/01_simd_cpp_api/05_best_practices/03_fusion_compute/matmul_gelu_high_performance/mmad_gelu.asc
    credit: *samples
    chip: ascend910b1
    l2: empty
    cases:
      - id: matmul_gelu.s1
        family: matmul_gelu
        role: fit
        twin: [matmul_basic.asc, GELU=1]
        run_seconds: 8
        time_us: 4236.944
        aic: {core: 3770.16, cube: 3083.235, scalar: 531.971, mte1: 2520.852, mte2: 3687.839, fixpipe: 193.933}
        aiv: {core: 3773.6, vector: 174.327, scalar: 2.016, mte2: 90.315, mte3: 66.373}

  - origin: shane-kshongmo/vTriton@c54407b26231:perfbound/calibration/microbench/vt_microbench_common.h
    credit: vTriton (Apache-2.0), medians of 45 profiler runs in perfbound/calibration/bench_output
    chip: ascend910b3
    l2: warm
    cases:
      - id: cube_peak_fp16
        family: cube_peak
        role: fit
        twin: [cube_steps.asc, PASSES=30]
        time_us: 775.756
        aic: {core: 775.254, cube: 306.667, scalar: 335.991, mte1: 224.536, mte2: 477.083, fixpipe: 453.922}
      - id: mandatory_handoff_K128
        family: mandatory_handoff
        role: fit
        twin: [cube_steps.asc, HAND_OVER=1, STEPS=1]
        time_us: 3.820
        aic: {core: 2.766, cube: 0.319, scalar: 1.409, mte1: 0.237, mte2: 0.499, fixpipe: 0.467}
        aiv: {core: 3.285, vector: 0.038, scalar: 1.685, mte2: 0.153, mte3: 0.123}
      - id: mandatory_handoff_K512
        family: mandatory_handoff
        role: fit
        twin: [cube_steps.asc, HAND_OVER=1, STEPS=4]
        time_us: 6.240
      - id: mandatory_handoff_K2048
        family: mandatory_handoff
        role: fit
        twin: [cube_steps.asc, HAND_OVER=1, STEPS=16]
        time_us: 15.960
      - id: mte_gm_to_l1
        family: mte
        role: fit
        twin: [transfers.asc, KERNEL=gm_to_l1]
        time_us: 2382.048
        aic: {core: 2381.512, scalar: 5.923, mte1: 0.003, mte2: 2380.713, fixpipe: 0.001}
      - id: mte_gm_to_ub
        family: mte
        role: fit
        twin: [transfers.asc, KERNEL=through_ub]
        time_us: 3871.736
        aiv: {core: 3871.1, vector: 0.021, scalar: 20.176, mte2: 3852.364, mte3: 2797.963}
      - id: mte_hbm_allcore
        family: mte
        role: fit
        twin: [transfers.asc, KERNEL=gm_to_l1, BLOCKS=20]
        l2: empty # Its input does not fit L2
        run_seconds: 7
        time_us: 4355.868
        aic: {core: 4322.858, scalar: 7.845, mte1: 0.003, mte2: 4321.332, fixpipe: 0.001}
      - id: mte_l0c_to_gm
        family: mte
        role: fit
        twin: [cube_steps.asc, STEPS=1, STORES=1280]
        time_us: 588.052
        aic: {core: 587.502, cube: 0.319, scalar: 5.179, mte1: 0.237, mte2: 0.483, fixpipe: 582.997}
      - id: mte_l1_to_l0a
        family: mte
        role: fit
        twin: [transfers.asc, KERNEL=l1_to_l0a]
        time_us: 742.476
        aic: {core: 741.894, scalar: 11.331, mte1: 741.273, mte2: 0.975, fixpipe: 0.001}
      - id: scalar_peak
        family: scalar_peak
        role: fit
        twin: [arithmetic.asc, KERNEL=scalar_chain]
        time_us: 3335.504
        aiv: {core: 3334.873, vector: 0.016, scalar: 3334.32, mte2: 0.001, mte3: 0.141}
      - id: vector_peak_elemwise_add
        family: vector_peak
        role: fit
        twin: [arithmetic.asc, OPERATION=Add]
        time_us: 168.564
        aiv: {core: 168.041, vector: 144.466, scalar: 73.279, mte2: 0.107, mte3: 0.12}
      - id: vector_peak_elemwise_max
        family: vector_peak
        role: fit
        twin: [arithmetic.asc, OPERATION=Max]
        time_us: 157.520
        aiv: {core: 156.947, vector: 133.351, scalar: 73.234, mte2: 0.127, mte3: 0.149}
      - id: vector_peak_elemwise_min
        family: vector_peak
        role: fit
        twin: [arithmetic.asc, OPERATION=Min]
        time_us: 157.664
        aiv: {core: 157.075, vector: 133.357, scalar: 73.249, mte2: 0.118, mte3: 0.123}
      - id: vector_peak_elemwise_mul
        family: vector_peak
        role: fit
        twin: [arithmetic.asc, OPERATION=Mul]
        time_us: 174.184
        aiv: {core: 173.707, vector: 150.022, scalar: 73.328, mte2: 0.131, mte3: 0.11}
      - id: vector_peak_transcendental
        family: vector_peak
        role: fit
        twin: [arithmetic.asc, KERNEL=transcendental]
        time_us: 768.656

  - origin: BobbyWeng/cannbot-ascendc-vs-pypto@bac1e3e:operators
    credit: cannbot-ascendc-vs-pypto (no licence stated; figures only), over 700 launches in each operator's reports
    chip: ascend910b3
    set: {clock: 1650 MHz}
    l2: warm
    cases:
      - id: cannbot.relu.b1
        family: rectify
        role: fit
        twin: [operators.asc, BLOCKS=12, PIECES=12]
        time_us: 1.94
        aiv_cycles: {core: 21442, vector: 1479, scalar: 15524, mte2: 3688, mte3: 3988}
      - id: cannbot.relu.b8
        family: rectify
        role: fit
        twin: [operators.asc, PIECES=96]
        time_us: 2.96
        aiv_cycles: {core: 61640, vector: 9801, scalar: 43426, mte2: 25396, mte3: 29156}
      - id: cannbot.relu.b64
        family: rectify
        role: fit
        twin: [operators.asc]
        time_us: 9.48
        aiv_cycles: {core: 272218, vector: 74315, scalar: 175853, mte2: 233835, mte3: 239824}
      - id: cannbot.div.b1
        family: divide_rows
        role: fit
        twin: [operators.asc, KERNEL=divide_rows, PIECES=96]
        time_us: 12.8
        aiv_cycles: {core: 357624, vector: 161288, scalar: 324007, mte2: 45418, mte3: 30040}
      - id: cannbot.expand.b1
        family: spread
        role: fit
        twin: [operators.asc, KERNEL=spread, PIECES=256]
        time_us: 10.815
      - id: cannbot.expand.b16
        family: spread
        role: fit
        twin: [operators.asc, KERNEL=spread, PIECES=4096]
        time_us: 43.576
      - id: cannbot.reduce_sum.b1
        family: sum_rows
        role: fit
        twin: [operators.asc, KERNEL=sum_rows, PIECES=256]
        time_us: 14.435
      - id: cannbot.reduce_sum.b16
        family: sum_rows
        role: fit
        twin: [operators.asc, KERNEL=sum_rows, PIECES=4096]
        time_us: 47.571
      - id: cannbot.transpose.b1
        family: transpose
        role: fit
        twin: [operators.asc, KERNEL=transpose, PIECES=96]
        time_us: 98.932

  - origin: mirror-cann/asc-devkit@82b89a15f263:examples/01_simd_cpp_api/05_best_practices/00_vector_compute/add_high_performance/add.asc
    credit: *samples
    chip: ascend950pr
    group: "950"
    defines: [IS_950=1]
    l2: empty
    cases:
      - id: 950.add.case0
        family: 950.add
        role: fit
        twin: [add.asc, BLOCKS=1, TILE=4096, SCALAR_LOOP=1]
        run_seconds: 9
        time_us: 1228475.435
      - id: 950.add.case1
        family: 950.add
        role: fit
        twin: [add.asc, BLOCKS=1, TILE=4096]
        time_us: 8924.021
        aiv: {vector: 943.362}
      - id: 950.add.case2
        family: 950.add
        role: blind
        twin: [add.asc, TILE=4096]
      - id: 950.add.case3
        family: 950.add
        role: fit
        twin: [add.asc, TILE=21760]
        time_us: 251.684
        aiv: {vector: 11.121}
      - id: 950.add.case4
        family: 950.add
        role: blind
        twin: [add.asc, TILE=21760, BUFFERS=2]
      - id: 950.add.case5
        family: 950.add
        role: fit
        twin: [add.asc, TILE=21760, BUFFERS=2, BYPASS_L2=1]
        time_us: 182.04
        aiv: {vector: 10.997}

  - origin: mirror-cann/asc-devkit@82b89a15f263:examples/01_simd_cpp_api/05_best_practices/04_memory_access/data_copy/data_copy.asc
    credit: *samples
    chip: ascend950pr
    group: "950"
    defines: [IS_950=1]
    l2: empty
    cases:
      - id: 950.copy_gm2ub.s1
        family: 950.copy_gm2ub
        role: fit
        twin: [load.asc, TILE_ROWS=1, TILE_COLUMNS=64]
        time_us: 884.06
        aiv: {mte2: 881.13}
      - id: 950.copy_gm2ub.s2
        family: 950.copy_gm2ub
        role: blind
        twin: [load.asc, TILE_COLUMNS=64]
      - id: 950.copy_gm2ub.s3
        family: 950.copy_gm2ub
        role: fit
        twin: [load.asc]
        time_us: 188.52
        aiv: {mte2: 185.66}
      - id: 950.copy_gm2ub.s4
        family: 950.copy_gm2ub
        role: fit
        twin: [load.asc, COLUMNS=12287]
        limit: 0.25
        time_us: 192.07
        aiv: {mte2: 189.16}
      - id: 950.copy_gm2ub.s5
        family: 950.copy_gm2ub
        role: fit
        twin: [load.asc, PASSES=4]
        time_us: 741.58
      - id: 950.copy_gm2ub.s6
        family: 950.copy_gm2ub
        role: fit
        twin: [load.asc, PASSES=4, SLICES=4]
        time_us: 354.95
      - id: 950.copy_gm2ub.s7
        family: 950.copy_gm2ub
        role: fit
        twin: [load.asc, ROWS=8192, COLUMNS=512, TILE_COLUMNS=64, ALL_BANDS=1, TILE_ROWS=128]
        limit: 0.25
        time_us: 342.29
        aiv: {mte2: 339.38}
      - id: 950.copy_gm2ub.s8
        family: 950.copy_gm2ub
        role: blind
        twin: [load.asc, ROWS=8192, COLUMNS=512, TILE_COLUMNS=64, ALL_BANDS=1, TILE_ROWS=128, ROTATED=1]
      - id: 950.copy_gm2l1.s1
        family: 950.copy_gm2l1
        role: fit
        twin: [load.asc, TO_L1=1, TILE_COLUMNS=64]
        time_us: 245.1
        aic: {mte2: 241.56}
      - id: 950.copy_gm2l1.s2
        family: 950.copy_gm2l1
        role: blind
        twin: [load.asc, TO_L1=1, TILE_COLUMNS=256]
      - id: 950.copy_gm2l1.s3
        family: 950.copy_gm2l1
        role: blind
        twin: [load.asc, TO_L1=1, TILE_COLUMNS=256, COLUMNS=12287]
      - id: 950.copy_gm2l1.s4
        family: 950.copy_gm2l1
        role: blind
        twin: [load.asc, TO_L1=1, PASSES=4]
      - id: 950.copy_gm2l1.s5
        family: 950.copy_gm2l1
        role: fit
        twin: [load.asc, TO_L1=1, PASSES=4, SLICES=4]
        time_us: 390.347
      - id: 950.copy_gm2l1.s6
        family: 950.copy_gm2l1
        role: fit
        twin: [load.asc, TO_L1=1, ROWS=8192, COLUMNS=512, TILE_COLUMNS=64, ALL_BANDS=1, TILE_ROWS=256]
        limit: 0.25
        time_us: 369.99
        aic: {mte2: 366.24}
      - id: 950.copy_gm2l1.s7
        family: 950.copy_gm2l1
        role: blind
        twin: [load.asc, TO_L1=1, ROWS=8192, COLUMNS=512, TILE_COLUMNS=64, ALL_BANDS=1, TILE_ROWS=256, ROTATED=1]

  - origin: mirror-cann/asc-devkit@82b89a15f263:examples/01_simd_cpp_api/05_best_practices/04_memory_access/bank_conflict_nd2nz/bank_conflict_nd2nz.asc
    credit: *samples
    chip: ascend950pr
    group: "950"
    defines: [IS_950=1]
    l2: empty
    cases:
      - id: 950.nd2nz.s1
        family: 950.nd2nz
        role: fit
        twin: [nd_to_nz.asc]
        time_us: 141.691
        aiv: {core: 140.89, vector: 45.25, scalar: 2.638, mte2: 134.915, mte3: 104.571}
      - id: 950.nd2nz.s2
        family: 950.nd2nz
        role: blind
        twin: [nd_to_nz.asc, STRIP_PITCH=145, STRIPS_GAP=256]

  - origin: mirror-cann/asc-devkit@82b89a15f263:examples/01_simd_cpp_api/05_best_practices/01_matrix_compute/matmul_high_performance/matmul.asc
    credit: *samples
    chip: ascend950pr
    group: "950"
    defines: [IS_950=1]
    l2: empty
    cases:
      - id: 950.matmul_api.case0
        family: 950.matmul_api
        role: fit
        twin: [matmul_api.asc, CORE_M=8192, CORE_N=8192, BASE_M=64, BASE_N=64]
        run_seconds: 28
        time_us: 1096626.431
        aic: {core: 1096625.66, cube: 198351.65, scalar: 583195.222, mte1: 115705.132, mte2: 960571.993, fixpipe: 28615.988}
      - id: 950.matmul_api.case1
        family: 950.matmul_api
        role: fit
        twin: [matmul_api.asc, CORE_M=8192, CORE_N=8192]
        run_seconds: 8
        time_us: 130560.475
        aic: {core: 130559.56, cube: 88685.142, scalar: 36462.067, mte1: 22489.156, mte2: 106793.342, fixpipe: 4200.385}
      - id: 950.matmul_api.case2
        family: 950.matmul_api
        role: blind
        twin: [matmul_api.asc, CORE_M=4096, CORE_N=512]
        run_seconds: 10
      - id: 950.matmul_api.case3
        family: 950.matmul_api
        role: fit
        twin: [matmul_api.asc]
        run_seconds: 9
        time_us: 4332.557
        aic: {core: 4331.82, cube: 2774.213, scalar: 1143.276, mte1: 703.896, mte2: 3582.246, fixpipe: 144.525}
      - id: 950.matmul_api.case4
        family: 950.matmul_api
        role: fit
        twin: [matmul_api.asc, MDL=1]
        run_seconds: 7
        time_us: 2668.224
        aic: {core: 2667.49, cube: 2571.074, scalar: 1377.736, mte1: 799.378, mte2: 2531.912, fixpipe: 33.864}
      - id: 950.matmul_api.case5
        family: 950.matmul_api
        role: blind
        twin: [matmul_api.asc, MDL=1, DEEP_L1=1]
      - id: 950.matmul_api.case8
        family: 950.matmul_api
        role: blind
        twin: [matmul_api.asc, MDL=1, STATIC_TILING=1, CORE_M=1024, ROUNDS=2]

  - origin: mirror-cann/asc-devkit@82b89a15f263:examples/01_simd_cpp_api/05_best_practices/01_matrix_compute/matmul_basic_api_high_performance/mmad.asc
    credit: *samples
    chip: ascend950pr
    group: "950"
    defines: [IS_950=1]
    l2: empty
    cases:
      - id: 950.matmul_basic.s1
        family: 950.matmul_basic
        role: fit
        twin: [matmul_basic.asc]
        time_us: 2572.047
        aic: {core: 2571.44, cube: 2564.813, scalar: 144.604, mte1: 828.001, mte2: 1874.267, fixpipe: 221.997}

  - origin: mirror-cann/asc-devkit@82b89a15f263:examples/01_simd_cpp_api/05_best_practices/03_fusion_compute/matmul_gelu_high_performance/mmad_gelu.asc
    credit: *samples
    chip: ascend950pr
    group: "950"
    defines: [IS_950=1]
    l2: empty
    cases:
      - id: 950.matmul_gelu.s1
        family: 950.matmul_gelu
        role: fit
        twin: [matmul_basic.asc, GELU=1]
        time_us: 2606.91
        aic: {core: 2605.9, cube: 2597.856, scalar: 105.131, mte1: 818.781, mte2: 1917.737, fixpipe: 252.231}
        aiv: {core: 2605.93, vector: 59.897, scalar: 1.783, mte2: 57.145, mte3: 50.516}
      - id: 950.matmul_gelu.s2
        family: 950.matmul_gelu
        role: blind
        twin: [matmul_basic.asc, GELU=1, STRAIGHT_TO_UB=1]

  - origin: mirror-cann/asc-devkit@82b89a15f263:examples/01_simd_cpp_api/05_best_practices/01_matrix_compute/matmul_mxfp4_basic_api_high_performance/mmad_mx.asc
    credit: *samples
    chip: ascend950pr
    group: "950"
    defines: [IS_950=1]
    l2: empty
    cases:
      - id: 950.matmul_mx.basic
        family: 950.matmul_mx
        role: fit
        twin: [matmul_mx.asc]
        time_us: 681.056
        aic: {core: 679.99, cube: 640.16, scalar: 62.824, mte1: 312.728, mte2: 588.736, fixpipe: 32.422}

  - origin: mirror-cann/asc-devkit@82b89a15f263:examples/01_simd_cpp_api/05_best_practices/01_matrix_compute/matmul_mxfp4_high_performance/matmul_mx.asc
    credit: *samples
    chip: ascend950pr
    group: "950"
    defines: [IS_950=1]
    l2: empty
    cases:
      - id: 950.matmul_mx.case1
        family: 950.matmul_mx
        role: fit
        twin: [matmul_mx.asc, WITH_CLASS=1, SCALE_PANELS=1]
        time_us: 750.219
        aic: {core: 749.13, cube: 660.15, scalar: 258.354, mte1: 437.64, mte2: 753.906, fixpipe: 33.257}
      - id: 950.matmul_mx.case2
        family: 950.matmul_mx
        role: blind
        twin: [matmul_mx.asc, WITH_CLASS=1]

  - origin: mirror-cann/asc-devkit@82b89a15f263:examples/01_simd_cpp_api/05_best_practices/02_reg_compute/gelu_high_performance/gelu.asc
    credit: *samples
    chip: ascend950pr
    group: "950"
    defines: [IS_950=1]
    l2: empty
    cases:
      - id: 950.gelu.case0
        family: 950.gelu
        role: fit
        twin: [gelu.asc, ON_TENSORS=1]
        time_us: 351.525
        aiv: {core: 350.64, vector: 147.895, scalar: 9.513, mte2: 320.283, mte3: 303.647}
      - id: 950.gelu.case1
        family: 950.gelu
        role: fit
        twin: [gelu.asc]
        time_us: 348.868
        aiv: {core: 347.99, vector: 66.277, scalar: 3.03, mte2: 320.543, mte3: 314.547}
      - id: 950.gelu.case2
        family: 950.gelu
        role: blind
        twin: [gelu.asc, UNROLL=6]

  - origin: mirror-cann/asc-devkit@82b89a15f263:examples/01_simd_cpp_api/05_best_practices/02_reg_compute/gelu_eltwise_high_performance/gelu_eltwise.asc
    credit: *samples
    chip: ascend950pr
    group: "950"
    defines: [IS_950=1]
    l2: empty
    cases:
      - id: 950.gelu_eltwise.case0
        family: 950.gelu_eltwise
        role: fit
        twin: [gelu.asc, BELL=1, HALF_FULL=1]
        run_seconds: 6
        time_us: 334.437
        aiv: {core: 333.47, vector: 244.299, scalar: 3.108, mte2: 275.719, mte3: 252.305}
      - id: 950.gelu_eltwise.case1
        family: 950.gelu_eltwise
        role: blind
        twin: [gelu.asc, BELL=1]
      - id: 950.gelu_eltwise.case2
        family: 950.gelu_eltwise
        role: fit
        twin: [gelu.asc, BELL=1, SPLIT=1]
        time_us: 324.039
        aiv: {core: 323.32, vector: 97.184, scalar: 3.21, mte2: 292.68, mte3: 279.178}
      - id: 950.gelu_eltwise.case3
        family: 950.gelu_eltwise
        role: blind
        twin: [gelu.asc, BELL=1, SPLIT=1, UNROLL=6]

  - origin: mirror-cann/asc-devkit@82b89a15f263:examples/01_simd_cpp_api/05_best_practices/02_reg_compute/softmax_high_performance/softmax.asc
    credit: *samples
    chip: ascend950pr
    group: "950"
    defines: [IS_950=1]
    l2: empty
    cases:
      - id: 950.softmax.case0
        family: 950.softmax
        role: fit
        twin: [softmax.asc, FORM=on_tensors]
        aiv: {vector: 26.735}
      - id: 950.softmax.case1
        family: 950.softmax
        role: fit
        twin: [softmax.asc, FORM=stepwise]
        aiv: {vector: 19.33}
      - id: 950.softmax.case2
        family: 950.softmax
        role: fit
        twin: [softmax.asc]
        aiv: {vector: 2.068}
      - id: 950.softmax.case3
        family: 950.softmax
        role: blind
        twin: [softmax.asc, PAIRED=1]
      - id: 950.softmax.case4
        family: 950.softmax
        role: blind
        twin: [softmax.asc, MASKED=0]
      - id: 950.softmax.case5
        family: 950.softmax
        role: blind
        twin: [softmax.asc, MASKED=0, PAIRED=1]

  - origin: mirror-cann/asc-devkit@82b89a15f263:examples/05_simd_simt_hybrid/02_best_practices/simd_simt_high_performance/floor_mod.asc
    credit: *samples
    chip: ascend950pr
    group: "950"
    defines: [IS_950=1]
    l2: empty
    cases:
      - id: 950.floor_mod.case1
        family: 950.floor_mod
        role: fit
        twin: [floor_mod.asc]
        run_seconds: 8
        time_us: 525.736
        aiv: {core: 515.723, vector: 509.987, scalar: 2.419, mte2: 217.341, mte3: 62.274}
      - id: 950.floor_mod.case2
        family: 950.floor_mod
        role: fit
        twin: [floor_mod.asc, THREADS=1024, OWN_RUNS=1]
        run_seconds: 12
        time_us: 538.098
        aiv: {core: 532.659, vector: 501.605, scalar: 2.338, mte2: 527.987, mte3: 40.091}
      - id: 950.floor_mod.case3
        family: 950.floor_mod
        role: blind
        twin: [floor_mod.asc, THREADS=1024]
        run_seconds: 13

  - origin: mirror-cann/asc-devkit@82b89a15f263:examples/03_simt_api/02_features/01_api_features/02_atomic_operation/atomic_add_perf/atomic_add_perf.asc
    credit: *samples
    chip: ascend950pr
    mode: simt
    l2: empty
    cases:
      - id: atomic_s01
        family: simt_atomic
        role: fit
        twin: [simt.asc]
        arguments: [count_gm, 1, 1024]
        time_us: 87.60
      - id: atomic_s02
        family: simt_atomic
        role: fit
        twin: [simt.asc]
        arguments: [count_ub, 1, 1024]
        time_us: 1.84
      - id: atomic_s03
        family: simt_atomic
        role: fit
        twin: [simt.asc]
        arguments: [count_gm, 8, 1024]
        time_us: 351.47
      - id: atomic_s04
        family: simt_atomic
        role: fit
        twin: [simt.asc]
        arguments: [count_by_block, 8, 1024]
        time_us: 2.25
      - id: atomic_s05
        family: simt_atomic
        role: fit
        twin: [simt.asc]
        arguments: [count_gm_fetch, 1, 2048]
        time_us: 421.59
      - id: atomic_s06
        family: simt_atomic
        role: fit
        twin: [simt.asc]
        arguments: [count_gm, 1, 2048]
        time_us: 159.88
      - id: atomic_s07
        family: simt_atomic
        role: fit
        twin: [simt.asc]
        arguments: [count_ub_fetch, 1, 2048]
        time_us: 3.17
      - id: atomic_s08
        family: simt_atomic
        role: fit
        twin: [simt.asc]
        arguments: [count_ub, 1, 2048]
        time_us: 2.76
      - id: atomic_s09
        family: simt_atomic
        role: fit
        twin: [simt.asc]
        arguments: [count_gm_fetch, 48, 256, 12288]
        time_us: 15.54
      - id: atomic_s10
        family: simt_atomic
        role: blind
        twin: [simt.asc]
        arguments: [count_gm_fetch, 48, 256, 1024]

  - origin: mirror-cann/asc-devkit@82b89a15f263:examples/03_simt_api/03_best_practices/00_memory_optimizations/matrix_transpose_practice/matrix_transpose.asc
    credit: *samples
    chip: ascend950pr
    mode: simt
    l2: empty
    cases:
      - id: copy_2048
        family: simt_transpose
        role: fit
        twin: [simt.asc]
        arguments: [copy, 64, 2048]
        time_us: 6.262
      - id: copy_1024
        family: simt_transpose
        role: fit
        twin: [simt.asc]
        arguments: [copy, 64, 1024]
        time_us: 8.649
      - id: transpose_naive
        family: simt_transpose
        role: fit
        twin: [simt.asc]
        arguments: [transpose, 64, 2048]
        time_us: 36.337
      - id: transpose_ub_512blocks
        family: simt_transpose
        role: blind
        twin: [simt.asc]
        arguments: [transpose_tiled, 512, 2048]
      - id: transpose_ub_2tile_loop
        family: simt_transpose
        role: fit
        twin: [simt.asc]
        arguments: [transpose_tiled, 64, 2048]
        time_us: 27.113
      - id: transpose_ub
        family: simt_transpose
        role: fit
        twin: [simt.asc]
        arguments: [transpose_tiled, 64, 1024]
        time_us: 23.912
      - id: transpose_ub_pad
        family: simt_transpose
        role: fit
        twin: [simt.asc]
        arguments: [transpose_padded, 64, 1024]
        time_us: 15.152
      - id: transpose_ub_pad_db
        family: simt_transpose
        role: blind
        twin: [simt.asc]
        arguments: [transpose_twice_buffered, 64, 1024]

  - origin: mirror-cann/asc-devkit@82b89a15f263:examples/03_simt_api/03_best_practices/00_memory_optimizations/short_vector_add/short_vector_add.asc
    credit: *samples
    chip: ascend950pr
    mode: simt
    l2: empty
    cases:
      - id: add_half
        family: simt_add
        role: fit
        twin: [simt.asc]
        arguments: [add_half, 64, 1024, 16777216]
        time_us: 86.478
      - id: add_half2
        family: simt_add
        role: fit
        twin: [simt.asc]
        arguments: [add_half2, 64, 1024, 16777216]
        time_us: 45.371

  - origin: mirror-cann/asc-devkit@82b89a15f263:examples/03_simt_api/03_best_practices/01_execution_conf_optimizations/grid_dim_config/grid_config.asc
    credit: *samples
    chip: ascend950pr
    mode: simt
    l2: empty
    cases:
      - id: empty_g1
        family: simt_empty
        role: fit
        twin: [simt.asc]
        arguments: [empty, 1, 2048]
        time_us: 1.221
      - id: empty_g32
        family: simt_empty
        role: fit
        twin: [simt.asc]
        arguments: [empty, 32, 2048]
        time_us: 1.557
      - id: empty_g64
        family: simt_empty
        role: fit
        twin: [simt.asc]
        arguments: [empty, 64, 2048]
        time_us: 2.173
      - id: empty_g128
        family: simt_empty
        role: fit
        twin: [simt.asc]
        arguments: [empty, 128, 2048]
        time_us: 3.141
      - id: empty_g1024
        family: simt_empty
        role: fit
        twin: [simt.asc]
        arguments: [empty, 1024, 2048]
        time_us: 16.422
      - id: gather_2m_g1024
        family: simt_gather_2m
        role: blind
        twin: [simt.asc]
        arguments: [gather, 1024, 2048, 2097152]
      - id: gather_2m_g64
        family: simt_gather_2m
        role: fit
        twin: [simt.asc]
        arguments: [gather, 64, 2048, 2097152]
        time_us: 58.583
      - id: gather_2m_g32
        family: simt_gather_2m
        role: fit
        twin: [simt.asc]
        arguments: [gather, 32, 2048, 2097152]
        time_us: 110.540
      - id: gather_16k_g4
        family: simt_gather_16k
        role: fit
        twin: [simt.asc]
        arguments: [gather, 4, 2048, 16384]
        time_us: 10.831
      - id: gather_16k_g8
        family: simt_gather_16k
        role: fit
        twin: [simt.asc]
        arguments: [gather, 8, 2048, 16384]
        time_us: 6.569
      - id: gather_16k_g16
        family: simt_gather_16k
        role: blind
        twin: [simt.asc]
        arguments: [gather, 16, 1024, 16384]
      - id: gather_16k_g32
        family: simt_gather_16k
        role: fit
        twin: [simt.asc]
        arguments: [gather, 32, 512, 16384]
        time_us: 3.696
      - id: gather_16k_g64
        family: simt_gather_16k
        role: fit
        twin: [simt.asc]
        arguments: [gather, 64, 256, 16384]
        time_us: 4.133

  - origin: mirror-cann/asc-devkit@82b89a15f263:examples/03_simt_api/03_best_practices/02_control_flow/warp_divergence/spmv.asc
    credit: *samples
    chip: ascend950pr
    mode: simt
    l2: empty
    cases:
      - id: spmv_thread_per_row
        family: simt_spmv
        role: fit
        twin: [simt.asc]
        arguments: [spmv, 8, 1024, 1]
        time_us: 81.811
      - id: spmv_warp_per_row
        family: simt_spmv
        role: blind
        twin: [simt.asc]
        arguments: [spmv, 8, 1024, 32]
