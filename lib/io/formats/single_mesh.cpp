#include "formats/single_mesh.hpp"

#include "formats/convert/frame.hpp"
#include "formats/convert/normals.hpp"
#include "formats/input.hpp"
#include "formats/output.hpp"
#include "mesh/colour_space.hpp"
#include "scene/materials.hpp"
#include "system/digest.hpp"

namespace meshweld::io {
namespace {

Digest digest_as_written(Mesh mesh, WriteOptions options) {
  DigestStream digest;
  options.format.clear();
  const auto unheard = std::make_shared<Notes>();
  const std::string format(origin_of(mesh).format.name);
  SingleMesh contents(std::move(mesh), format, unheard);
  Output([&](std::string_view bytes) { digest.add(bytes); }, options, *unheard).write(contents);
  return digest.finish();
}

}  // namespace

SingleMesh::SingleMesh(Mesh mesh, std::string format, std::shared_ptr<Notes> notes)
    : Contents(std::move(format), std::move(notes)), mesh_(std::move(mesh)) {}

void SingleMesh::keep_input(std::shared_ptr<Input> input) {
  input_ = std::move(input);
  vertices_read_ = mesh_.vertex_count();
  faces_read_ = mesh_.faces.size();
}

std::vector<std::filesystem::path> SingleMesh::named_files() { return files_named_by(mesh_); }

bool SingleMesh::has_normal_maps() { return io::has_normal_maps(mesh_); }

WriteReport SingleMesh::write(const Codec& codec, Target& target) {
  refuse_if_only_for_viewing(mesh_);
  fit_frame(mesh_, codec.traits, target);
  with_rows_of(mesh_, [&](MeshRows& rows) { fit_normals(rows, codec.traits, target); });
  convert_colours(mesh_, codec.traits.colours);
  convert_material_colours(mesh_, codec.traits.material_colours);
  codec.write(mesh_, target);
  return {mesh_.vertex_count() + target.copied_vertices, mesh_.faces.size()};
}

bool SingleMesh::differs_from_file(const WriteOptions& options) {
  const std::shared_ptr<Input> input = std::exchange(input_, nullptr);
  if (!input || mesh_.faces.size() != faces_read_) return true;
  if (mesh_.vertex_count() != vertices_read_ && input->codec().traits.shared_vertices) return true;
  return digest_as_written(input->read(), {}) != digest_as_written(mesh_, options);
}

}  // namespace meshweld::io
