// The lines of an MTL file.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

namespace meshweld::io {

/// All three point into the text of the library.
struct MtlLine {
  std::string_view whole;  ///< With its line end.
  std::string_view keyword;
  std::string_view rest;
};

std::vector<MtlLine> mtl_lines(std::string_view text);

/// A word as a number, with a decimal point or comma.
std::optional<double> mtl_number(std::string_view word);

struct MapOption {
  std::string_view name;  ///< Such as "-s".
  std::vector<std::string_view> values{};
};

/// What follows a keyword such as `map_Kd`.
struct MapStatement {
  std::string_view file;  ///< Without quotes.
  std::vector<MapOption> options;
};

bool is_map_keyword(std::string_view keyword);

/// The file name may hold spaces, and options may stand before or after it.
MapStatement parse_map_statement(std::string_view rest);

}  // namespace meshweld::io
