#include "ops/repair/cuts.hpp"

#include "base/arguments.hpp"

namespace meshweld::repair {
namespace {

/// The outline of one face with its new corners.
class Outline {
 public:
  /// Takes the face's cuts off the front of `cuts`.
  void trace(Surface& surface, const Adjacency& adjacency, u64 face, std::span<const Cut>& cuts) {
    const Array<u64>& sources = surface.faces.corner_sources;
    source_face_ = surface.faces.face_sources[face];
    corners_.clear();
    old_corners_.clear();
    const FaceView& faces = adjacency.faces();
    for (auto half = static_cast<u32>(faces.start(face)); half < faces.start(face + 1); ++half) {
      old_corners_.push_back(corners_.size());
      corners_.push_back({adjacency.from(half), sources[half]});
      for (; !cuts.empty() && cuts.front().half == half; cuts = cuts.subspan(1)) {
        const Cut& cut = cuts.front();
        corners_.push_back({cut.place, surface.input_corners + surface.blends.size()});
        surface.blends.push_back({static_cast<u32>(sources[half]), static_cast<u32>(sources[adjacency.next(half)]),
                                  cut.share, cut.neighbour});
      }
    }
  }

  void add_to(FaceList& list) const {
    if (old_corners_.size() == 3) return add_triangles(list);
    for (const Corner& corner : corners_) list.add_corner(corner.place, corner.source);
    list.end_face(source_face_);
  }

 private:
  struct Corner {
    u32 place;
    u64 source;
  };

  /// The first side that is cut is joined to the opposite corner. The other two are joined to its outer cuts.
  void add_triangles(FaceList& list) const {
    const auto old_corner = [&](std::size_t k) { return old_corners_[k % 3] + k / 3 * corners_.size(); };
    std::size_t side = 0;
    while (old_corner(side + 1) == old_corner(side) + 1) ++side;
    const std::size_t first_cut = old_corner(side) + 1;
    const std::size_t last_cut = old_corner(side + 1) - 1;
    const std::size_t apex = old_corner(side + 2);
    add_fan(first_cut, apex, old_corner(side + 3), list);
    add_fan(apex, first_cut, last_cut, list);
    add_fan(last_cut, last_cut + 1, apex, list);
  }

  void add_fan(std::size_t hub, std::size_t first, std::size_t last, FaceList& list) const {
    for (std::size_t rim = first; rim < last; ++rim) {
      for (const std::size_t k : {hub, rim, rim + 1})
        list.add_corner(corners_[k % corners_.size()].place, corners_[k % corners_.size()].source);
      list.end_face(source_face_);
    }
  }

  u64 source_face_ = 0;
  std::vector<Corner> corners_;
  std::vector<std::size_t> old_corners_;  ///< Where they are among the corners.
};

}  // namespace

void cut_faces(Surface& surface, const Adjacency& adjacency, std::span<const Cut> cuts) {
  check_vertex_count(surface.input_corners + surface.blends.size() + cuts.size());
  FaceList list(surface);
  Outline outline;
  while (!cuts.empty()) {
    const u32 face = adjacency.face_of(cuts.front().half);
    list.replace(face);
    outline.trace(surface, adjacency, face, cuts);
    outline.add_to(list);
  }
  surface.faces = list.take();
}

}  // namespace meshweld::repair
