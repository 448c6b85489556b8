// The 16-bit word after each binary facet. Three conventions put a colour there, five bits a channel:
//
//   Header                                   Lowest   A set top bit means
//   no "COLOR=" (VisCAM, SolidView)          blue     this facet has a colour
//   "COLOR=" and a colour (Materialise)      red      this facet has the header's colour
//   MeshLab's imitation of Materialise's     red      this facet has a colour
//
// Under any of them, a file whose words are all 0 has no colours.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

#include "meshweld/mesh.hpp"

namespace meshweld::io {

inline constexpr const char* stl_word_name = "stl_attribute";

struct ColourConvention {
  bool red_lowest = false;
  bool top_bit_if_coloured = true;
  std::array<std::uint8_t, 3> fallback{255, 255, 255};  ///< For a facet without a colour of its own.

  bool operator==(const ColourConvention&) const = default;
};

ColourConvention colour_convention(std::string_view header);

/// Whether each word is a colour or none, and not some other data.
bool are_colour_words(const Column& words, std::string_view header);
Column colours_from_words(const Column& words, std::string_view header);

/// Takes colours from 0 to 1.
Column words_from_colours(const Column& colours, std::string_view header);

}  // namespace meshweld::io
