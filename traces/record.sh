#!/bin/sh
# Records the traces in this folder again. An argument names another davsim than build/bin/davsim.
set -eu
davsim=$(realpath "${1:-$(dirname "$0")/../build/bin/davsim}")
cd "$(dirname "$0")/.."
for name in add gemm softmax matmul_bias_relu; do
    "$davsim" run "kernels/examples/$name.asc" --no-advice --record "traces/$name.dvt" >/dev/null
done
# Its race gives status 1.
"$davsim" run kernels/bugs/race_between_cores.asc --record traces/race_between_cores.dvt >/dev/null 2>&1 || [ $? = 1 ]
