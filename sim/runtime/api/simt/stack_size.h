#pragma once

namespace davsim::simt {

/// Takes the stack of a thread from aclInit's JSON file. The path may be null or empty.
void read_stack_size(const char* path);

} // namespace davsim::simt
