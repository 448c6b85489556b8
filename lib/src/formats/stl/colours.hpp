// The 16-bit word after each binary facet. Two conventions put a colour there, five bits a channel:
// with "COLOR=" in the header (Materialise), red is lowest and a clear top bit means "own colour";
// without (VisCAM, SolidView), blue is lowest and a set top bit means "has a colour".
#pragma once

#include <optional>
#include <string_view>

#include "meshweld/mesh.hpp"

namespace meshweld::io {

inline constexpr const char* stl_word_name = "stl_attribute";

/// Bytes of red, green and blue, or nothing if the words are not colours.
std::optional<Column> colours_from_words(const Column& words, std::string_view header);

/// Takes colours from 0 to 1.
Column words_from_colours(const Column& colours, std::string_view header);

}  // namespace meshweld::io
