#include "formats/obj/obj.hpp"

#include "file/decode.hpp"

namespace meshweld::io {
namespace {

bool looks_like_obj(std::string_view text) {
  for (text = text.substr(0, 1 << 16); !text.empty();) {
    const std::string_view keyword = take_word(text);
    if (!keyword.starts_with('#')) return is_one_of(keyword, {"v", "vt", "vn", "f", "o", "g", "s", "mtllib", "usemtl"});
    text.remove_prefix(std::min(text.find_first_of("\r\n"), text.size()));
  }
  return false;
}

bool claims_obj(const Clues& clues) {
  return looks_like_text(clues.bytes) && (clues.named == &obj_codec || looks_like_obj(clues.bytes));
}

}  // namespace

const Codec obj_codec{.traits = {.name = "obj", .normals_on = NormalsOn::corners, .statements = true},
                      .claims_text = claims_obj,
                      .read = read_obj,
                      .write = write_whole<write_obj>,
                      .cut = cut_obj,
                      .write_rows = write_obj};

}  // namespace meshweld::io
