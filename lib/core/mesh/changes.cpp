#include "mesh/changes.hpp"

#include <algorithm>
#include <cmath>
#include <span>
#include <utility>

#include "mesh/apply.hpp"
#include "mesh/columns.hpp"
#include "mesh/turn_normals.hpp"
#include "mesh/usage.hpp"
#include "meshweld/weld_mesh.hpp"

namespace meshweld {
namespace {

bool takes_neighbour(const Blend& blend, Usage usage) {
  const bool is_skin = usage == Usage::skin_joints || usage == Usage::skin_weights;
  const bool is_uv = usage == Usage::uv || usage == Usage::further_uv;
  return blend.neighbour != no_index && (is_skin || (blend.of == Blend::Of::uvs && !is_uv));
}

/// Fills in new rows. Their values stay doubles until the end, so that rounding does not add up along an edge.
template <class T>
class Interpolator {
 public:
  Interpolator(Column& column, u64 first_new_row)
      : values_(column.values<T>()),
        width_(column.components),
        first_new_row_(first_new_row),
        is_direction_(mean_for(column) == Mean::direction && width_ >= 3),
        exact_(values_.size() - first_new_row * width_) {}

  void fill(u64 row, const Blend& blend) {
    const std::span<double> out(exact_.data() + (row - first_new_row_) * width_, width_);
    for (u32 c = 0; c < width_; ++c) {
      const double from = value(blend.from, c);
      const double to = value(blend.to, c);
      out[c] = from == to ? from : from + (to - from) * blend.share;
    }
    if (is_direction_) restore_direction(out, blend);
    const bool snaps = blend.neighbour != no_index && is_near_neighbour(out, blend);
    for (u32 c = 0; c < width_; ++c)
      values_[row * width_ + c] = snaps ? values_[u64{blend.neighbour} * width_ + c] : rounded_to<T>(out[c]);
  }

 private:
  [[nodiscard]] double value(u64 row, u32 component) const {
    if (row >= first_new_row_) return exact_[(row - first_new_row_) * width_ + component];
    return static_cast<double>(values_[row * width_ + component]);
  }
  [[nodiscard]] Vec3<double> direction(u64 row) const { return {value(row, 0), value(row, 1), value(row, 2)}; }

  /// A fourth number is a tangent's handedness, which is not interpolated.
  void restore_direction(std::span<double> out, const Blend& blend) const {
    const double stretch = length(direction(blend.nearer())) / length(Vec3<double>{out[0], out[1], out[2]});
    for (u32 c = 0; c < width_; ++c) out[c] = c < 3 && is_finite(stretch) ? out[c] * stretch : value(blend.nearer(), c);
  }

  [[nodiscard]] bool is_near_neighbour(std::span<const double> out, const Blend& blend) const {
    // Shares of the change along the edge. A curved surface's normals do not turn evenly, but a texture must not slide.
    const double allowed_share = is_direction_ ? 0.25 : 0.001;
    constexpr double float_rounding = 1e-6;
    double change = 0;
    double size = 0;
    double miss = 0;
    for (u32 c = 0; c < width_; ++c) {
      if (!is_finite(value(blend.neighbour, c) - out[c])) return false;
      change = std::max(change, std::abs(value(blend.to, c) - value(blend.from, c)));
      size = std::max(size, std::abs(out[c]));
      miss = std::max(miss, std::abs(value(blend.neighbour, c) - out[c]));
    }
    const double rounding = std::is_floating_point_v<T> ? float_rounding * size : std::min(change, 1.0);
    constexpr double widest_turn = 0.1;  // About six degrees.
    return miss <= allowed_share * change + rounding && (!is_direction_ || miss <= widest_turn * size);
  }

  std::span<T> values_;
  u32 width_;
  u64 first_new_row_;
  bool is_direction_;
  std::vector<double> exact_;
};

/// Appends a row for each blend.
void append_blends(Column& column, std::span<const Blend> blends) {
  if (blends.empty()) return;
  const u64 first_new_row = column.rows();
  const Usage usage = usage_of(column);
  Array<u32> rows = counting(first_new_row);
  for (const Blend& blend : blends) {
    const u32 row = rows[takes_neighbour(blend, usage) ? blend.neighbour : blend.nearer()];
    rows.push_back(row);
  }
  column = take_rows(column, rows);
  if (mean_for(column) == Mean::first) return;
  with_type(column.type, [&]<class T>(T /*zero*/) {
    Interpolator<T> interpolator(column, first_new_row);
    for (std::size_t k = 0; k < blends.size(); ++k) {
      const u32 neighbour = blends[k].neighbour;
      interpolator.fill(first_new_row + k,
                        takes_neighbour(blends[k], usage) ? Blend{neighbour, neighbour, 0, neighbour} : blends[k]);
    }
  });
}

/// The same for blends that name corners.
void append_blends(CornerColumn& column, std::span<const Blend> blends) {
  if (column.indices.empty()) return append_blends(column.values, blends);
  std::vector<Blend> of_values;
  for (const Blend& blend : blends) {
    const u32 neighbour = blend.neighbour != no_index ? column.indices[blend.neighbour] : no_index;
    const Blend of_value{column.indices[blend.from], column.indices[blend.to], blend.share, neighbour};
    if (takes_neighbour(blend, usage_of(column.values))) {
      column.indices.push_back(neighbour);
    } else if (of_value.from == of_value.to || of_value.from == no_index || of_value.to == no_index) {
      column.indices.push_back(of_value.nearer());
    } else {
      column.indices.push_back(static_cast<u32>(column.values.rows() + of_values.size()));
      of_values.push_back(of_value);
    }
  }
  append_blends(column.values, of_values);
}

void carry_over(Column& column, const Sources<u32>& vertices) {
  append_blends(column, vertices.blends);
  column = take_rows(column, vertices.of_new);
}

/// The sources, with each blend replaced by the old vertex that it starts from.
Array<u32> without_blends(Sources<u32> vertices) {
  if (vertices.blends.empty()) return std::move(vertices.of_new);
  std::vector<u32> start_of_blend;
  start_of_blend.reserve(vertices.blends.size());
  const auto old_vertex = [&](u32 source) {
    return source < vertices.old_count ? source : start_of_blend[source - vertices.old_count];
  };
  for (const Blend& blend : vertices.blends) start_of_blend.push_back(old_vertex(blend.from));
  parallel_for(vertices.of_new.size(), [&](u64 v) { vertices.of_new[v] = old_vertex(vertices.of_new[v]); });
  return std::move(vertices.of_new);
}

/// Returns the sources of the faces.
Array<u64> replace_faces(Mesh& mesh, NewFaces faces, Array<u32> indices) {
  const std::vector<u32> added =
      parallel_select(faces.sources.size(), [&](u32 face) { return faces.sources[face] == no_source; });
  for (const u32 face : added) faces.sources[face] = face == 0 ? 0 : faces.sources[face - 1];
  for (CornerColumn& column : mesh.faces.corner_attributes) append_blends(column, faces.corners.blends);

  CleanFaces made{.indices = std::move(indices),
                  .offsets = std::move(faces.offsets),
                  .face_sources = std::move(faces.sources),
                  .corner_sources = std::move(faces.corners.of_new)};
  replace_elements(mesh, &Mesh::faces, made);
  if (!faces.is_turned.empty()) turn_normals(mesh, faces.is_turned);

  for (const u32 face : added) made.face_sources[face] = no_source;
  return std::move(made.face_sources);
}

void send_through(Array<u32>& vertices, const Array<u32>& remap) {
  if (remap.empty()) return;
  parallel_for(vertices.size(), [&](u64 k) {
    if (vertices[k] != no_index) vertices[k] = remap[vertices[k]];
  });
}

template <class Index>
Sources<Index> compose_sources(Sources<Index> first, Sources<Index> second) {
  const u64 first_new_blend = first.old_count + first.blends.size();
  const auto older = [&](u64 source) -> u64 {
    return source < second.old_count ? first.of_new[source] : first_new_blend + (source - second.old_count);
  };
  const auto older_end = [&](u32 source) { return source == no_index ? no_index : static_cast<u32>(older(source)); };
  for (const Blend& blend : second.blends)
    first.blends.push_back(
        {older_end(blend.from), older_end(blend.to), blend.share, older_end(blend.neighbour), blend.of});
  parallel_for(second.of_new.size(), [&](u64 k) { second.of_new[k] = static_cast<Index>(older(second.of_new[k])); });
  return {first.old_count, std::move(second.of_new), std::move(first.blends)};
}

NewFaces compose_faces(NewFaces first, NewFaces second) {
  if (!first.is_turned.empty()) {
    second.is_turned.resize(second.sources.size(), false);
    for (u64 face = 0; face < second.sources.size(); ++face) {
      const u64 source = second.sources[face];
      if (source != no_source && first.is_turned[source]) second.is_turned[face].flip();
    }
  }
  parallel_for(second.sources.size(), [&](u64 face) {
    u64& source = second.sources[face];
    if (source != no_source) source = first.sources[source];
  });
  second.corners = compose_sources(std::move(first.corners), std::move(second.corners));
  return second;
}

}  // namespace

Changes compose(Changes first, Changes second) {
  if (second.faces || !second.indices.empty()) {
    first.indices = std::move(second.indices);
  } else {
    send_through(first.indices, second.remap);
  }
  if (first.remap.empty()) {
    first.remap = std::move(second.remap);
    // Vertices that the first has only appended are no old ones.
    if (first.vertices && !first.remap.empty()) first.remap.resize(first.vertices->old_count);
  } else {
    send_through(first.remap, second.remap);
  }

  if (second.positions) {
    first.positions = std::move(second.positions);
  } else if (first.positions && second.vertices) {
    carry_over(*first.positions, *second.vertices);
  }
  if (first.vertices && second.vertices) {
    first.vertices = compose_sources(std::move(*first.vertices), std::move(*second.vertices));
  } else if (second.vertices) {
    first.vertices = std::move(second.vertices);
  }
  if (first.faces && second.faces) {
    first.faces = compose_faces(std::move(*first.faces), std::move(*second.faces));
  } else if (second.faces) {
    first.faces = std::move(second.faces);
  }

  first.degenerate_faces += second.degenerate_faces;
  first.duplicate_faces += second.duplicate_faces;
  first.unused_vertices += second.unused_vertices;
  return first;
}

Changes apply_changes(Mesh& mesh, Changes changes) {
  const bool has_indices = changes.faces || !changes.indices.empty();
  if (has_indices) mesh.faces.indices = Array<u32>();  // They need no remap.
  if (changes.vertices) {
    for (Column& column : mesh.attributes) carry_over(column, *changes.vertices);
    if (!changes.positions) carry_over(mesh.positions, *changes.vertices);
    if (!changes.remap.empty()) renumber_uses(mesh, changes.remap, without_blends(std::move(*changes.vertices)));
  }
  if (changes.positions) mesh.positions.data = std::move(changes.positions->data);

  Changes done{.remap = std::move(changes.remap),
               .degenerate_faces = changes.degenerate_faces,
               .duplicate_faces = changes.duplicate_faces,
               .unused_vertices = changes.unused_vertices};
  if (changes.faces) {
    done.faces = NewFaces{.sources = replace_faces(mesh, std::move(*changes.faces), std::move(changes.indices))};
  } else if (has_indices) {
    mesh.faces.indices = std::move(changes.indices);
  }
  return done;
}

}  // namespace meshweld
