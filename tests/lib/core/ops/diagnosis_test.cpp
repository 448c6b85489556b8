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

}  // namespace
}  // namespace meshweld::test
