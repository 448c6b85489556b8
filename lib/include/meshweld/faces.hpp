#pragma once

#include <cstdint>
#include <optional>
#include <span>

#include "meshweld/array.hpp"
#include "meshweld/error.hpp"
#include "meshweld/face_view.hpp"
#include "meshweld/topology.hpp"
#include "meshweld/view.hpp"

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

/// Faces with indices of any integer type, `max_vertices` faces at most.
struct FaceRows {
  View indices;                              ///< A row for each face or, with offsets, all corners packed.
  std::span<const std::uint64_t> offsets{};  ///< As in `FaceView`.
  /// If set, each index is first replaced by `remap[index]`, in the same pass.
  std::optional<std::span<const std::uint32_t>> remap{};
  bool one_based = false;  ///< Indices, the remap's entries and the sources count from 1. Offsets never do.
};

/// Caller-owned room for as many faces and corners as came in. None of it may overlap the input.
struct FaceBuffers {
  void* indices = nullptr;  ///< Packed, and of the input's type.
  /// One more than there are faces. If null, faces keep their size: one that does not collapse keeps every corner.
  std::uint64_t* offsets = nullptr;
  std::uint32_t* face_sources = nullptr;    ///< May be null.
  std::uint64_t* corner_sources = nullptr;  ///< May be null.
  bool sources_only_if_dropped = false;     ///< Leave `face_sources` unwritten if every face stays.
};

struct FaceCounts {
  std::uint64_t faces = 0;
  std::uint64_t corners = 0;
  std::uint64_t degenerate = 0;
  std::uint64_t duplicates = 0;
};

/// `clean_faces` into the caller's memory, which holds nothing of use after an error. Faces that come with offsets need
/// room for offsets. Throws `index_out_of_range` for an index past the remap or the clusters, or that does not fit.
MESHWELD_API FaceCounts clean_faces_into(const FaceRows& faces, const FaceBuffers& out,
                                         const CleanOptions& options = {});

}  // namespace meshweld
