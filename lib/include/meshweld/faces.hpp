#pragma once

#include <cstdint>
#include <span>

#include "meshweld/array.hpp"
#include "meshweld/error.hpp"
#include "meshweld/face_view.hpp"
#include "meshweld/topology.hpp"

// These run on the CPU, in the caller's TBB arena.
namespace meshweld {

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

}  // namespace meshweld
