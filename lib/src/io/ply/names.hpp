// What the customary names of PLY properties mean.
#pragma once

#include <array>
#include <string_view>

#include "core/text.hpp"
#include "rules/portable.hpp"

namespace meshweld::io {

struct PlyNames {
  std::string_view column;
  std::array<std::string_view, 4> components;
};

/// The first row for each column is the one that is written.
inline constexpr std::array<PlyNames, 8> ply_names{
    {{"position", {"x", "y", "z"}},
     {"normal", {"nx", "ny", "nz"}},
     {"color", {"red", "green", "blue", "alpha"}},
     {"color", {"diffuse_red", "diffuse_green", "diffuse_blue", "diffuse_alpha"}},
     {"uv", {"s", "t", "texture_w"}},
     {"uv", {"u", "v"}},
     {"uv", {"texture_u", "texture_v"}},
     {"uv", {"texture_s", "texture_t"}}}};

struct Meaning {
  std::string_view column{};  ///< Empty for a property that stands alone.
  u32 place = 0;
};

inline Meaning meaning_of(std::string_view property) {
  for (const PlyNames& names : ply_names) {
    for (u32 place = 0; place < names.components.size(); ++place) {
      if (!property.empty() && same_word(property, names.components[place])) return {names.column, place};
    }
  }
  return {};
}

inline bool is_corner_list(std::string_view property) {
  return is_one_of(property, {"vertex_indices", "vertex_index"});
}

}  // namespace meshweld::io
