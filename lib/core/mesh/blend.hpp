// Values for a point on an edge, from the values at its ends.
#pragma once

#include <span>

#include "meshweld/mesh.hpp"
#include "platform/portable.hpp"

namespace meshweld {

/// The numbers are those of rows. They may name the rows of earlier blends.
struct Blend {
  u32 from;
  u32 to;
  double share;   ///< Of the way from one to the other.
  u32 neighbour;  ///< The row that the faces across the edge have at that point, or `no_index`.

  [[nodiscard]] u32 nearer() const { return share <= 0.5 ? from : to; }
};

/// Appends a row for each blend. Quantities are interpolated linearly, and directions keep their length. A value that
/// comes out nearly equal to the neighbour's becomes that, so that it makes no seam. A skin is the neighbour's, so that
/// both sides move together. Labels and lists are those of the nearer end.
void append_blends(Column& column, std::span<const Blend> blends);

/// The same for blends that name corners.
void append_blends(CornerColumn& column, std::span<const Blend> blends);

}  // namespace meshweld
