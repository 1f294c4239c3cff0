// Sites that know their callers. A site is usually a return address. In a program with a library's headers it may
// instead be the number of a node, which holds a return address and the site of the call around it, so that a finding
// inside the library can name the user's line.
//
// In a kernel, hooks keep `running.caller` at the last call into a library, and the launch's own site is the root. On
// the host, the stack is unwound.
#pragma once

#include "common/protocol/messages.h"
#include "davsim/intrinsics/library.h"

namespace davsim::execute {

/// `address` within the call at `caller`. Recursion comes back to the same site.
Site site_within(Site caller, Site address);

/// `address`, which is on this thread's stack, with the calls around it if the program follows them.
Site host_site(Site address);

/// The call that returns to `site`, then its callers. Empty if no loaded file holds it.
protocol::CodeSite code_site(Site site);
/// The file of the sites that have protocol::launch_line_bit.
void set_launch_file(const std::string& name);

} // namespace davsim::execute
