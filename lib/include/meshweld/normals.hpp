#pragma once

#include <cstdint>
#include <span>

#include "meshweld/array.hpp"
#include "meshweld/error.hpp"
#include "meshweld/execution.hpp"
#include "meshweld/face_view.hpp"
#include "meshweld/view.hpp"

// Vertex normals for welded faces, weighted by corner angle and split at creases. They are the same on every device and
// for every number of threads. cuda.hpp has the call for device memory.
namespace meshweld {

inline constexpr std::uint64_t max_normal_corners = 0x7FFFFFFF;

struct NormalOptions {
  /// Faces are smooth across an edge that bends by less, in degrees. 0 gives flat shading, and with 180 only the fold
  /// between the two sides of a sheet is a crease.
  double angle = 30;
  /// For each vertex, a number that the vertices at one position share, so that seams are smooth: pass a weld's
  /// `anchors`. It takes memory by the largest of them. If empty, every vertex is a position of its own.
  std::span<const std::uint32_t> clusters{};
  /// For each face, a smoothing group. An edge between two groups is a crease, and group 0 is flat. May be empty.
  std::span<const std::uint32_t> groups{};
  Execution execution{};  ///< Host arrays go to a GPU only with `Device::cuda`.
};

/// The old vertices keep their numbers. One whose corners get different normals is copied, and the copies follow in the
/// order of their first corners. A vertex that no face with an area uses gets (0, 0, 1).
struct VertexNormals {
  Array<std::uint32_t> indices;  ///< For each corner, its new vertex.
  Array<float> normals;          ///< Three for each new vertex.
  Array<std::uint32_t> sources;  ///< For each new vertex, the old one. `gather` positions and attributes by it.
};

/// Caller-owned room for the tables of `VertexNormals`.
struct NormalBuffers {
  std::uint32_t* indices = nullptr;  ///< May be the faces' own.
  float* normals = nullptr;          ///< For as many new vertices as there are old vertices and corners together.
  std::uint32_t* sources = nullptr;  ///< Likewise.
};

/// Takes `max_normal_corners` corners at most.
MESHWELD_API VertexNormals find_normals(const View& positions, const FaceView& faces,
                                        const NormalOptions& options = {});

/// The same into the caller's memory. Returns the number of new vertices.
MESHWELD_API std::uint64_t find_normals_into(const View& positions, const FaceView& faces, const NormalBuffers& out,
                                             const NormalOptions& options = {});

}  // namespace meshweld
