#include "base/arguments.hpp"

#include "base/number.hpp"
#include "platform/parallel.hpp"

namespace meshweld {
namespace {

void require(bool holds, const std::string& name, const char* complaint) {
  if (!holds) throw Error(ErrorCode::invalid_argument, name + complaint);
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
  throw Error(ErrorCode::too_large,
              std::to_string(count) + " vertices are more than the limit of " + std::to_string(max_vertices));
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
    const std::string name = "attribute " + std::to_string(a);
    check_view(attribute.values, name);
    require(attribute.values.count == vertices.positions.count, name, " must have a row for each position");
    check_tolerance(attribute.tolerance, "the tolerance of " + name);
    require(attribute.tolerance == 0 || attribute.match != Match::exact, name,
            " has a tolerance, so its match must be distance or angle");
  }
}

void check_buffers(const WeldBuffers& out, u64 count) {
  require(out.remap != nullptr || count == 0, "remap", ": the pointer is null");
}

void check_offsets(std::span<const u64> offsets, u64 limit) {
  check_view(view_of(offsets.data(), offsets.size(), 1), "offsets");
  require(std::is_sorted(offsets.begin(), offsets.end()), "offsets", " must not fall");
  require(offsets.empty() || offsets.back() <= limit, "offsets", " run past the end of the data");
}

void refuse_missing_vertex(u64 at, const std::string& index, u64 limit) {
  throw Error(ErrorCode::index_out_of_range, "index " + std::to_string(at) + " is " + index + ", but there are " +
                                                 std::to_string(limit) + " vertices");
}

void check_indices(std::span<const u32> indices, u64 limit) {
  require(indices.data() != nullptr || indices.empty(), "indices", ": the data pointer is null");
  if (limit > no_index) return;
  const u64 at =
      parallel_find(indices.size(), [=, bound = static_cast<u32>(limit)](u64 i) { return indices[i] >= bound; });
  if (at != indices.size()) refuse_missing_vertex(at, std::to_string(indices[at]), limit);
}

void check_reindex(const View& indices, std::span<const u32> remap, const void* to) {
  check_view(indices, "indices");
  require(indices.type < Scalar::float32, "indices", " must be integers");
  check_view(view_of(remap.data(), remap.size(), 1), "remap");
  check_view({to, indices.count, indices.type, indices.components}, "the destination");
  require(to != indices.data || indices.step() == indices.row_size(), "indices", " must be packed to change in place");
}

}  // namespace meshweld
