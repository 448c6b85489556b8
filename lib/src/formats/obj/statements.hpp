// The OBJ lines that are not geometry.
#pragma once

#include <array>
#include <string_view>

#include "base/text.hpp"
#include "meshweld/mesh.hpp"

namespace meshweld::io {

struct NameStatement {
  std::string_view keyword;
  std::string Part::*name;
};

inline constexpr std::array<NameStatement, 4> name_statements{
    {{"o", &Part::object}, {"g", &Part::group}, {"usemtl", &Part::material}, {"s", &Part::smoothing}}};

/// What follows the keyword, less a comment. A '#' inside a word or before a digit, as in "Material #25", is text.
inline std::string_view argument_of(std::string_view statement) {
  take_word(statement);
  for (std::size_t at = 1; at < statement.size(); ++at) {
    const bool numbers = at + 1 < statement.size() && is_digit(statement[at + 1]);
    if (statement[at] == '#' && is_blank(statement[at - 1]) && !numbers) return trim(statement.substr(0, at));
  }
  return trim(statement);
}

inline std::string_view keyword_of(std::string_view statement) { return take_word(statement); }

/// Sets the name that a statement gives, and returns whether it gives one.
inline bool apply_statement(std::string_view statement, Part& part) {
  const std::string_view keyword = keyword_of(statement);
  for (const NameStatement& known : name_statements) {
    if (!same_word(keyword, known.keyword)) continue;
    const std::string_view name = argument_of(statement);
    part.*known.name = known.keyword == "s" && is_one_of(name, {"off", "0"}) ? "" : name;
    if (known.name == &Part::object) part.starts_object = true;
    return true;
  }
  return false;
}

/// Whether a statement is neither a comment nor a name, so that only OBJ can carry it.
inline bool is_unknown_statement(std::string_view statement) {
  Part names;
  return !statement.starts_with('#') && !apply_statement(statement, names);
}

}  // namespace meshweld::io
