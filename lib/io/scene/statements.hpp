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

/// A name without the double quotes around it.
inline std::string_view unquoted(std::string_view name) {
  const bool quoted = name.size() > 2 && name.front() == '"' && name.find('"', 1) == name.size() - 1;
  return quoted ? name.substr(1, name.size() - 2) : name;
}

/// Removes a word, or a name in double quotes, from `text` and returns it.
inline std::string_view take_name(std::string_view& text) {
  text = trim(text);
  const std::size_t close = text.starts_with('"') ? text.find('"', 1) : std::string_view::npos;
  if (close == std::string_view::npos) return take_word(text);
  const std::string_view name = text.substr(1, close - 1);
  text.remove_prefix(close + 1);
  return name;
}

/// ZBrush keeps a colour for each vertex in comments that start so. Once those are read, the bare word marks their
/// place.
inline constexpr std::string_view polypaint_keyword = "#MRGB";

inline bool holds_polypaint(std::string_view statement) {
  return keyword_of(statement) == polypaint_keyword && statement != polypaint_keyword;
}

/// Sets the name that a statement gives, and returns whether it gives one.
inline bool apply_statement(std::string_view statement, Part& part) {
  const std::string_view keyword = keyword_of(statement);
  for (const NameStatement& known : name_statements) {
    if (!same_word(keyword, known.keyword)) continue;
    const std::string_view name =
        known.name == &Part::material ? unquoted(argument_of(statement)) : argument_of(statement);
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
