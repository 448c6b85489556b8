#include "support/repair.hpp"

namespace meshweld::test {
namespace {

TEST(Diagnosis, ItTellsCracksAndTJunctionsFromHoles) {
  const Diagnosis found = diagnose(welded(tiles(1e-4, 3)));
  EXPECT_EQ(found.topology.holes, 2);
  EXPECT_EQ(found.crack_vertices, 3);
  EXPECT_EQ(found.t_junctions, 4);
  EXPECT_EQ(found.real_holes, 1);
  EXPECT_TRUE(found.remedy.stitch);
  EXPECT_FALSE(found.remedy.orient || found.remedy.manifold || found.remedy.repair);
}

TEST(Diagnosis, ItNamesAGapThatWouldCloseTheRest) {
  const Facets facets = cube_with_slit(0.004);
  const double gap = diagnose(welded(facets)).remedy.max_gap;
  EXPECT_NEAR(gap, 0.004, 0.001);
  EXPECT_TRUE(topology(welded(facets, {.stitch = true, .max_gap = gap})).solid());
}

TEST(Diagnosis, AWatertightMeshNeedNotBeSolid) {
  Facets flipped = cube();
  std::swap(flipped[0][0], flipped[0][1]);
  EXPECT_EQ(topology(welded(flipped)).flipped_edges, 3);
  EXPECT_EQ(topology(welded(cube({}, 2) + turned(cube({5, 0, 0})))).inverted_parts, 1);
  EXPECT_DOUBLE_EQ(topology(welded(turned(cube()))).volume, -1);

  const Diagnosis bow_tie = diagnose(welded(cube() + cube({1, 1, 1})));
  EXPECT_TRUE(bow_tie.topology.watertight());
  EXPECT_FALSE(bow_tie.topology.solid());
  ASSERT_EQ(bow_tie.defects.size(), 1);
  EXPECT_EQ(bow_tie.defects[0].kind, Defect::Kind::non_manifold_vertex);
  EXPECT_THAT(bow_tie.defects[0].position, ElementsAre(1, 1, 1));
}

TEST(Diagnosis, ALargeMeshGetsAnEstimate) {
  constexpr int cells = 6000;
  const auto strip = [](double y, int across) { return sheet({0, y, 0}, {cells, 0, 0}, {0, 1, 0}, across, 1); };
  const Mesh cracked = welded(strip(0, cells) + strip(1.001, cells / 2) + strip(5, cells));
  const Diagnosis estimate = diagnose(cracked);
  EXPECT_TRUE(estimate.is_estimate);
  EXPECT_EQ(estimate.crack_vertices, cells / 2 + 1);
  EXPECT_EQ(estimate.t_junctions, cells / 2);
  EXPECT_TRUE(estimate.remedy.stitch);

  const Diagnosis apart = diagnose(welded(strip(0, cells) + strip(5, cells)));
  EXPECT_FALSE(apart.is_estimate);
  EXPECT_EQ(apart.real_holes, 2);
}

TEST(Diagnosis, NestedShellsFaceInAndOutByTurns) {
  Facets onion;
  for (int layer = 0; layer < 9; ++layer) {
    const Facets shell = cube({0.1 * layer, 0.1 * layer, 0.1 * layer}, 2 - 0.2 * layer);
    onion = onion + (layer % 2 == 0 ? shell : turned(shell));
  }
  EXPECT_EQ(topology(welded(onion)).inverted_parts, 0);
  EXPECT_EQ(topology(welded(turned(onion))).inverted_parts, 9);
}

}  // namespace
}  // namespace meshweld::test
