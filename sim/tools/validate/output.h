// The accuracy as text and as JSON. docs/validate.md describes both.
#pragma once

#include <string>
#include <vector>

#include "tools/report/style.h"
#include "tools/validate/accuracy.h"

namespace davsim::validate {

std::string accuracy_text(const Accuracy& accuracy, report::Style style);
std::string accuracy_json(const Accuracy& accuracy, const std::vector<std::string>& overrides);

} // namespace davsim::validate
