#pragma once

#include <optional>

#include "mesh/origin.hpp"
#include "mesh/placement.hpp"
#include "meshweld/appearance.hpp"

namespace meshweld {

/// Programs hold the transforms of a scene in floats, and so too the positions that those give its meshes.
void check_fits_floats(const Placement& placement, std::span<const Mesh> meshes = {});

/// A change of unit and of up axis that the user asks for.
struct Reframing {
  double scale = 1;
  std::optional<UpChange> up{};

  [[nodiscard]] bool is_none() const { return scale == 1 && !up; }
  [[nodiscard]] Placement placement() const;

  /// Directions turn too, and a mirror turns the faces so that they still face out.
  void apply_to(Mesh& mesh) const;
  /// What it changes is no longer declared, so that no format converts it again.
  void apply_to(Origin& origin) const;
};

}  // namespace meshweld
