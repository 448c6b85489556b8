#include "support/repair.hpp"

namespace meshweld::test {
namespace {

TEST(Manifold, TouchingSolidsPartAndNothingMoves) {
  for (const Point3& step : {along_x, along_x + along_y, along_x + along_y + along_z}) {
    Mesh mesh = soup_of(cube() + cube(step));
    EXPECT_EQ(weld_mesh(mesh, {.manifold = true}).largest_move, 0);
    EXPECT_EQ(mesh.vertex_count(), 16);
    expect_solid(mesh, 4, 2);
  }
}

TEST(Manifold, AnOpenSheetComesOffAClosedSolid) {
  const MeshTopology found = topology(welded(cube() + sheet({}, -along_x - along_y, along_z), {.manifold = true}));
  EXPECT_TRUE(found.manifold());
  EXPECT_EQ(found.open_edges, 4);
}

}  // namespace
}  // namespace meshweld::test
