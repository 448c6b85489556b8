#include "formats/stl/colours.hpp"

#include <algorithm>
#include <cmath>

#include "mesh/columns.hpp"

namespace meshweld::io {
namespace {

constexpr std::string_view colour_tag = "COLOR=";
constexpr std::string_view meshlab_header = "COLOR=\x7F\x7F\x7F MATERIAL=\x7F\x7F\x7F \x7F\x7F\x7F \x7F\x7F\x7F";
constexpr u32 top_bit = 0x8000;
constexpr u32 channel_bits = 5;
constexpr u32 top_level = (1U << channel_bits) - 1;

u32 shift_of(u32 channel, const ColourConvention& convention) {
  return channel_bits * (convention.red_lowest ? channel : 2 - channel);
}

}  // namespace

ColourConvention colour_convention(std::string_view header) {
  const std::size_t tag = header.find(colour_tag);
  if (tag == std::string_view::npos) return {};
  if (header.starts_with(meshlab_header)) return {.red_lowest = true};
  ColourConvention materialise{.red_lowest = true, .top_bit_if_coloured = false};
  header.copy(reinterpret_cast<char*>(materialise.fallback.data()), materialise.fallback.size(),
              tag + colour_tag.size());
  return materialise;
}

bool are_colour_words(const Column& words, std::string_view header) {
  const auto is_other_data = [](u16 word) { return word != 0 && (word & top_bit) == 0; };
  return !colour_convention(header).top_bit_if_coloured || std::ranges::none_of(words.values<u16>(), is_other_data);
}

Column colours_from_words(const Column& words, std::string_view header) {
  const auto values = words.values<u16>();
  const ColourConvention convention = colour_convention(header);
  const auto coloured = [&](u16 word) { return ((word & top_bit) != 0) == convention.top_bit_if_coloured; };
  Column colours = new_column("color", Scalar::uint8, 3, values.size());
  parallel_for(values.size(), [&, out = colours.values<u8>()](u64 f) {
    for (u32 c = 0; c < 3; ++c) {
      const u32 level = values[f] >> shift_of(c, convention) & top_level;
      const auto byte = static_cast<u8>((level * 255 + top_level / 2) / top_level);
      out[3 * f + c] = coloured(values[f]) ? byte : convention.fallback[c];
    }
  });
  return colours;
}

Column words_from_colours(const Column& colours, std::string_view header) {
  const ColourConvention convention = colour_convention(header);
  const Stream stream = stream_of(colours.view());
  Column words = new_column(stl_word_name, Scalar::uint16, 1, colours.rows());
  parallel_for(colours.rows(), [&, out = words.values<u16>()](u64 f) {
    u32 word = convention.top_bit_if_coloured ? top_bit : 0;
    for (u32 c = 0; c < 3; ++c) {
      const double level = std::fmin(std::fmax(stream.number(f, c), 0.0), 1.0);
      word |= static_cast<u32>(std::lround(level * top_level)) << shift_of(c, convention);
    }
    out[f] = static_cast<u16>(word);
  });
  return words;
}

}  // namespace meshweld::io
