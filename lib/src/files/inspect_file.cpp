#include <optional>

#include "files/job.hpp"
#include "files/side_files.hpp"
#include "formats/input.hpp"
#include "meshweld/inspect.hpp"
#include "meshweld/preview.hpp"
#include "platform/call.hpp"

namespace meshweld {

FileInfo inspect_file(const std::filesystem::path& path, const InspectOptions& options) {
  FileInfo info;
  info.input = path;
  io::check_side_files({}, options.preview, {info.input});
  io::Job job(options.on_warning, options.on_stage);
  const Execution inner = without_handler(options.execution);

  run_call(options.execution.threads, options.execution.on_progress, [&] {
    Mesh mesh;
    std::optional<OutputFile> picture;
    job.stage("read", 0.2, "", [&] {
      auto input = std::make_shared<io::Input>(job.open(path, options.allow_outside_references));
      if (!options.preview.empty()) picture.emplace(options.preview);
      info.format = input->format();
      mesh = io::open_contents(std::move(input))->take_whole(*job.notes());
    });
    info.text = origin_of(mesh).text || origin_of(mesh).text_container;

    job.stage("survey", picture ? 0.6 : 1, info.input, [&] { static_cast<MeshInfo&>(info) = inspect(mesh, inner); });
    if (!picture) return;
    job.stage("preview", 1, "", [&] {
      io::check_preview_is_no_texture(options.preview, mesh);
      picture->write(preview(mesh, inner));
      picture->commit();
    });
  });
  static_cast<Journal&>(info) = std::move(job.notes()->journal());
  return info;
}

}  // namespace meshweld
