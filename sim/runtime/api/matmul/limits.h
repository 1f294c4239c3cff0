// What the vendor's Matmul library cannot do, though davsim's engine could.
#pragma once

#include "runtime/api/matmul/problem.h"

namespace davsim::mm {

/// Of a product's configuration and tiling.
void check_limits(const Problem& problem);
void check_batch_limits(const Problem& problem, const Batches& batches, const Delivery& delivery);

/// On a Cube core that is about to serve its Vector cores.
void check_system_workspace(Address workspace);

} // namespace davsim::mm
