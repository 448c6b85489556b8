#include "formats/off/off.hpp"

#include "file/decode.hpp"
#include "formats/off/keyword.hpp"
#include "mesh/attributes.hpp"

namespace meshweld::io {
namespace {

/// The start of the text after its opening comments.
std::string_view after_opening_comments(std::string_view text) {
  constexpr std::size_t longest_opening = 64;
  constexpr std::string_view space = " \t\r\n\f\v";
  std::size_t at = text.find_first_not_of(space);
  while (at != std::string_view::npos && text[at] == '#')
    at = text.find_first_not_of(space, text.find_first_of("\r\n", at));
  return at == std::string_view::npos ? "" : text.substr(at, longest_opening);
}

/// The header of a binary STL may start with the same word.
bool claims_off_by_keyword(const Clues& clues) {
  std::string_view opening = after_opening_comments(clues.bytes);
  if (!parse_off_keyword(take_word(opening))) return false;
  return looks_like_text(clues.bytes) || same_word(take_word(opening), "binary");
}

/// The keyword is optional.
bool claims_off_text(const Clues& clues) {
  if (claims_off_by_keyword(clues)) return true;
  if (clues.named != &off_codec || !looks_like_text(clues.bytes)) return false;
  const std::string_view opening = after_opening_comments(clues.bytes);
  return !opening.empty() && is_digit(opening[0]);
}

/// Gives white to the faces and vertices that have no colour, where others have one.
void fill_missing_colours(Mesh& mesh) {
  for (std::vector<Column>* columns : {&mesh.attributes, &mesh.faces.attributes}) {
    const Column* own = find_column(*columns, Usage::color);
    if (own == nullptr || !own->is_list()) continue;
    if (const auto colours = take_colours(*columns)) columns->push_back(colours_as_bytes(*colours));
  }
}

}  // namespace

const Codec off_codec{
    .traits = {.name = "off", .material_names = false, .make_portable = fill_missing_colours},
    .claims_bytes = claims_off_by_keyword,
    .claims_text = claims_off_text,
    .read = read_off,
    .write = write_off,
};

}  // namespace meshweld::io
