// A golden-file test. Run it once with MESHWELD_UPDATE_GOLDEN=1, and commit golden/part.ply.
#include <meshweld/gtest.hpp>

using meshweld::MatchesGolden;

namespace {

/// Stands for the code under test.
meshweld::Mesh make_part() {
  const float positions[]{0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0, 1};
  meshweld::Mesh mesh;
  mesh.positions = meshweld::make_column("position", meshweld::view_of(positions, 4, 3));
  mesh.faces.indices = {0, 2, 1, 0, 1, 3, 1, 2, 3, 2, 0, 3};
  return mesh;
}

TEST(Part, IsUnchanged) {
  const meshweld::Mesh mesh = make_part();
  EXPECT_THAT(mesh, MatchesGolden("golden/part.ply", {.tolerance = 1e-6}));
}

}  // namespace
