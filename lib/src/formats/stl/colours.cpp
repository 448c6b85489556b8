#include "formats/stl/colours.hpp"

#include <cmath>

#include "mesh/columns.hpp"

namespace meshweld::io {
namespace {

constexpr std::string_view colour_tag = "COLOR=";
constexpr u32 top_bit = 0x8000;

bool is_materialise(std::string_view header) { return header.find(colour_tag) != std::string_view::npos; }
u32 shift_of(u32 channel, bool materialise) { return 5 * (materialise ? channel : 2 - channel); }

}  // namespace

std::optional<Column> colours_from_words(const Column& words, std::string_view header) {
  const auto values = words.values<u16>();
  const bool materialise = is_materialise(header);
  const auto coloured = [&](u16 word) { return ((word & top_bit) != 0) != materialise; };
  if (!materialise && !std::ranges::all_of(values, [&](u16 word) { return word == 0 || coloured(word); }))
    return std::nullopt;
  std::string fallback(materialise ? header.substr(header.find(colour_tag) + colour_tag.size(), 3) : "");
  fallback.resize(3, '\xFF');
  Column colours = new_column("color", Scalar::uint8, 3, values.size());
  parallel_for(values.size(), [&, out = colours.values<u8>()](u64 f) {
    for (u32 c = 0; c < 3; ++c) {
      const u32 level = values[f] >> shift_of(c, materialise) & 31U;
      out[3 * f + c] = static_cast<u8>(coloured(values[f]) ? (level * 255 + 15) / 31 : static_cast<u8>(fallback[c]));
    }
  });
  return colours;
}

Column words_from_colours(const Column& colours, std::string_view header) {
  const bool materialise = is_materialise(header);
  const Stream stream = stream_of(colours.view());
  Column words = new_column(stl_word_name, Scalar::uint16, 1, colours.rows());
  parallel_for(colours.rows(), [&, out = words.values<u16>()](u64 f) {
    u32 word = materialise ? 0 : top_bit;
    for (u32 c = 0; c < 3; ++c) {
      const double level = std::fmin(std::fmax(stream.number(f, c), 0.0), 1.0);
      word |= static_cast<u32>(std::lround(level * 31)) << shift_of(c, materialise);
    }
    out[f] = static_cast<u16>(word);
  });
  return words;
}

}  // namespace meshweld::io
