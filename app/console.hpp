#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace meshweld::app {

/// Writes to standard output, and throws if that fails.
void print_data(std::string_view text);

/// Writes a line to standard error. Control characters and broken UTF-8 are spelled out, so that no name from a file
/// can drive the terminal.
void print_line(std::string_view text);

/// 1234567 as "1,234,567".
std::string with_commas(std::uint64_t number);

/// A number with so many significant digits at most.
std::string rounded(double number, int digits);

}  // namespace meshweld::app
