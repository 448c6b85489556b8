// People store the result, so the definition in docs/golden-tests.md never changes under the prefix "mw1".
#include <algorithm>

#include "mesh/columns.hpp"
#include "mesh/floats.hpp"
#include "mesh/triangulate.hpp"
#include "mesh/validate.hpp"
#include "meshweld/compare.hpp"
#include "meshweld/weld.hpp"
#include "system/digest.hpp"
#include "weld/clean_faces.hpp"

namespace meshweld {
namespace {

/// Three doubles, ordered as their bytes are.
struct Corner {
  Vec3<u64> bits;
  bool operator==(const Corner& other) const { return bits == other.bits; }
  bool operator<(const Corner& other) const {
    const auto in_byte_order = [](u64 word) { return __builtin_bswap64(word); };
    if (bits.x != other.bits.x) return in_byte_order(bits.x) < in_byte_order(other.bits.x);
    if (bits.y != other.bits.y) return in_byte_order(bits.y) < in_byte_order(other.bits.y);
    return in_byte_order(bits.z) < in_byte_order(other.bits.z);
  }
};

Array<Corner> corners_of(const Column& column) {
  const Positions positions(column.view());
  const auto plain = [is_wide = column.type == Scalar::float64](double value) {
    return canonical(is_wide && keeps_digits(value) ? double{narrow(value)} : value);
  };
  Array<Corner> corners(column.rows());
  parallel_for(corners.size(), [&](u64 v) {
    corners[v].bits = {plain(positions[v].x), plain(positions[v].y), plain(positions[v].z)};
  });
  return corners;
}

/// Where the least rotation starts. That is the least corner, unless it has an equal.
std::size_t first_corner(const std::vector<Corner>& corners) {
  const auto least = std::min_element(corners.begin(), corners.end());
  const bool is_tied = least != corners.end() && std::find(least + 1, corners.end(), *least) != corners.end();
  return is_tied ? least_rotation(corners) : least - corners.begin();
}

Digest sum_of_hashes(char tag, const FaceView& elements, const Array<Corner>& all) {
  const auto in_block = [&](u64 begin, u64 end) {
    Digest sum;
    std::vector<Corner> corners;
    std::string bytes(1, tag);
    for (u64 e = begin; e < end; ++e) {
      const std::span<const u32> vertices = elements[e];
      corners.resize(vertices.size());
      for (std::size_t k = 0; k < vertices.size(); ++k) corners[k] = all[vertices[k]];
      bytes.resize(1 + corners.size() * sizeof(Corner));
      for (std::size_t k = 0, from = first_corner(corners); k < corners.size(); ++k) {
        store(&bytes[1 + k * sizeof(Corner)], corners[from]);
        if (++from == corners.size()) from = 0;
      }
      sum += digest_of(bytes);
    }
    return sum;
  };
  Digest total;
  for (const Digest& sum : map_blocks(elements.size(), in_block)) total += sum;
  return total;
}

}  // namespace

std::string fingerprint(const Mesh& mesh) {
  Digest sum;
  with_threads(0, [&] {
    check_mesh(mesh);
    const Array<Corner> corners = corners_of(mesh.positions);
    sum = sum_of_hashes('f', mesh.faces.view(), corners);

    Mesh rest{.lines = {mesh.lines.indices, mesh.lines.offsets, mesh.lines.arity},
              .points = {mesh.points.indices, {}, 1}};
    split_lines(rest);
    sum += sum_of_hashes('l', rest.lines.view(), corners);

    Array<u32> points =
        mesh.faces.size() + rest.lines.size() == 0 ? counting(corners.size()) : std::move(rest.points.indices);
    Array<Corner> places(points.size());
    parallel_for(points.size(), [&](u64 p) { places[p] = corners[points[p]]; });
    points = weld({{places.data(), places.size(), Scalar::float64}}, {.execution = on_this_cpu()}).sources;
    sum += sum_of_hashes('p', {points, {}, 1}, places);
  });
  return "mw1-" + sum.text();
}

}  // namespace meshweld
