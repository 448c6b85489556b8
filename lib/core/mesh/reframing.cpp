#include "mesh/reframing.hpp"

#include <cmath>
#include <limits>

#include "base/message.hpp"
#include "mesh/apply.hpp"
#include "mesh/columns.hpp"
#include "mesh/floats.hpp"
#include "mesh/frame.hpp"
#include "mesh/parts.hpp"
#include "mesh/rounding.hpp"
#include "mesh/splats.hpp"

namespace meshweld {
namespace {

UpAxis up_axis(Axis axis) {
  constexpr std::array axes{UpAxis::x, UpAxis::y, UpAxis::z};
  return axes.at(static_cast<std::size_t>(axis));
}

/// Floats stay floats. It divides by 1000 rather than multiply by 0.001, which no double holds, and makes no -0.
void scale_column(Column& column, double scale) {
  const bool divides = std::abs(scale) < 1 && 1 / std::round(1 / scale) == scale;
  const double factor = divides ? 1 : scale;
  const double divisor = divides ? std::round(1 / scale) : 1;
  const bool was_float = column.type == Scalar::float32;
  if (column.type != Scalar::float64) column = reshape_items(column, Scalar::float64);
  const std::span<double> values = column.values<double>();
  const double largest = was_float ? std::numeric_limits<float>::max() : std::numeric_limits<double>::max();
  const auto overflows = [=](u64 i) {
    return is_finite(values[i]) && std::abs(values[i] * factor / divisor) > largest;
  };
  if (parallel_find(values.size(), overflows) != values.size()) {
    if (was_float) column = as_floats(column);
    fail(ErrorCode::invalid_argument, "`scale` makes coordinates too large for a {}", was_float ? "float" : "double");
  }
  parallel_for(values.size(), [=](u64 i) { values[i] = values[i] * factor / divisor + 0.0; });
  if (was_float) column = as_floats(column);
}

/// Each keeps its first corner.
void reverse_faces(Mesh& mesh) {
  const FaceView faces = mesh.faces.view();
  CleanFaces reversed{Array<u32>(faces.indices.size()), mesh.faces.offsets, Array<u64>(faces.size()),
                      Array<u64>(faces.indices.size())};
  parallel_for(faces.size(), [&](u64 face) {
    reversed.face_sources[face] = face;
    const u64 first = faces.start(face);
    const u64 size = faces[face].size();
    for (u64 k = 0; k < size; ++k) {
      const u64 source = first + (size - k) % size;
      reversed.corner_sources[first + k] = source;
      reversed.indices[first + k] = faces.indices[source];
    }
  });
  replace_elements(mesh, &Mesh::faces, reversed, mesh.faces.arity);
}

void scale_mesh(Mesh& mesh, double scale) {
  if (scale < 0 && mesh.positions.components == 2) mesh.positions = reshape(mesh.positions, mesh.positions.type, 3);
  scale_column(mesh.positions, scale);
  scale_splats(mesh, scale);
  for_each_vector_column(mesh, [&](Column& column) {
    const bool is_offset = morphs(column, "position");
    if (is_offset || scale < 0) scale_column(column, is_offset ? scale : -1);  // A tangent's handedness flips too.
  });
  if (scale < 0 && mesh.faces.size() != 0) reverse_faces(mesh);
}

}  // namespace

void check_fits_floats(const Placement& placement, std::span<const Mesh> meshes) {
  double reach = 1;
  for (const Mesh& mesh : meshes)
    reach = std::max(reach, largest_coordinate(bounds(mesh.positions.view(), on_this_cpu())));
  for (const auto& [x, y, z, offset] : placement.rows) {
    const double largest = std::max({std::abs(x), std::abs(y), std::abs(z)}) * reach + std::abs(offset);
    if (!is_finite(narrow(largest)))
      fail(ErrorCode::invalid_argument, "`scale` makes coordinates too large for a float");
  }
}

Placement Reframing::placement() const {
  constexpr std::array<double, 9> axes{1, 0, 0, 0, 1, 0, 0, 0, 1};
  Mesh moved{.positions = make_column("position", view_of(axes.data(), 3, 3))};
  apply_to(moved);
  Placement found;
  for (std::size_t k = 0; k < axes.size(); ++k) found.rows[k % 3][k / 3] = moved.positions.values<double>()[k];
  return found;
}

void Reframing::apply_to(Mesh& mesh) const {
  if (is_none()) return;
  const bool numbers_hold =
      !origin_of(mesh).numbered_statements.empty() && origin_of(mesh).numbering == numbering_of(mesh);
  if (scale != 1) scale_mesh(mesh, scale);
  if (up) turn_mesh(mesh, up_axis(up->from), up_axis(up->to));
  if (!mesh.origin) return;
  auto origin = std::make_shared<Origin>(*mesh.origin);
  apply_to(*origin);
  if (numbers_hold) origin->numbering = numbering_of(mesh);
  mesh.origin = std::move(origin);
}

void Reframing::apply_to(Origin& origin) const {
  if (scale != 1) {
    origin.frame.metres_per_unit = 0;
    origin.format.frame.metres_per_unit = 0;
  }
  if (!up) return;
  origin.frame.up = UpAxis::unknown;
  origin.format.frame.up = up_axis(up->to);  // A preview goes by this.
}

}  // namespace meshweld
