// DataCopy and DataCopyPad in the Ascend 950's loop mode, and with compact rows.
#pragma once

#include "ascendc/ascend950/copy.h"

namespace davsim::ascendc {

/// As SetPadValue has left it.
uint64_t pad_value();

bool is_in_loop_mode(Address destination, Address source);

/// As `copy_padded`, for each round of the loops. Compact rows follow each other in UB, and are padded after the last.
void copy_in_loops(Address destination, Address source, const Bursts& bursts, const Padding& padding,
                   bool is_compact = false);

} // namespace davsim::ascendc
