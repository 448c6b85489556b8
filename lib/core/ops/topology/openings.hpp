// The openings of a mesh's parts, and which filling would close them, judged without making a patch.
#pragma once

#include <vector>

#include "meshweld/diagnosis.hpp"
#include "ops/topology/components.hpp"

namespace meshweld {

/// Geometry cannot tell a hole from an opening that is meant. `FillHoles::automatic` closes a part if the patches add
/// no more than this share to its area.
inline constexpr double most_added_area = 0.1;
/// A part that is no thicker than this share of its diagonal bounds no volume.
inline constexpr double thinnest_part = 1e-4;

class Openings {
 public:
  /// Each chain of the edges is an opening. It points at the parts.
  Openings(const Adjacency& adjacency, const Components& parts, const std::vector<u32>& edges,
           const Positions& positions);

  struct Opening {
    u32 edge;     ///< Its first.
    double size;  ///< The diagonal of its box.
  };
  [[nodiscard]] const std::vector<Opening>& all() const { return openings_; }

  [[nodiscard]] bool is_open_at(u32 vertex) const { return open_parts_[parts_.part_of_vertex[vertex]].is_open; }
  /// The least that is sure to close the part of a vertex. `none` if it is closed or flat.
  [[nodiscard]] FillHoles filling_at(u32 vertex) const;

 private:
  struct OpenPart {
    bool is_open = false;
    bool is_flat = true;
    double area = 0;
    double area_of_cones = 0;  ///< From each opening to its centre.
  };

  void measure_parts(const FaceView& faces, const Positions& positions);

  const Components& parts_;
  std::vector<OpenPart> open_parts_;
  std::vector<Opening> openings_;
};

}  // namespace meshweld
