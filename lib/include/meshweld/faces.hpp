#pragma once

#include <cstdint>
#include <span>

#include "meshweld/array.hpp"
#include "meshweld/error.hpp"

// These run on the CPU, in the caller's TBB arena.
namespace meshweld {

/// Polygons in memory that the caller owns.
struct FaceView {
  std::span<const std::uint32_t> indices;
  /// Face `f` is `indices[offsets[f]]` up to `indices[offsets[f + 1]]`. If empty, every face has `arity` corners.
  std::span<const std::uint64_t> offsets{};
  std::uint32_t arity = 3;

  [[nodiscard]] std::uint64_t size() const { return offsets.empty() ? indices.size() / arity : offsets.size() - 1; }
  /// The first corner of a face; `start(size())` is the end of the last.
  [[nodiscard]] std::uint64_t start(std::uint64_t face) const { return offsets.empty() ? face * arity : offsets[face]; }
  std::span<const std::uint32_t> operator[](std::uint64_t face) const {
    return {indices.data() + start(face), indices.data() + start(face + 1)};
  }
};

struct CleanOptions {
  /// For each vertex, a number that the vertices at one position share: pass a weld's `anchors`.
  /// If empty, every vertex counts as a position of its own.
  std::span<const std::uint32_t> clusters{};
  bool keep_degenerate = false;  ///< Neither shrink faces nor drop those with fewer than three positions.
  bool drop_duplicates = false;  ///< Drop a face that is a rotation of an earlier one. A reversed face stays.
  bool trace_corners = false;    ///< Fill `corner_sources`.
};

struct CleanFaces {
  Array<std::uint32_t> indices;
  Array<std::uint64_t> offsets;         ///< Empty if triangles came in without offsets.
  Array<std::uint64_t> face_sources;    ///< For each face, the input face that it came from.
  Array<std::uint64_t> corner_sources;  ///< The same for each corner.
  std::uint64_t degenerate = 0;         ///< Faces dropped as degenerate.
  std::uint64_t duplicates = 0;         ///< Faces dropped as duplicates.
};

/// Shrinks each run of corners at one position to its first corner, and drops the faces that collapse. Order is kept.
MESHWELD_API CleanFaces clean_faces(const FaceView& faces, const CleanOptions& options = {});

/// How faces connect, going by their indices alone.
struct Topology {
  std::uint64_t edges = 0;
  std::uint64_t open_edges = 0;          ///< Used by one face.
  std::uint64_t non_manifold_edges = 0;  ///< Used by three or more.
  std::uint64_t parts = 0;               ///< Sets of faces that connect through vertices.

  [[nodiscard]] bool watertight() const { return edges != 0 && open_edges == 0 && non_manifold_edges == 0; }
  bool operator==(const Topology&) const = default;
};

MESHWELD_API Topology topology(const FaceView& faces, std::uint64_t vertex_count);

}  // namespace meshweld
