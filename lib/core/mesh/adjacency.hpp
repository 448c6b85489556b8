// Half-edges with a radial cycle for each edge, which describes any faces, manifold or not.
#pragma once

#include <span>

#include "meshweld/array.hpp"
#include "meshweld/face_view.hpp"
#include "meshweld/view.hpp"
#include "platform/parallel.hpp"

namespace meshweld {

/// Calls `use(from, to)` for each side of a face whose ends differ.
template <class Use>
void for_each_side(std::span<const u32> face, const Use& use) {
  for (std::size_t k = 0; k < face.size(); ++k) {
    const u32 to = face[k + 1 == face.size() ? 0 : k + 1];
    if (face[k] != to) use(face[k], to);
  }
}

/// How some faces have become others.
struct FaceEdits {
  /// The corners of whole faces that follow each other before and after.
  struct Run {
    u32 old_corner;
    u32 new_corner;
    u32 size;
  };
  /// In the order of both. Any face that is in no run has gone or come.
  std::vector<Run> runs;
  /// For each vertex, whether it is or was on a face that has gone, come or changed. Those past the end are.
  Array<u8> is_touched;
};

/// How checked faces meet. Half-edge `h` runs from corner `h` to the next corner of its face. It points into the faces.
class Adjacency {
 public:
  /// Throws `too_large` for more corners than `max_vertices`.
  Adjacency(const FaceView& faces, u64 vertex_count);
  /// The same, but quicker where the edits are few. The faces of `earlier` need not exist any more.
  Adjacency(const FaceView& faces, u64 vertex_count, const Adjacency& earlier, FaceEdits edits);

  [[nodiscard]] const FaceView& faces() const { return faces_; }
  [[nodiscard]] u64 vertex_count() const { return vertex_count_; }
  [[nodiscard]] u64 size() const { return radial_.size(); }

  [[nodiscard]] u32 face_of(u32 half) const { return only_triangles() ? half / 3 : face_of_corner_[half]; }
  [[nodiscard]] u32 next(u32 half) const {
    if (only_triangles()) return half + 1 - 3 * u32{half % 3 == 2};
    const u64 face = face_of(half);
    return half + 1 == faces_.start(face + 1) ? static_cast<u32>(faces_.start(face)) : half + 1;
  }
  [[nodiscard]] u32 previous(u32 half) const {
    const u64 face = face_of(half);
    return half == faces_.start(face) ? static_cast<u32>(faces_.start(face + 1) - 1) : half - 1;
  }
  [[nodiscard]] u32 from(u32 half) const { return faces_.indices[half]; }
  [[nodiscard]] u32 to(u32 half) const { return faces_.indices[next(half)]; }
  /// The corner at one of a half-edge's two vertices.
  [[nodiscard]] u32 corner_at(u32 half, u32 vertex) const { return from(half) == vertex ? half : next(half); }

  /// The next half-edge on the same edge, in a cycle of rising numbers. `no_index` for a side whose ends are one
  /// vertex.
  [[nodiscard]] u32 radial(u32 half) const { return radial_[half]; }
  [[nodiscard]] bool is_collapsed(u32 half) const { return radial_[half] == no_index; }
  /// True for one half-edge of each edge: its last.
  [[nodiscard]] bool stands_for_edge(u32 half) const { return radial_[half] <= half; }

  // An edge is open with one face, paired with two, and non-manifold with more.
  [[nodiscard]] bool is_open(u32 half) const { return radial_[half] == half; }
  [[nodiscard]] bool is_paired(u32 half) const { return is_shared(half) && radial_[radial_[half]] == half; }
  [[nodiscard]] bool is_non_manifold(u32 half) const { return is_shared(half) && radial_[radial_[half]] != half; }
  /// Whether its two faces run along it the same way, and so are wound differently.
  [[nodiscard]] bool is_flipped(u32 half) const { return is_paired(half) && from(half) == from(radial_[half]); }

  /// Calls `use` with each half-edge of an edge, this one last.
  template <class Use>
  void for_each_on_edge(u32 half, const Use& use) const {
    u32 other = half;
    do {
      other = radial_[other];
      use(other);
    } while (other != half);
  }

  /// How many faces use the edge. It takes as many steps.
  [[nodiscard]] u32 uses(u32 half) const {
    u32 count = 0;
    for_each_on_edge(half, [&](u32 /*other*/) { ++count; });
    return count;
  }

  [[nodiscard]] bool is_odd(u32 half) const { return !is_paired(half) && uses(half) % 2 == 1; }

  /// One half-edge, in rising order, for each edge that passes a test.
  template <class Test>
  [[nodiscard]] std::vector<u32> edges_where(const Test& test) const {
    return parallel_select(size(), [&](u32 half) { return stands_for_edge(half) && test(half); });
  }

  /// In rising order, the half-edges that are not paired with one that runs the other way. Most meshes have few.
  [[nodiscard]] const std::vector<u32>& irregular_halves() const { return irregular_; }
  /// `edges_where` among those.
  template <class Test>
  [[nodiscard]] std::vector<u32> irregular_edges_where(const Test& test) const {
    return collect_blocks<u32>(irregular_.size(), [&](u64 k, std::vector<u32>& edges) {
      if (stands_for_edge(irregular_[k]) && test(irregular_[k])) edges.push_back(irregular_[k]);
    });
  }
  [[nodiscard]] std::vector<u32> open_edges() const;
  [[nodiscard]] std::vector<u32> odd_edges() const;
  [[nodiscard]] std::vector<u32> flipped_edges() const;
  [[nodiscard]] std::vector<u32> non_manifold_edges() const;

 private:
  void size_tables();

  [[nodiscard]] bool only_triangles() const { return face_of_corner_.empty(); }
  [[nodiscard]] bool is_shared(u32 half) const { return !is_collapsed(half) && !is_open(half); }

  FaceView faces_;
  u64 vertex_count_;
  Array<u32> face_of_corner_;
  Array<u32> radial_;
  std::vector<u32> irregular_;
};

}  // namespace meshweld
