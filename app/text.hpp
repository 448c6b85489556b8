// Numbers and names as the command shows them.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "meshweld/bounds.hpp"
#include "meshweld/journal.hpp"

namespace meshweld::app {

std::string lower(std::string_view text);
std::string join(const std::vector<std::string>& items, std::string_view separator = ", ");

/// What the user typed, for a message.
std::string quote(std::string_view text);

/// 1234567 as "1,234,567".
std::string with_commas(std::uint64_t number);

/// As in "1 hole" or "2 holes".
std::string counted(std::uint64_t count, const char* one, const char* several);

/// As in "3 unused, 1 degenerate", without the zeros.
using Counts = std::initializer_list<std::pair<std::uint64_t, const char*>>;
std::string list_counts(Counts counts);

inline constexpr int float_digits = 7;
std::string point_text(const std::array<double, 3>& point, int digits = float_digits);
/// As in "1.25 MB".
std::string size_text(std::uint64_t bytes);
std::string box_text(const Bounds& box);
std::string duration(double seconds);

/// The total, and if `verbose`, each stage's share.
std::string times(const Journal& journal, bool verbose);

/// A line of a summary, with its label in a column.
std::string row(const std::string& label, const std::string& text);

/// The flag for an option of the library.
std::string flag_for(std::string_view option);

/// The library names its options in backticks. This puts the command's flags in their place.
std::string with_flags(std::string text);

}  // namespace meshweld::app
