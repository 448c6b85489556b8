#include "ops/repair/orient.hpp"

#include <algorithm>

#include "ops/topology/facing.hpp"

namespace meshweld::repair {

Winding find_winding(const Adjacency& adjacency, const Partners& partners, const Positions& positions) {
  const Shells shells(adjacency, partners, positions);
  const std::vector<bool> shell_turns = shells_to_turn(shells, adjacency.faces(), positions);
  Winding winding{std::vector<bool>(adjacency.faces().size(), false)};
  for (u64 face = 0; face < winding.turns.size(); ++face) {
    const u32 shell = shells.shell_of_face[face];
    if (shell == no_index || !shells.all[shell].is_orientable) continue;
    if (shell_turns[shell] == (shells.is_against[face] != 0)) continue;
    winding.turns[face] = true;
    ++winding.turned_faces;
  }
  winding.unorientable_parts = std::ranges::count(shells.all, false, &Shell::is_orientable);
  return winding;
}

void turn_faces(Surface& surface, Winding winding) {
  surface.report.turned_faces = winding.turned_faces;
  surface.report.unorientable_parts = winding.unorientable_parts;
  if (winding.turned_faces == 0) return;
  const FaceView view = surface.view();
  CleanFaces& faces = surface.faces;
  parallel_for(view.size(), [&](u64 face) {
    if (!winding.turns[face]) return;
    const u64 second = view.start(face) + 1;
    const u64 end = view.start(face + 1);
    std::reverse(faces.indices.data() + second, faces.indices.data() + end);
    std::reverse(faces.corner_sources.data() + second, faces.corner_sources.data() + end);
  });
  surface.is_turned = std::move(winding.turns);
}

}  // namespace meshweld::repair
