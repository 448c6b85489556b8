#include "meshweld/document.hpp"

#include "formats/input.hpp"
#include "formats/output.hpp"
#include "formats/single_mesh.hpp"
#include "jobs/side_files.hpp"
#include "jobs/weld_contents.hpp"
#include "platform/call.hpp"

namespace meshweld {
namespace {

std::unique_ptr<io::Contents> open_source(const ReadOptions& options, const std::function<io::Source()>& make_source) {
  std::unique_ptr<io::Contents> contents;
  run_call(options.threads, options.on_progress,
           [&] { contents = io::open_contents(std::make_shared<io::Input>(make_source())); });
  return contents;
}

/// Writes contents, which that uses up, to a path or to a function.
template <class To>
WriteReport write_contents(io::Contents& contents, const To& to, const WriteOptions& options) {
  WriteReport report;
  run_call(options.threads, options.on_progress, [&] {
    contents.check();
    io::Notes notes(options.on_warning);
    notes.inputs = contents.notes()->inputs;
    notes.inherit(contents.notes()->losses());
    if constexpr (std::is_same_v<To, std::filesystem::path>)
      io::refuse_overwriting([&] { return contents.named_files(); }, "the mesh", to, {});
    io::Output output(to, options, notes);
    report = output.write(contents);
    poll_progress();
    output.commit();
  });
  return report;
}

/// The mesh carries the losses, for the report of whoever writes it.
Mesh take_with_losses(io::Contents& contents, io::Notes& notes) {
  Mesh mesh;
  with_threads(0, [&] { mesh = contents.take_whole(notes); });
  if (notes.losses().empty()) return mesh;
  auto origin = std::make_shared<Origin>(origin_of(mesh));
  origin->losses = notes.losses();
  mesh.origin = std::move(origin);
  return mesh;
}

}  // namespace

Document Document::open(const std::filesystem::path& path, const ReadOptions& options) {
  return Document(open_source(options, [&] { return io::Source(path, options); }));
}

Document Document::from_bytes(std::string_view bytes, const std::string& name, const ReadOptions& options) {
  return Document(open_source(options, [&] {
    io::Source source(name, {}, options);
    source.replace(Array<char>(bytes.begin(), bytes.end()));
    return source;
  }));
}

Document::Document(Mesh mesh) {
  const Origin& origin = origin_of(mesh);
  auto notes = std::make_shared<io::Notes>();
  notes->inherit(origin.losses);
  std::string format(origin.format.name);
  contents_ = std::make_unique<io::SingleMesh>(std::move(mesh), std::move(format), std::move(notes));
}

Document::Document(std::unique_ptr<io::Contents> contents) : contents_(std::move(contents)) {}
Document::Document(Document&& other) noexcept = default;
Document& Document::operator=(Document&& other) noexcept = default;
Document::~Document() = default;

io::Contents& Document::contents() const {
  if (!contents_) throw Error(ErrorCode::invalid_argument, "the document has been moved from");
  return *contents_;
}

std::string Document::format() const { return contents().format(); }

const Losses& Document::losses() const { return contents().notes()->losses(); }

std::span<Mesh> Document::meshes() {
  std::span<Mesh> meshes;
  with_threads(0, [&] {
    contents().decode();
    meshes = contents().meshes();
  });
  return meshes;
}

DocumentReport Document::weld(const MeshWeldOptions& options) {
  DocumentReport report;
  const Execution& execution = options.weld.execution;
  run_call(execution.threads, execution.on_progress, [&] {
    contents().check();
    MeshWeldOptions fitted = options;
    const io::Codec* codec = io::codec_named(contents().format());
    fitted.normals.on_corners = codec != nullptr && codec->traits.normals_on == NormalsOn::corners;
    io::reframe_contents(contents(), {.mesh = fitted});
    if (codec != nullptr && codec->traits.manifold) fitted.manifold = true;
    io::weld_contents(contents(), fitted, report);
  });
  return report;
}

Mesh Document::flatten() & { return Document(contents().clone()).flatten(); }

Mesh Document::flatten() && {
  contents().check();
  io::Notes notes = *contents().notes();  // What flattening loses, the document itself still has.
  Mesh mesh = take_with_losses(contents(), notes);
  contents_.reset();
  return mesh;
}

WriteReport Document::save(const std::filesystem::path& path, const WriteOptions& options) const& {
  return Document(contents().clone()).save(path, options);
}

WriteReport Document::save(const std::filesystem::path& path, const WriteOptions& options) && {
  const Document used_up = std::move(*this);
  return write_contents(used_up.contents(), path, options);
}

std::string Document::to_bytes(const WriteOptions& options, WriteReport* report) const {
  std::string bytes;
  const std::function<void(std::string_view)> append = [&](std::string_view piece) { bytes += piece; };
  WriteReport written = write_contents(*contents().clone(), append, options);
  if (report != nullptr) *report = std::move(written);
  return bytes;
}

Mesh read_mesh(const std::filesystem::path& path, const ReadOptions& options) {
  Mesh mesh;
  run_call(options.threads, options.on_progress, [&] {
    const auto contents = io::open_contents(std::make_shared<io::Input>(io::Source(path, options)));
    mesh = take_with_losses(*contents, *contents->notes());
  });
  return mesh;
}

WriteReport write_mesh(Mesh mesh, const std::filesystem::path& path, const WriteOptions& options) {
  return Document(std::move(mesh)).save(path, options);
}

}  // namespace meshweld
