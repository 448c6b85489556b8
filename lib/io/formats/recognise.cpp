#include "formats/recognise.hpp"

#include "file/decode.hpp"

namespace meshweld::io {
namespace {

const Codec* first_to_claim(bool (*Codec::*claims)(const Clues&), const Clues& clues) {
  for (const Codec* codec : codecs()) {
    if (codec->*claims != nullptr && (codec->*claims)(clues)) return codec;
  }
  return nullptr;
}

/// IFC, which Assimp reads, has the syntax of STEP too, but a schema of its own.
bool is_step_model(std::string_view bytes, std::string_view opening) {
  if (!opening.starts_with("ISO-10303-21")) return false;
  const std::string_view from_schema = bytes.substr(std::min(bytes.find("FILE_SCHEMA"), bytes.size()));
  return lower(from_schema.substr(0, from_schema.find(';'))).find("'ifc") == std::string::npos;
}

[[noreturn]] void refuse_unclaimed(const Source& source, const Clues& clues) {
  const bool named = clues.named != nullptr && clues.named->round_trips;
  if (!looks_like_text(clues.bytes)) {
    source.fail("this is binary data in no format that meshweld knows",
                named ? ErrorCode::bad_file : ErrorCode::unsupported);
  }
  if (!named) source.fail(message("cannot tell the format; {}", describe_readable_formats()), ErrorCode::unsupported);
  std::string_view opening = clues.opening();
  const u64 offset = opening.data() - clues.bytes.data();
  source.fail_at_line(offset, message("a .{} file cannot start with {}", clues.extension, quote(take_word(opening))));
}

}  // namespace

void refuse_impostors(const Source& source) {
  const std::string no_extension;
  const std::string_view opening = Clues{source.bytes(), no_extension, nullptr}.opening();
  if (opening.empty()) source.fail("the file is empty");
  if (opening.starts_with("version https://git-lfs"))
    source.fail("this is a Git LFS pointer, not the mesh; run 'git lfs pull'");
  const bool has_html_tag = opening.starts_with('<') && lower(opening).find("<html") != std::string::npos;
  if (has_html_tag || starts_like(opening, "<!doctype html"))
    source.fail("this is an HTML page, not a mesh; download the raw file");
  if (is_step_model(source.bytes(), opening)) {
    source.fail("this is a STEP model, not a mesh; export it from a CAD program as STL, 3MF or OBJ",
                ErrorCode::unsupported);
  }
}

const Codec& recognise(Source& source) {
  const std::string extension = extension_of(source.name());
  Clues clues{source.bytes(), extension, codec_named(extension)};
  if (const Codec* codec = first_to_claim(&Codec::claims_bytes, clues)) return *codec;

  decode_text(source);
  clues.bytes = source.bytes();
  refuse_impostors(source);
  if (clues.bytes.starts_with("PK\3\4")) source.fail("this is a ZIP archive, not a mesh; unpack it first");
  if (const Codec* codec = first_to_claim(&Codec::claims_text, clues)) return *codec;
  refuse_unclaimed(source, clues);
}

bool is_known_binary(std::string_view bytes) {
  const std::string no_extension;
  return first_to_claim(&Codec::claims_bytes, {bytes, no_extension, nullptr}) != nullptr;
}

}  // namespace meshweld::io
