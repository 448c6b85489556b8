#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "meshweld/span.hpp"
#include "meshweld/weld.hpp"

// For renderers that load with tinyobjloader. Its types are template parameters here, so this header neither includes
// nor links it, and works with its float and double builds alike.
namespace meshweld {

/// A run of triangles of one shape with one material.
struct Draw {
  std::size_t shape = 0;
  int material = -1;
  std::size_t first_index = 0;
  std::size_t index_count = 0;
};

/// Sizes and offsets are in bytes. A vertex starts with its position; what no corner has is left out.
struct VertexLayout {
  std::size_t stride = 0;
  std::optional<std::size_t> normal_offset;  ///< Three numbers; zeros for a corner that has none.
  std::optional<std::size_t> uv_offset;      ///< Two numbers, likewise.
  std::optional<std::size_t>
      color_offset;  ///< Three numbers. Left out if all are white, as tinyobjloader's default is.
};

template <class Real>
struct RenderBuffers {
  std::vector<Real> vertices;          ///< Interleaved.
  std::vector<std::uint32_t> indices;  ///< Three for each triangle, in the order of the shapes.
  VertexLayout layout;
  std::vector<Draw> draws;

  [[nodiscard]] View positions() const {
    return view_of(vertices.data(), layout.stride != 0 ? vertices.size() * sizeof(Real) / layout.stride : 0, 3,
                   layout.stride);
  }
};

namespace detail {

/// A corner is three ints: its position, normal and uv.
struct ObjCorners {
  View positions, normals, uvs, colors;
  std::vector<View> shapes{};
};

MESHWELD_API VertexLayout weld_corners(const ObjCorners& obj, const WeldOptions& options, std::uint32_t* indices,
                                       const std::function<void*(std::uint64_t numbers)>& make_room);

}  // namespace detail

/// Makes one vertex buffer and one index buffer from the faces of a `tinyobj::attrib_t` and its shapes. Corners merge
/// if their values are equal, whatever their indices. The faces have to be triangles, as they are by default. Throws
/// `index_out_of_range` for a bad index, which tinyobjloader only warns of.
template <class Attrib, class Shape>
auto weld_tinyobj(const Attrib& attrib, const std::vector<Shape>& shapes, const WeldOptions& options = {}) {
  RenderBuffers<typename decltype(attrib.vertices)::value_type> out;
  const auto rows = [](const auto& numbers, std::uint32_t width) {
    return view_of(numbers.data(), numbers.size() / width, width);
  };
  detail::ObjCorners obj{rows(attrib.vertices, 3), rows(attrib.normals, 3), rows(attrib.texcoords, 2),
                         rows(attrib.colors, 3)};
  std::size_t corners = 0;
  for (std::size_t s = 0; s < shapes.size(); ++s) {
    const auto& mesh = shapes[s].mesh;
    using Corner = typename decltype(mesh.indices)::value_type;
    static_assert(offsetof(Corner, vertex_index) == 0 && offsetof(Corner, normal_index) == sizeof(int) &&
                  offsetof(Corner, texcoord_index) == 2 * sizeof(int));
    for (std::size_t f = 0; f < mesh.num_face_vertices.size(); ++f) {
      if (mesh.num_face_vertices[f] != 3 || mesh.indices.size() != 3 * mesh.num_face_vertices.size())
        throw Error(ErrorCode::invalid_argument,
                    "shape " + std::to_string(s) + " is not all triangles; load it with triangulation");
      const int material = f < mesh.material_ids.size() ? mesh.material_ids[f] : -1;
      if (f == 0 || material != out.draws.back().material) out.draws.push_back({s, material, corners, 0});
      out.draws.back().index_count += 3;
      corners += 3;
    }
    obj.shapes.push_back({mesh.indices.data(), 3 * mesh.num_face_vertices.size(), scalar_of<int>(), 3, sizeof(Corner)});
  }
  out.indices.resize(corners);
  out.layout = detail::weld_corners(obj, options, out.indices.data(), [&](std::uint64_t numbers) {
    out.vertices.resize(numbers);
    return out.vertices.data();
  });
  return out;
}

}  // namespace meshweld
