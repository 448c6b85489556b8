#include "support/repair.hpp"

namespace meshweld::test {
namespace {

const MeshWeldOptions filling_all{.fill_holes = FillHoles::all};
const MeshWeldOptions filling_small{.fill_holes = FillHoles::automatic};

Facets cube_without_top(int cells) {
  Facets facets = cube({}, 1, cells);
  facets.resize(facets.size() / 6 * 5);
  return facets;
}

void expect_clean(const Mesh& mesh, int euler_number, double volume) {
  expect_solid(mesh, euler_number, volume);
  EXPECT_EQ(diagnose(mesh).self_intersections, 0);
}

TEST(FillHoles, AutoFillsWhatAddsLittleAndAllFillsTheRest) {
  Facets holed = cube();
  holed.pop_back();
  Mesh mesh = soup_of(holed);
  const MeshWeldReport report = weld_mesh(mesh, filling_small);
  expect_clean(mesh, 2, 1);
  EXPECT_EQ(report.repair.filled_holes, 1);
  EXPECT_EQ(report.repair.added_faces, 1);
  EXPECT_DOUBLE_EQ(report.repair.widest_filled_hole, std::sqrt(2));
  EXPECT_THAT(report.face_sources, testing::AllOf(testing::SizeIs(12), testing::Each(testing::Lt(11))));
  EXPECT_EQ(diagnose(welded(holed)).remedy.fill_holes, FillHoles::automatic);

  expect_only_welded(cube_without_top(3), filling_small);
  expect_clean(welded(cube_without_top(3), filling_all), 2, 1);
  EXPECT_EQ(diagnose(welded(cube_without_top(3))).remedy.fill_holes, FillHoles::all);
}

TEST(FillHoles, AutoFillsAPinholeInAPartThatStaysOpen) {
  Facets cup = cube_without_top(12);
  cup.erase(cup.begin() + 100);
  EXPECT_EQ(topology(welded(cup, filling_small)).holes, 1);
}

TEST(FillHoles, AFlatSheetBoundsNoVolume) {
  const Facets flat = sheet({}, along_x, along_y, 4, 4);
  expect_only_welded(flat, filling_all);
  EXPECT_EQ(diagnose(welded(flat)).remedy.fill_holes, FillHoles::none);
}

TEST(FillHoles, AScrapIsDroppedIfHiddenAndOtherwiseClosed) {
  const auto scrap_at = [](double z) { return sheet({0.2, 0.2, z}, along_x * 0.1, along_y * 0.1); };
  for (const double z : {0.5, 1.0001}) EXPECT_EQ(welded(cube() + scrap_at(z), filling_all).faces.size(), 12) << z;
  expect_solid(welded(cube() + scrap_at(2), filling_all), 4, 1);
}

TEST(FillHoles, TheEndsOfAThickTubeBecomeRings) {
  const Mesh mesh = welded(tube(2, 0, 5, 12) + turned(tube(1, 0, 5, 7)), filling_all);
  expect_clean(mesh, 0, 5 * (area_of_polygon(2, 12) - area_of_polygon(1, 7)));
}

TEST(FillHoles, APlateKeepsAllItsBores) {
  Facets plate = tube(10, 0, 1, 9);
  for (int k = 0; k < 9; ++k) {
    Facets bore = turned(tube(1, 0, 1, 4));
    for (Facet& facet : bore) {
      for (Point3& corner : facet) corner += Point3{3.0 * (k % 3 - 1), 3.0 * (k - k % 3 - 3) / 3, 0};
    }
    plate = plate + bore;
  }
  expect_clean(welded(plate, filling_all), 2 - 2 * 9, area_of_polygon(10, 9) - 9 * 2);
}

TEST(FillHoles, AWideCrackGetsABandAndAShortTubeGetsLids) {
  const Mesh mesh = welded(tube(1, 0, 2, 16) + tube(1, 2.1, 4, 16), filling_all);
  expect_clean(mesh, 2, 4 * area_of_polygon(1, 16));
  expect_clean(welded(tube(1, 0, 0.1, 16), filling_all), 2, 0.1 * area_of_polygon(1, 16));
}

TEST(FillHoles, ALongBentRimIsClosed) {
  Facets facets = tube(1, 0, 2, 500);
  for (Facet& facet : facets) {
    for (Point3& corner : facet) corner.z += 0.3 * corner.x * corner.y;
  }
  const Mesh mesh = welded(facets, filling_all);
  EXPECT_TRUE(diagnose(mesh).meets(Requirement::clean));
  EXPECT_NEAR(Verdict(mesh).volume, 2 * std::numbers::pi, 0.3);
}

TEST(FillHoles, RandomHolesLeaveACleanSolidOnAnyNumberOfThreads) {
  for (unsigned seed = 0; seed < 12; ++seed) {
    SCOPED_TRACE(seed);
    std::mt19937 random(seed);
    const Facets whole = seed % 2 == 0 ? ball(6) : ring(16);
    Facets facets = whole;
    std::erase_if(facets, [&](const Facet& /*facet*/) { return random() % 12 == 0; });
    if (seed % 3 == 0) facets = turned(facets);
    const BlockSizeScope small_blocks(32);
    const Mesh mesh = on_threads(1, [&] { return welded(facets, filling_all); });
    EXPECT_TRUE(diagnose(mesh).meets(Requirement::clean));
    EXPECT_EQ(Verdict(mesh).euler_number, Verdict(welded(whole)).euler_number);
    EXPECT_NEAR(Verdict(mesh).volume / Verdict(welded(whole)).volume, 1, 0.01);
    EXPECT_EQ(on_threads(4, [&] { return welded(facets, filling_all); }).faces.indices, mesh.faces.indices);
  }
}

TEST(FillHoles, APatchStaysInOneChartAndTakesSkinAndColourFromItsRim) {
  Mesh mesh = soup_of(cube_without_top(2));
  const auto is_in_small_chart = [](u64 vertex) { return vertex < 3 * 8; };
  add_attribute(mesh, "uv", [&](u64 v) { return point_of(mesh, v) + along_x * (is_in_small_chart(v) ? 100.0 : 0.0); });
  add_attribute(mesh, "color", [&](u64 v) { return point_of(mesh, v); });
  add_attribute(mesh, "weights", [&](u64 v) { return point_of(mesh, v); });
  mesh.attributes.back().usage = Usage::skin_weights;
  weld_mesh(mesh, filling_all);
  EXPECT_TRUE(diagnose(mesh).topology.solid());
  EXPECT_EQ(mesh.attributes[1].data, mesh.positions.data);
  EXPECT_EQ(mesh.attributes[2].data, mesh.positions.data);
  const std::span<const double> uvs = std::as_const(mesh).attributes[0].values<double>();
  for (u64 face = 0; face < mesh.faces.size(); ++face) {
    const std::span<const u32> corners = mesh.faces.view()[face];
    for (const u32 vertex : corners) EXPECT_LE(std::abs(uvs[3 * vertex] - uvs[3 * corners[0]]), 1);
  }
}

TEST(FillHoles, TheLidOfAFlatShadedBoxGetsItsOwnNormal) {
  const Facets facets = cube_without_top(1);
  Mesh mesh = soup_of(facets);
  add_attribute(mesh, "normal",
                [&](u64 v) { return winding_normal(facets[v / 3][0], facets[v / 3][1], facets[v / 3][2]); });
  weld_mesh(mesh, filling_all);
  EXPECT_EQ(mesh.vertex_count(), 24);
  const Positions normals(mesh.attributes[0].view());
  for (u64 face = 0; face < mesh.faces.size(); ++face) {
    const std::span<const u32> corners = mesh.faces.view()[face];
    for (const u32 vertex : corners) EXPECT_EQ(normals[vertex], face_normal(Positions(mesh.positions.view()), corners));
  }
}

TEST(FillHoles, APatchHasTheMaterialOfMostOfItsRim) {
  Mesh mesh = soup_of(cube_without_top(1));
  mesh.parts = {{.material = "little"}, {.material = "much", .first_face = 2}};
  weld_mesh(mesh, filling_all);
  EXPECT_EQ(mesh.faces.size(), 12);
  EXPECT_EQ(mesh.parts[1].first_face, 2);
}

}  // namespace
}  // namespace meshweld::test
