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
  EXPECT_EQ(with_fin(1).faces.size(), 18);
  expect_solid(with_fin(1e-4), 2, 1);
  expect_solid(with_fin(1), 2, 1);
}

TEST(Repeats, ATwoSidedSheetKeepsItsBack) {
  const Facets card = sheet({3, 0, 0}, along_x, along_y, 3, 3);
  const Mesh mesh = welded(cube() + card + turned(card), {.repair = true});
  EXPECT_EQ(topology(mesh).open_edges, 0);
  EXPECT_NEAR(area_of(mesh), 8, 1e-9);
  EXPECT_FALSE(topology(welded(card + turned(card), {.repair = true})).solid());
}

TEST(Repeats, TheSidesOfACardThatDifferAreNotCut) {
  for (const int cells : {1, 4}) {
    const Facets card = sheet({}, along_x, along_y, cells, cells);
    Mesh mesh = soup_of(card + turned(card));
    add_attribute(mesh, "normal", [&](u64 vertex) { return vertex < 3 * card.size() ? along_z : -along_z; });
    weld_mesh(mesh, {.repair = true});
    EXPECT_EQ(mesh.faces.size(), 2 * card.size());
    EXPECT_EQ(mesh.vertex_count(), 2 * (cells + 1) * (cells + 1));
  }
}

TEST(Repeats, ADoubledSolidLosesItsInnerSideOnceItsGapsAreClosed) {
  Facets cracked = cube();
  add_t_junction(cracked, 0, 0.5);
  expect_solid(welded(cracked + turned(cracked), {.repair = true}), 2, 1);

  Facets holed = cube({}, 1, 2);
  holed.pop_back();
  EXPECT_EQ(topology(welded(holed + turned(holed), {.repair = true})).open_edges, 0);
  expect_solid(welded(holed + turned(holed), {.fill_holes = FillHoles::automatic}), 2, 1);
}

TEST(Repeats, OtherDiagonalsHideNoCopy) {
  const Facets outer = ball(3);
  Facets inner;
  for (std::size_t k = 0; k < outer.size(); k += 2) {
    const auto is_own = [](const Facet& facet, const Facet& other) {
      return std::ranges::find_if(facet, [&](const Point3& p) { return std::ranges::count(other, p) == 0; }) -
             facet.begin();
    };
    const auto own = static_cast<std::size_t>(is_own(outer[k], outer[k + 1]));
    const Point3 opposite = outer[k + 1][static_cast<std::size_t>(is_own(outer[k + 1], outer[k]))];
    inner.push_back({outer[k][own], opposite, outer[k][(own + 1) % 3]});
    inner.push_back({outer[k][own], outer[k][(own + 2) % 3], opposite});
  }
  expect_solid(welded(outer + inner, {.repair = true}), 2, Verdict(welded(outer)).volume);
}

TEST(Walls, OneInsideIsDroppedAndOneInViewGetsABack) {
  const Facets two = cube() + cube(along_x);
  Facets one_wall = two;
  one_wall.erase(one_wall.begin() + 2, one_wall.begin() + 4);
  Mesh mesh = soup_of(one_wall);
  EXPECT_EQ(weld_mesh(mesh, {.repair = true}).repair.hidden_faces, 2);
  expect_solid(mesh, 2, 2);

  const Facets frame = cube(along_x) + cube(-along_x) + cube(along_y) + cube(-along_y);
  mesh = soup_of(frame + sheet({}, along_x, along_y, 1, 1));
  EXPECT_EQ(weld_mesh(mesh, {.repair = true}).repair.added_faces, 2);
  EXPECT_EQ(topology(mesh).open_edges, 0);
  EXPECT_NEAR(area_of(mesh), 26, 1e-9);
}

}  // namespace
}  // namespace meshweld::test
