// A name for some bytes that can be stored: it is the same for every build and machine.
#pragma once

#include <string>
#include <string_view>

namespace davsim {

/// XXH3 of 128 bits, in hexadecimal.
std::string digest_of(std::string_view bytes);

} // namespace davsim
