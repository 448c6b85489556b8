#include "support/repair.hpp"

namespace meshweld::test {
namespace {

TEST(Repeats, ADoubledSolidKeepsItsOuterSide) {
  Mesh mesh = soup_of(turned(cube()) + cube());
  const MeshWeldReport report = weld_mesh(mesh, {.repair = true});
  EXPECT_EQ(report.duplicate_faces, 12);
  EXPECT_EQ(report.repair.turned_faces, 0);
  EXPECT_THAT(report.face_sources, testing::Each(testing::Ge(12)));
  expect_solid(mesh, 2, 1);
}

TEST(Repeats, AWallBetweenSolidsIsNone) {
  const Facets two = cube() + cube(along_x);
  expect_solid(welded(two + two, {.repair = true}), 4, 2);
}

TEST(Repeats, AFinGoesOnlyIfItCannotBeSeen) {
  const auto with_fin = [](double height) {
    const Facets fin{{Point3{}, along_z, {-height, -height, 0.5}}};
    return welded(cube() + fin + turned(fin), {.repair = true});
  };
  EXPECT_EQ(with_fin(1e-4).faces.size(), 12);
  EXPECT_EQ(with_fin(1).faces.size(), 16);
  expect_solid(with_fin(1e-4), 2, 1);
  expect_solid(with_fin(1), 2, 1);
}

}  // namespace
}  // namespace meshweld::test
