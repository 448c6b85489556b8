#include "formats/gltf/piece.hpp"

#include <cmath>
#include <utility>

#include "mesh/columns.hpp"
#include "mesh/floats.hpp"

namespace meshweld::io {
namespace {

/// Spells out the faces or lines that a run of indices draws.
void assemble(Mesh& mesh, DrawMode mode) {
  if (mode == DrawMode::points || mode == DrawMode::triangles) return;
  Array<u32> run = std::exchange(mesh.points.indices, {});
  if (mode >= DrawMode::triangle_strip) {
    for (std::size_t k = 2; k < run.size(); ++k) {
      const std::array strip{run[k - 2], run[k - 1 + k % 2], run[k - k % 2]};
      const std::array fan{run[k - 1], run[k], run[0]};
      for (const u32 index : mode == DrawMode::triangle_fan ? fan : strip) mesh.faces.indices.push_back(index);
    }
    return;
  }
  if (mode == DrawMode::line_loop && !run.empty()) run.push_back(run[0]);
  if (mode == DrawMode::lines) run.resize(run.size() / 2 * 2);
  if (mode != DrawMode::lines && !run.empty()) mesh.lines.offsets = {0, run.size()};
  mesh.lines.indices = std::move(run);
}

Column* find_uv_set(Mesh& mesh, unsigned set) {
  const std::string semantic = message("TEXCOORD_{}", set);
  for (Column& column : mesh.attributes) {
    if (column.component_names.front() == semantic && column.components == 2) return &column;
  }
  return nullptr;
}

/// Scales, then turns, then shifts, as KHR_texture_transform does.
void transform_uvs(Column& uvs, const UvLookup& lookup) {
  const double cosine = std::cos(lookup.rotation);
  const double sine = std::sin(lookup.rotation);
  uvs = reshape_items(uvs, Scalar::float32);
  parallel_for(uvs.rows(), [&, all = uvs.values<float>().data()](u64 row) {
    const double u = all[2 * row] * lookup.scale[0];
    const double v = all[2 * row + 1] * lookup.scale[1];
    all[2 * row] = narrow(cosine * u + sine * v + lookup.offset[0]);
    all[2 * row + 1] = narrow(cosine * v - sine * u + lookup.offset[1]);
  });
}

void make_first_uv_set(Mesh& mesh, const UvLookup& lookup) {
  Column* named = lookup != UvLookup{} ? find_uv_set(mesh, lookup.set) : nullptr;
  if (named == nullptr) return;
  if (lookup.transforms()) transform_uvs(*named, lookup);
  if (Column* first = find_uv_set(mesh, 0)) {
    first->component_names = named->component_names;
    first->usage = named->usage;
  }
  named->component_names.assign(2, "TEXCOORD_0");
  named->usage = Usage::uv;
}

/// Only the first set of UVs and colours keeps the common name.
void use_common_conventions(Mesh& mesh) {
  for (Column& column : mesh.attributes) {
    const std::string semantic = std::exchange(column.component_names, {})[0];
    if (semantic != "TEXCOORD_0" && semantic != "COLOR_0") column.name = lower(semantic);
    if (column.usage == Usage::skin_joints) column.usage = Usage::label;  // The skin does not come along.
    if ((column.usage != Usage::uv && column.usage != Usage::further_uv) || column.components != 2) continue;
    if (column.type != Scalar::float32) column = reshape_items(column, Scalar::float32);
    flip_v(column);
  }
}

}  // namespace

void flip_v(Column& uvs) {
  with_type(uvs.type, [&]<class T>(T /*zero*/) {
    if constexpr (std::is_floating_point_v<T>)
      parallel_for(uvs.rows(), [all = uvs.values<T>().data()](u64 row) { all[2 * row + 1] = 1 - all[2 * row + 1]; });
  });
}

void finish_piece(Mesh& piece, DrawMode mode, const UvLookup& lookup) {
  assemble(piece, mode);
  make_first_uv_set(piece, lookup);
  use_common_conventions(piece);
}

}  // namespace meshweld::io
