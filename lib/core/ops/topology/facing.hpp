// Which way each shell should face.
#pragma once

#include "ops/topology/shells.hpp"

namespace meshweld {

/// For each of the `closed` shells, the smallest shell around it. `no_index` for the rest.
std::vector<u32> find_containers(const Shells& shells, const std::vector<u32>& closed, const FaceView& faces,
                                 const Positions& positions);

/// For each shell, whether its right winding is against that of its first face.
///
/// An open shell takes the winding of its larger area. A closed one faces outward, or inward if it is a cavity: if the
/// smallest shell around it faces outward. One that faces mostly outward inside a solid stays a body, and a closed
/// shell inside an open one keeps the winding of its larger area. No shell with one of the `body_faces` is a cavity.
std::vector<bool> shells_to_turn(const Shells& shells, const FaceView& faces, const Positions& positions,
                                 std::span<const u32> body_faces = {});

}  // namespace meshweld
