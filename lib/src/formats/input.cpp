#include "formats/input.hpp"

#include "formats/gltf/gltf.hpp"
#include "formats/scene/scene.hpp"
#include "formats/text/decode.hpp"

namespace meshweld {
namespace io {
namespace {

constexpr std::array<std::string_view, 6> extensions{"", "obj", "ply", "stl", "gltf", "glb"};  // By `Format`.

std::string_view opening(std::string_view bytes) {
  const std::size_t first = std::ranges::find_if_not(bytes, is_space) - bytes.begin();
  return bytes.substr(first, 4096);
}

bool looks_like_obj(std::string_view text) {
  for (text = text.substr(0, 1 << 16); !text.empty();) {
    const std::string_view keyword = take_word(text);
    if (!keyword.starts_with('#')) return is_one_of(keyword, {"v", "vt", "vn", "f", "o", "g", "s", "mtllib", "usemtl"});
    text.remove_prefix(std::min(text.find_first_of("\r\n"), text.size()));
  }
  return false;
}

/// Names what people get instead of a mesh when a download or a checkout goes wrong.
void refuse_impostors(const Source& source) {
  const std::string_view start = opening(source.bytes());
  if (start.empty()) source.fail("the file is empty");
  if (start.starts_with("version https://git-lfs"))
    source.fail("this is a Git LFS pointer, not the mesh; run 'git lfs pull'");
  if (start.starts_with('<') &&
      (lower(start).find("<html") != std::string::npos || starts_like(start, "<!doctype html"))) {
    source.fail("this is an HTML page, not a mesh; download the raw file");
  }
}

/// The extension under which Assimp would know this content.
std::string_view scene_by_content(std::string_view bytes) {
  std::string_view start = opening(bytes);
  if (bytes.starts_with("Kaydara FBX") || start.starts_with("; FBX")) return "fbx";
  if (start.starts_with('<') && start.find("<COLLADA") != std::string_view::npos) return "dae";
  if (bytes.starts_with("PK\3\4") && bytes.find("3D/3dmodel.model") != std::string_view::npos) return "3mf";
  return is_one_of(take_word(start), {"off", "coff", "noff", "cnoff"}) ? "off" : "";
}

}  // namespace

std::string extension_of(const std::filesystem::path& path) {
  std::string name = lower(path.filename().string());
  if (name.ends_with(".gz")) name.resize(name.size() - 3);
  const std::size_t dot = name.rfind('.');
  return dot == std::string::npos ? "" : name.substr(dot + 1);
}

Format format_named(std::string_view extension) {
  const auto* found = std::ranges::find(extensions, extension);
  return found == extensions.end() ? Format::none : static_cast<Format>(found - extensions.begin());
}

std::string extension_for(Format format) {
  return format == Format::scene ? "" : std::string(extensions[static_cast<int>(format)]);
}

Input::Input(Source source) : source_(std::move(source)) {
  unpack_gzip(source_);
  const std::string extension = extension_of(source_.name());
  format_ = recognise(extension);
  if (format_named(extension) != Format::none && format_named(extension) != format_) {
    source_.warn("the content is ." + this->extension() + ", whatever the name says, and is read as that");
  }
}

std::string Input::extension() const {
  if (format_ != Format::scene) return extension_for(format_);
  const std::string_view content = scene_by_content(source_.bytes());
  return content.empty() ? extension_of(source_.name()) : std::string(content);
}

Format Input::recognise(const std::string& extension) {
  const Format named = format_named(extension);
  if (source_.bytes().starts_with("glTF") && !is_binary_stl(source_.bytes())) return Format::glb;
  if (is_binary_stl(source_.bytes()) && !is_ply(source_.bytes()) && (named != Format::none || !scene_reads(extension)))
    return Format::stl;
  if (!is_ply(source_.bytes()) && named == Format::none && scene_reads(extension)) {
    refuse_impostors(source_);
    return Format::scene;
  }
  // The header of a binary STL is free text, which can pass for UTF-16.
  const std::string_view raw = source_.bytes();
  const bool stl_with_tail = named == Format::stl && raw.size() >= 134 &&
                             load<u32>(&raw[80]) <= (raw.size() - 84) / 50 && load<u32>(&raw[80]) < 1U << 16;
  if (!stl_with_tail) decode_text(source_);
  refuse_impostors(source_);

  const std::string_view bytes = source_.bytes();
  if (is_ply(bytes)) return Format::ply;
  if (is_text_stl(bytes)) return Format::stl;
  if (!scene_by_content(bytes).empty()) return Format::scene;
  if (bytes.starts_with("PK\3\4")) source_.fail("this is a ZIP archive, not a mesh; unpack it first");
  if (!looks_like_text(bytes)) {
    if (named == Format::stl) return Format::stl;
    source_.fail("this is binary data in no format that meshweld knows",
                 named == Format::none ? ErrorCode::unsupported : ErrorCode::bad_file);
  }
  if (opening(bytes).starts_with('{')) return Format::gltf;
  if (named == Format::obj || looks_like_obj(bytes)) return Format::obj;
  if (named == Format::none) source_.fail("cannot tell the format; " + scene_hint(), ErrorCode::unsupported);
  std::string_view start = opening(bytes);
  source_.fail_at_line(start.data() - bytes.data(),
                       "a ." + extension + " file cannot start with " + quote(take_word(start)));
}

Mesh Input::read() {
  auto origin = std::make_shared<Origin>();
  origin->format = format_;
  origin->folder = source_.folder();
  origin->allow_outside_references = source_.options().allow_outside_references;
  Mesh mesh;
  with_threads(source_.options().threads, [&] {
    const std::string_view bytes = source_.bytes();
    switch (format_) {
      case Format::obj: mesh = read_obj(source_, *origin); break;
      case Format::ply: mesh = read_ply(source_, *origin); break;
      case Format::stl:
        mesh = (!is_binary_stl(bytes) && is_text_stl(bytes) ? read_text_stl : read_binary_stl)(source_, *origin);
        break;
      case Format::scene: mesh = read_scene(source_, extension(), *origin); break;
      default: mesh = read_gltf(source_, *origin);
    }
  });
  mesh.origin = std::move(origin);
  return mesh;
}

}  // namespace io

Mesh read_mesh(const std::filesystem::path& path, const ReadOptions& options) {
  return io::Input(io::Source(path, options)).read();
}

}  // namespace meshweld
