#include "support/repair.hpp"

namespace meshweld::test {
namespace {

TEST(Orient, CavitiesFaceInwardAndIslandsOutward) {
  const Facets nested = cube({}, 5) + turned(cube({1, 1, 1}, 3)) + cube({2, 2, 2});
  expect_only_welded(nested, {.orient = true});
  expect_solid(welded(turned(nested), {.orient = true}), 6, 125 - 27 + 1);
}

TEST(Orient, OneFlippedFaceMakesNoCavityOfABody) {
  Facets body = cube({1, 1, 1}, 3);
  std::swap(body[0][0], body[0][1]);
  expect_solid(welded(cube({}, 5) + body, {.orient = true}), 4, 125 + 27);
  expect_solid(welded(cube({}, 5) + turned(body), {.orient = true}), 4, 125 - 27);
}

TEST(Orient, AClosedPartIsTurnedWhateverTouchesIt) {
  Facets open = cube();
  open.pop_back();
  Mesh mesh = soup_of(turned(open) + turned(cube({1, 1, 0})));
  EXPECT_EQ(weld_mesh(mesh, {.repair = true}).repair.turned_faces, 12);
  EXPECT_EQ(topology(mesh).parts, 2);
}

TEST(Orient, ACuffStaysAsItsNormalsSay) {
  const Facets folded = sheet({}, along_x, along_y) + sheet({0, 0.5, 0.1}, along_x, {0, 0.5, -0.1});
  Mesh mesh = soup_of(folded);
  add_attribute(mesh, "normal", [](u64 vertex) { return vertex < 6 ? along_z : Point3{0, 0.2, 1}; });
  EXPECT_EQ(weld_mesh(mesh, {.repair = true}).repair.turned_faces, 0);
  Mesh bare = soup_of(folded);
  EXPECT_EQ(weld_mesh(bare, {.repair = true}).repair.turned_faces, 2);
}

TEST(Orient, AnOpenSheetFollowsItsLargerArea) {
  Mesh mesh = soup_of(turned(sheet({}, along_x, along_y)) + sheet(along_x, along_x * 2.0, along_y));
  EXPECT_EQ(weld_mesh(mesh, {.orient = true}).repair.turned_faces, 2);
  const auto corner = [&](std::size_t k) { return point_of(mesh, mesh.faces.indices[k]); };
  EXPECT_GT(winding_normal(corner(0), corner(1), corner(2)).z, 0);
}

TEST(Orient, NormalsTurnWithTheirFaces) {
  Mesh mesh = soup_of(turned(ball(2)));
  add_attribute(mesh, "normal", [&](u64 vertex) { return -point_of(mesh, vertex); });
  weld_mesh(mesh, {.orient = true});
  EXPECT_EQ(mesh.vertex_count(), 26);
  EXPECT_THAT(mesh.attributes[0].values<double>(), testing::ElementsAreArray(mesh.positions.values<double>()));
}

TEST(Orient, AOneSidedPartIsReportedAndLeft) {
  const std::array<Point3, 5> corners{{{0, 0, 0}, {1, 0, 0}, {0, 1, 0}, {0, 0, 1}, {1, 1, 1}}};
  Facets moebius(5);
  for (std::size_t k = 0; k < 5; ++k) moebius[k] = {corners[k], corners[(k + 1) % 5], corners[(k + 2) % 5]};
  Mesh mesh = soup_of(moebius);
  const RepairReport report = weld_mesh(mesh, {.orient = true}).repair;
  EXPECT_EQ(report.unorientable_parts, 1);
  EXPECT_EQ(report.turned_faces, 0);
  EXPECT_FALSE(diagnose(mesh).remedy.orient);
}

}  // namespace
}  // namespace meshweld::test
