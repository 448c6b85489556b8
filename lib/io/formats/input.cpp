#include "formats/input.hpp"

#include "file/gzip.hpp"
#include "formats/recognise.hpp"
#include "formats/single_mesh.hpp"

namespace meshweld::io {

Input::Input(Source source)
    : source_(std::move(source)), was_packed_(unpack_gzip(source_)), codec_(&recognise(source_)) {
  const Codec* named = codec_named(extension_of(source_.name()));
  if (named != nullptr && named->traits.name != format())
    source_.warn(message("the content is .{}, whatever the name says, and is read as that", format()));
}

std::string Input::format() const {
  const bool has_own_name = codec_named(codec_->traits.name) != nullptr;
  return has_own_name ? std::string(codec_->traits.name) : extension_of(source_.name());
}

Origin Input::new_origin() const {
  Origin origin;
  origin.format = codec_->traits;
  if (codec_->traits.declares_frame) origin.frame = codec_->traits.frame;
  origin.folder = source_.folder();
  origin.allow_outside_references = source_.allows_outside_references();
  origin.further_folders = source_.named_folders;
  return origin;
}

Mesh Input::read() {
  auto origin = std::make_shared<Origin>(new_origin());
  Mesh mesh = codec_->read(source_, *origin);
  mesh.origin = std::move(origin);
  return mesh;
}

std::unique_ptr<Contents> open_contents(std::shared_ptr<Input> input, KeepInput keep) {
  if (const auto open = input->codec().open) return open(std::move(input));
  auto contents = std::make_unique<SingleMesh>(input->read(), input->format(), input->source().notes());
  if (keep == KeepInput::yes) contents->keep_input(std::move(input));
  return contents;
}

Mesh read_whole(Source source) {
  const std::unique_ptr<Contents> contents = open_contents(std::make_shared<Input>(std::move(source)));
  return contents->take_whole(*contents->notes());
}

}  // namespace meshweld::io
