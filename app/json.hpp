// Each command's report as JSON. Bytes that are not UTF-8 become U+FFFD, and numbers that are not finite become null.
#pragma once

#include "info.hpp"
#include "meshweld/compare.hpp"
#include "report.hpp"

namespace meshweld::app {

std::string to_json(const Report& report);
std::string to_json(const BatchReport& report);
std::string to_json(const Info& info);
std::string to_json(const Comparison& result, const std::vector<std::string>& inputs, double tolerance,
                    const Journal& journal);
std::string error_json(const std::string& message);

}  // namespace meshweld::app
