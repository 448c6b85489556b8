#include "formats/gltf/piece.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <utility>

#include "mesh/attributes.hpp"
#include "mesh/columns.hpp"
#include "mesh/face_geometry.hpp"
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

void add_weighted(Column& values, const Column& offsets, double weight) {
  values = reshape_items(values, Scalar::float32);
  const Stream steps = stream_of(offsets.view());
  const u32 moved = std::min(values.components, offsets.components);
  parallel_for(values.rows(), [&, all = values.values<float>()](u64 row) {
    for (u32 c = 0; c < moved; ++c) {
      float& value = all[row * values.components + c];
      value = narrow(value + weight * steps.number(row, c));
    }
  });
}

void make_unit_long(Column& directions) {
  if (directions.type != Scalar::float32 || directions.components < 3) return;
  parallel_for(directions.rows(), [&](u64 row) {
    const Point3 unit = unit_or_zero(vector_in(directions, row));
    store(&directions.data[row * directions.components * sizeof(float)], vec3_cast<float>(unit));
  });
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

void apply_morph_targets(Mesh& piece, std::span<const double> weights) {
  for (const Column& offsets : piece.attributes) {
    if (offsets.usage != Usage::morph_offset) continue;
    std::string_view name = offsets.component_names.front();  // As "TARGET_2_NORMAL".
    name.remove_prefix(name.find('_') + 1);
    std::size_t target = 0;
    name.remove_prefix(std::from_chars(name.data(), name.data() + name.size(), target).ptr - name.data());
    if (target >= weights.size() || weights[target] == 0 || name.empty()) continue;
    const std::string_view semantic = name.substr(1);
    const auto is_moved = [&](const Column& column) {
      return column.usage != Usage::morph_offset && column.component_names.front() == semantic;
    };
    const auto moved = std::ranges::find_if(piece.attributes, is_moved);
    if (semantic == "POSITION") add_weighted(piece.positions, offsets, weights[target]);
    if (moved != piece.attributes.end()) add_weighted(*moved, offsets, weights[target]);
  }
  std::erase_if(piece.attributes, [](const Column& column) { return column.usage == Usage::morph_offset; });
  for (Column& column : piece.attributes) {
    if (!weights.empty() && (column.usage == Usage::normal || column.usage == Usage::tangent)) make_unit_long(column);
  }
}

void finish_piece(Mesh& piece, DrawMode mode, const UvLookup& lookup) {
  assemble(piece, mode);
  make_first_uv_set(piece, lookup);
  use_common_conventions(piece);
}

}  // namespace meshweld::io
