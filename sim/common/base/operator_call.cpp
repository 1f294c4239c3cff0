#include "davsim/operator_call.h"

#include <algorithm>
#include <cctype>

#include "common/base/bytes.h"
#include "common/base/text.h"

namespace davsim::operators {

std::string encode(const Request& request) { return to_bytes(request); }
std::string encode(const Answer& answer) { return to_bytes(answer); }
void decode(std::string_view bytes, Request& request) { from_bytes(bytes, request); }
void decode(std::string_view bytes, Answer& answer) { from_bytes(bytes, answer); }

std::string plain_name(std::string_view name) {
    std::string plain = lower_case(name);
    std::erase(plain, '_');
    return plain;
}

std::string macro_suffix(std::string_view port_name) {
    std::string suffix = upper_case(port_name);
    std::ranges::replace_if(suffix, [](unsigned char c) { return std::isalnum(c) == 0; }, '_');
    return suffix;
}

} // namespace davsim::operators
