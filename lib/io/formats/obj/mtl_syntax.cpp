#include "formats/obj/mtl_syntax.hpp"

#include <fast_float/fast_float.h>

#include <algorithm>
#include <string>

#include "formats/obj/statements.hpp"

namespace meshweld::io {
namespace {

bool takes_numbers(std::string_view option) { return is_one_of(option, {"-s", "-o", "-t", "-mm"}); }

bool is_map_option(std::string_view word) {
  return takes_numbers(word) || is_one_of(word, {"-blendu", "-blendv", "-bm", "-boost", "-cc", "-clamp", "-colorspace",
                                                 "-imfchan", "-texres", "-type"});
}

/// Removes an option and its values from the start of `rest`. The last word is left if it has to be the file.
MapOption take_map_option(std::string_view& rest, bool file_follows) {
  MapOption option{take_word(rest)};
  const std::size_t most_values = !takes_numbers(option.name) ? 1 : same_word(option.name, "-mm") ? 2 : 3;
  while (option.values.size() < most_values) {
    std::string_view after = rest;
    const std::string_view value = take_word(after);
    if (value.empty() || (file_follows && trim(after).empty())) break;
    if (takes_numbers(option.name) && !mtl_number(value)) break;
    option.values.push_back(value);
    rest = after;
  }
  return option;
}

/// Removes a file name from the start of `rest`. Without quotes, it lasts until an option or a comment.
std::string_view take_map_file(std::string_view& rest) {
  if (rest.starts_with('"')) return take_name(rest);
  const std::string_view start = rest;
  do {
    take_word(rest);
  } while (!keyword_of(rest).empty() && keyword_of(rest) != "#" && !is_map_option(keyword_of(rest)));
  return start.substr(0, start.size() - rest.size());
}

}  // namespace

std::vector<MtlLine> mtl_lines(std::string_view text) {
  std::vector<MtlLine> lines;
  while (!text.empty()) {
    const std::string_view whole = text.substr(0, std::min(text.find_first_of("\r\n"), text.size() - 1) + 1);
    text.remove_prefix(whole.size());
    std::string_view rest = whole;
    const std::string_view keyword = take_word(rest);
    lines.push_back({whole, keyword, trim(rest)});
  }
  return lines;
}

std::optional<double> mtl_number(std::string_view word) {
  std::string text(word.substr(word.starts_with('+') ? 1 : 0));
  std::ranges::replace(text, ',', '.');
  double value = 0;
  const auto [end, error] = fast_float::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc() || end != text.data() + text.size()) return std::nullopt;
  return value;
}

bool is_map_keyword(std::string_view keyword) {
  if (same_word(keyword, "map_aat")) return false;  // It only switches anti-aliasing on.
  return starts_like(keyword, "map_") || is_one_of(keyword, {"bump", "disp", "decal", "refl", "norm"});
}

MapStatement parse_map_statement(std::string_view rest) {
  MapStatement statement;
  for (rest = trim(rest); !rest.empty(); rest = trim(rest)) {
    if (is_map_option(keyword_of(rest))) {
      statement.options.push_back(take_map_option(rest, statement.file.empty()));
    } else if (statement.file.empty()) {
      statement.file = take_map_file(rest);
    } else {
      break;
    }
  }
  return statement;
}

}  // namespace meshweld::io
