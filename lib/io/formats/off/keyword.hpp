#pragma once

#include <optional>
#include <string_view>

#include "base/text.hpp"

namespace meshweld::io {

/// What the first word of an OFF file, [ST][C][N][4][n]OFF, says that a vertex holds.
struct OffKeyword {
  bool uvs = false;
  bool colours = false;
  bool normals = false;
  bool homogeneous = false;
  bool names_dimension = false;
  bool irregular = false;  ///< It is NCOFF or the like, whose writers disagree on the order of normal and colour.
  std::size_t length = 0;
};

/// A count or a comment may follow without a space, as in ModelNet's "OFF8 12 0".
inline std::optional<OffKeyword> parse_off_keyword(std::string_view word) {
  OffKeyword keyword;
  const auto take = [&](std::string_view letters) {
    const bool found = starts_like(word.substr(keyword.length), letters);
    if (found) keyword.length += letters.size();
    return found;
  };
  keyword.uvs = take("ST");
  keyword.colours = take("C");
  keyword.normals = !word.substr(keyword.length).starts_with("nOFF") && take("N");
  keyword.irregular = keyword.normals && !keyword.colours && take("C");
  keyword.colours = keyword.colours || keyword.irregular;
  keyword.uvs = keyword.uvs || take("ST");
  keyword.homogeneous = take("4");
  keyword.names_dimension = take("n");
  if (!take("OFF")) return std::nullopt;
  const std::string_view rest = word.substr(keyword.length);
  if (!rest.empty() && !is_digit(rest[0]) && rest[0] != '#') return std::nullopt;
  return keyword;
}

}  // namespace meshweld::io
