#include "base/arguments.hpp"

#include "base/message.hpp"
#include "base/number.hpp"
#include "platform/parallel.hpp"

namespace meshweld {
namespace {

void require(bool holds, const std::string& name, const char* complaint) {
  if (!holds) fail(ErrorCode::invalid_argument, "{}{}", name, complaint);
}

template <class T>
void check_array(std::span<const T> array, const std::string& name) {
  check_view(view_of(array.data(), array.size(), 1), name);
}

void check_integers(const View& indices) {
  check_view(indices, "indices");
  require(indices.type < Scalar::float32, "indices", " must be integers");
}

void check_sources_and_anchors(const WeldView& weld) {
  check_vertex_count(weld.sources.size());
  check_array(weld.sources, "sources");
  check_array(weld.anchors, "anchors");
  require(weld.anchors.size() == weld.sources.size(), "anchors", " must be as many as the sources");
}

}  // namespace

void check_view(const View& view, const std::string& name) {
  require(view.type <= Scalar::float64, name, ": unknown scalar type");
  require(view.components != 0, name, ": a row needs at least one component");
  require(view.data != nullptr || view.count == 0, name, ": the data pointer is null");
  require(view.step() >= view.row_size(), name, ": the stride, which is in bytes, is less than one row");
}

void check_vertex_count(u64 count) {
  if (count <= max_vertices) return;
  fail(ErrorCode::too_large, "{} vertices are more than the limit of {}", count, max_vertices);
}

void check_positions(const View& positions) {
  check_vertex_count(positions.count);
  const std::string name = "positions";
  check_view(positions, name);
  require(positions.type == Scalar::float32 || positions.type == Scalar::float64, name, " must be float or double");
  require(positions.components == 2 || positions.components == 3, name, " must have 2 or 3 components");
}

void check_tolerance(double tolerance, const std::string& name) {
  require(is_finite(tolerance) && tolerance >= 0, name, " must be a finite number, 0 or more");
}

void check_weld(const Vertices& vertices, const WeldOptions& options) {
  check_positions(vertices.positions);
  check_tolerance(options.tolerance, "the tolerance");
  for (std::size_t a = 0; a < vertices.attributes.size(); ++a) {
    const Attribute& attribute = vertices.attributes[a];
    const std::string name = message("attribute {}", a);
    check_view(attribute.values, name);
    require(attribute.values.count == vertices.positions.count, name, " must have a row for each position");
    check_tolerance(attribute.tolerance, message("the tolerance of {}", name));
    require(attribute.tolerance == 0 || attribute.match != Match::exact, name,
            " has a tolerance, so its match must be distance or angle");
  }
}

void check_buffers(const WeldBuffers& out, u64 count) {
  require(out.remap != nullptr || count == 0, "remap", ": the pointer is null");
}

void check_offsets(std::span<const u64> offsets, u64 limit) {
  check_array(offsets, "offsets");
  require(std::is_sorted(offsets.begin(), offsets.end()), "offsets", " must not fall");
  require(offsets.empty() || offsets.back() <= limit, "offsets", " run past the end of the data");
}

void check_layout(const FaceView& faces) {
  check_array(faces.indices, "indices");
  if (faces.offsets.empty()) {
    require(faces.arity != 0 && faces.indices.size() % faces.arity == 0, "the indices", " do not make whole faces");
  } else {
    check_offsets(faces.offsets, faces.indices.size());
    const bool covers = faces.offsets.front() == 0 && faces.offsets.back() == faces.indices.size();
    require(covers, "offsets", " must cover the indices");
  }
}

void refuse_missing_vertex(u64 at, const std::string& index, u64 limit) {
  fail(ErrorCode::index_out_of_range, "index {} is {}, but there are {} vertices", at, index, limit);
}

void refuse_table_entry(const char* table, u64 entry, u64 limit) {
  fail(ErrorCode::index_out_of_range, "{}: an entry is {}, but there are {} vertices", table, entry, limit);
}

void refuse_stray_index(u64 limit) {
  fail(ErrorCode::index_out_of_range, "an index names none of the {} vertices", limit);
}

void refuse_face(u64 face) {
  fail(ErrorCode::index_out_of_range,
       "face {} has an index that names no vertex, or whose new value does not fit its type", face);
}

void refuse_offsets() { fail(ErrorCode::invalid_argument, "offsets must rise and cover the indices"); }

void check_indices(std::span<const u32> indices, u64 limit) {
  require(indices.data() != nullptr || indices.empty(), "indices", ": the data pointer is null");
  if (limit > no_index) return;
  const u64 at =
      parallel_find(indices.size(), [=, bound = static_cast<u32>(limit)](u64 i) { return indices[i] >= bound; });
  if (at != indices.size()) refuse_missing_vertex(at, std::to_string(indices[at]), limit);
}

void check_reindex(const View& indices, std::span<const u32> remap, const void* to) {
  check_integers(indices);
  check_array(remap, "remap");
  check_view({to, indices.count, indices.type, indices.components}, "the destination");
  require(to != indices.data || indices.step() == indices.row_size(), "indices", " must be packed to change in place");
}

void check_apply_weld(const Vertices& vertices, const WeldView& weld, const VertexBuffers& out) {
  check_weld(vertices, {});
  check_sources_and_anchors(weld);
  require(out.attributes.size() == vertices.attributes.size(), "each attribute", " needs a destination");
  const auto check_destination = [&](const Destination& to, const View& from) {
    if (to.data != nullptr)
      check_view({to.data, weld.sources.size(), from.type, from.components, to.stride}, "a destination");
  };
  check_destination(out.positions, vertices.positions);
  for (std::size_t a = 0; a < out.attributes.size(); ++a)
    check_destination(out.attributes[a], vertices.attributes[a].values);
}

void check_weld_effects(const Vertices& vertices, const WeldView& weld, const WeldOptions& options) {
  check_weld(vertices, options);
  check_sources_and_anchors(weld);
  check_array(weld.remap, "remap");
  require(weld.remap.size() == vertices.positions.count, "remap", " must have an entry for each position");
}

void check_apply_means(const Vertices& vertices, const WeldView& weld, std::span<const Mean> kinds,
                       const VertexBuffers& out) {
  check_apply_weld(vertices, weld, out);
  check_weld_effects(vertices, weld, {});
  require(kinds.size() == vertices.attributes.size(), "each attribute", " needs a kind of mean");
}

void check_face_arrays(const FaceView& faces, u64 most_corners) {
  check_array(faces.indices, "indices");
  check_array(faces.offsets, "offsets");
  const bool are_whole = faces.offsets.empty() ? faces.arity != 0 && faces.indices.size() % faces.arity == 0
                                               : faces.offsets.size() > 1 || faces.indices.empty();
  require(are_whole, "the indices", " do not make whole faces");
  const u64 size = std::max(faces.indices.size(), faces.size());
  if (size > most_corners)
    fail(ErrorCode::too_large, "this call takes {} corners or faces at most, not {}", most_corners, size);
}

void check_crease_angle(double degrees) {
  require(degrees >= 0 && degrees <= 180, "the angle of `normals`", " must be from 0 to 180 degrees");
}

void check_find_normals(const View& positions, const FaceView& faces, const NormalBuffers& out,
                        const NormalOptions& options) {
  check_positions(positions);
  check_face_arrays(faces, max_normal_corners);
  check_crease_angle(options.angle);
  check_array(options.clusters, "clusters");
  check_array(options.groups, "groups");
  require(options.clusters.empty() || options.clusters.size() == positions.count, "clusters",
          " must have an entry for each position");
  require(options.groups.empty() || options.groups.size() == faces.size(), "groups",
          " must have an entry for each face");
  const u64 room = positions.count + faces.indices.size();
  check_vertex_count(room);
  check_array<u32>({out.indices, faces.indices.size()}, "the new indices");
  check_array<float>({out.normals, 3 * room}, "normals");
  check_array<u32>({out.sources, room}, "sources");
}

void check_find_used(std::span<const View> indices, u64 vertex_count, const u32* remap, const u32* kept) {
  check_vertex_count(vertex_count);
  for (const View& view : indices) check_integers(view);
  check_array<u32>({remap, vertex_count}, "remap");
  check_array<u32>({kept, vertex_count}, "kept");
}

void check_clean_faces(const FaceRows& faces, const FaceBuffers& out, const CleanOptions& options) {
  const View& indices = faces.indices;
  check_integers(indices);
  check_array(faces.offsets, "offsets");
  check_array(options.clusters, "clusters");
  if (faces.remap) check_array(*faces.remap, "remap");
  check_view({out.indices, indices.count, indices.type, indices.components}, "the destination");
  require(out.indices != indices.data || indices.count == 0, "the destination", " must not be the indices themselves");
  if (!faces.offsets.empty()) {
    require(indices.step() == indices.row_size(), "indices", " must be packed to have offsets");
    require(faces.offsets.size() > 1 || indices.count == 0, "offsets", " must cover the indices");
    require(out.offsets != nullptr, "faces with offsets", " need room for their new offsets");
  }
  const u64 count = faces.offsets.empty() ? indices.count : faces.offsets.size() - 1;
  if (count > max_vertices) fail(ErrorCode::too_large, "{} faces are more than the limit of {}", count, max_vertices);
}

}  // namespace meshweld
