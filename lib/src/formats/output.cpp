#include "formats/output.hpp"

#include "formats/gltf/gltf.hpp"
#include "formats/input.hpp"
#include "formats/scene/scene.hpp"
#include "mesh/validate.hpp"

namespace meshweld {
namespace io {
namespace {

namespace fs = std::filesystem;

bool is_stream(const fs::path& path) {
  std::error_code error;
  return path == "-" || path == "/dev/stdout" || fs::is_other(path, error);
}

}  // namespace

OutputFormat output_format(const fs::path& path, const WriteOptions& options) {
  const fs::path named = options.format.empty() ? path : fs::path("." + options.format);
  const auto is_gzip = [](const fs::path& p) { return lower(p.filename().string()).ends_with(".gz"); };
  OutputFormat found{Format::none, extension_of(named), is_gzip(named) || is_gzip(path)};
  found.format = scene_writes(found.extension) ? Format::scene : format_named(found.extension);
  if (found.format != Format::none || (options.format.empty() && is_stream(path))) return found;
  const std::string problem = found.extension.empty() ? "the name gives no format" : "cannot write ." + found.extension;
  throw Error(ErrorCode::unsupported, (path.empty() ? "" : path.string() + ": ") + problem +
                                          "; use obj, ply, stl, gltf, glb" + scene_exports());
}

Output::Output(const fs::path& path, WriteOptions options)
    : options_(std::move(options)),
      format_(output_format(path, options_)),
      name_(path == "-" ? "standard output" : path.string()) {
  if (!is_stream(path)) {
    std::error_code error;
    folder_ = fs::absolute(path, error).parent_path();
    stem_ = (same_word(path.extension().string(), ".gz") ? path.stem() : path).stem().string();
  }
  destination_ = [&file = files_.add(path)](std::string_view bytes) { file.write(bytes); };
}

Output::Output(std::function<void(std::string_view)> destination, WriteOptions options)
    : options_(std::move(options)), format_(output_format("-", options_)), destination_(std::move(destination)) {}

Format Output::format_for(Format input) const {
  if (format_.format != Format::none) return format_.format;
  if (input == Format::none || input == Format::scene)
    throw Error(ErrorCode::invalid_argument, name_ + ": name a format, as in --format ply");
  return input;
}

void Output::write_with(Callback<Target&> write) {
  with_threads(options_.threads, [&] {
    Sink sink(destination_, format_.gzip);
    Target target{name_, folder_, stem_, options_, sink, files_};
    write(target);
    sink.finish();
    renumbered_ = target.renumbered;
    lossy_ = target.stale_numbers || !target.lost.empty();
    if (!target.lost.empty()) target.warn("this format cannot hold: " + join(target.lost));
  });
}

WriteReport Output::write(Mesh mesh) {
  const Format format = format_for(origin_of(mesh).format);
  WriteReport report;
  write_with([&](Target& target) {
    switch (format) {
      case Format::obj: write_obj(mesh, target); break;
      case Format::ply: write_ply(mesh, target); break;
      case Format::stl: write_stl(mesh, target); break;
      case Format::scene: write_scene(mesh, format_.extension, target); break;
      default: write_gltf(mesh, format == Format::glb, target);
    }
    report = {mesh.vertex_count() + target.copied_vertices, mesh.faces.size()};
  });
  return report;
}

}  // namespace io

WriteReport write_mesh(Mesh mesh, const std::filesystem::path& path, const WriteOptions& options) {
  with_threads(options.threads, [&] { check_mesh(mesh); });
  io::Output output(path, options);
  const WriteReport report = output.write(std::move(mesh));
  output.commit();
  return report;
}

}  // namespace meshweld
