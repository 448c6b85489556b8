#include "formats/stl/stl.hpp"

#include "file/decode.hpp"
#include "formats/stl/colours.hpp"
#include "formats/stl/layout.hpp"
#include "mesh/attributes.hpp"

namespace meshweld::io {
namespace {

/// A binary header is free text, which can pass for UTF-16. But text never has two zero bytes at the end of the count.
bool has_small_count_that_fits(std::string_view bytes) {
  constexpr u32 two_zero_bytes = 1U << 16;
  if (bytes.size() < stl_first_facet + stl_facet_size) return false;
  const u32 count = load<u32>(&bytes[stl_header_size]);
  return count < two_zero_bytes && count <= (bytes.size() - stl_first_facet) / stl_facet_size;
}

bool claims_stl_bytes(const Clues& clues) {
  return is_binary_stl(clues.bytes) || (clues.named == &stl_codec && has_small_count_that_fits(clues.bytes));
}

/// Binary data of the wrong size gets its complaint from the binary reader.
bool claims_stl_text(const Clues& clues) {
  return is_text_stl(clues.bytes) || (clues.named == &stl_codec && !looks_like_text(clues.bytes));
}

Mesh read_stl(Source& source, Origin& origin) {
  if (!reads_as_text_stl(source.bytes())) return read_binary_facets(source, {0, count_stl_facets(source)}, origin);
  trim_padding(source);
  Tally tally{};
  Mesh mesh = read_text_facets(source, {0, source.bytes().size()}, origin, tally);
  finish_text_stl(source, {&tally, 1});
  return mesh;
}

/// Drops facet normals that the winding implies, and turns colour words into colours.
void settle_facet_data(Mesh& mesh) {
  const Origin& origin = origin_of(mesh);
  if (!origin.face_normals_oppose) take_attribute(mesh.faces.attributes, Usage::normal, 3, 3);
  Column* words = find_column(mesh.faces.attributes, stl_word_name);
  if (words == nullptr || words->type != Scalar::uint16) return;
  if (!origin.face_words_are_data && are_colour_words(*words, origin.header))
    *words = colours_from_words(*words, origin.header);
}

/// Whether the words of two files can be joined as they are. Where a file has none, they count as 0.
bool same_colour_convention(const Mesh& a, const Mesh& b) {
  const auto has_words = [](const Mesh& mesh) { return find_column(mesh.faces.attributes, stl_word_name) != nullptr; };
  const ColourConvention convention = colour_convention(origin_of(a).header);
  const bool zero_is_black = !convention.top_bit_if_coloured;
  return convention == colour_convention(origin_of(b).header) && !(zero_is_black && has_words(a) != has_words(b));
}

}  // namespace

const Codec stl_codec{
    .traits = {.name = "stl",
               .polygons = false,
               .shared_vertices = false,
               .material_names = false,
               .face_normals = true,
               .normals_on = NormalsOn::nothing,
               .named_solids = true,
               .frame = {.metres_per_unit = 0.001, .up = UpAxis::z},
               .make_portable = settle_facet_data,
               .join_as_they_are = same_colour_convention},
    .claims_bytes = claims_stl_bytes,
    .claims_text = claims_stl_text,
    .read = read_stl,
    .write = write_whole<write_stl>,
    .fit = fit_to_stl,
    .cut = cut_stl,
    .write_rows = write_stl,
    // A corner takes 32 bytes as floats and 48 as doubles, and 17 or about 60 of the file.
    .memory_to_weld = [](std::string_view start, u64 size) { return looks_like_text(start) ? size : 2 * size; },
};

}  // namespace meshweld::io
