#include "support/repair.hpp"

namespace meshweld::test {
namespace {

/// Ribbons that hang from a band, each with a slant of its own, so that many pass each other closely.
Facets hair(u64 strands) {
  constexpr int segments = 6;
  const Point3 width = along_x * 0.02;
  Facets facets;
  for (u64 k = 0; k < strands; ++k) {
    const Point3 root{0.3 * noise(4 * k), 0.003 * noise(4 * k + 1), 0};
    const Point3 fall{0.01 * noise(4 * k + 2), 0.01 * noise(4 * k + 3), -1};
    facets = std::move(facets) + sheet(root, width, fall, 1, segments);
  }
  return facets;
}

/// Moves each corner by its own noise.
Facets shaken(Facets facets, double jitter) {
  u64 n = 0;
  for (Facet& facet : facets) {
    for (Point3& corner : facet) {
      corner += Point3{noise(n), noise(n + 1), noise(n + 2)} * jitter;
      n += 3;
    }
  }
  return facets;
}

TEST(Stitch, ItClosesGapsUpToTheWidest) {
  EXPECT_EQ(topology(welded(tiles(0.002), {.stitch = true})).parts, 1);
  expect_only_welded(tiles(0.003), {.stitch = true});  // The diagonal is 2.24.
  EXPECT_EQ(topology(welded(tiles(0.003), {.stitch = true, .max_gap = 0.004})).parts, 1);
  expect_only_welded(tiles(1e-9), {.stitch = true, .max_gap = 0.0});
  EXPECT_THAT([] { welded(cube(), {.stitch = true, .max_gap = -1.0}); },
              fails_with(ErrorCode::invalid_argument, "`max_gap`"));
}

TEST(Stitch, TheGapGoesByThePartAtHand) {
  const Facets far_away = cube({1000, 0, 0}, 100);
  expect_only_welded(tiles(0.01) + far_away, {.stitch = true});
  EXPECT_EQ(topology(welded(tiles(0.002) + far_away, {.stitch = true})).parts, 2);
  expect_only_welded(tiles(0.01) + sheet({-500, -500, 0}, along_x * 1000.0, along_y * 1000.0), {.stitch = true});
}

TEST(Stitch, AWiderGapClosesNoLess) {
  const Facets facets = shaken(ring(10), 0.01);
  u64 open_edges = 3 * facets.size();
  for (const double gap : {0.003, 0.01, 0.02, 0.03, 0.1, 0.3, 1.0}) {
    const u64 left = topology(welded(facets, {.stitch = true, .max_gap = gap})).open_edges;
    EXPECT_LE(left, std::exchange(open_edges, left)) << gap;
  }
  EXPECT_EQ(open_edges, 0);
}

TEST(Stitch, ItGoesTheOtherWayRatherThanThroughAFace) {
  // A small closed part stands in the way of one side of the crack, at one end.
  for (const double x : {1.0002, 1.0016}) {
    const Facets crack = sheet({}, along_x, along_y) + sheet({1.002, 0, 0.001}, along_x, along_y);
    const Facets scene = crack + cube({x, 0.5, x < 1.001 ? 0.0008 : -0.0001}, 0.0003);
    ASSERT_EQ(diagnose(welded(scene)).self_intersections, 0);
    EXPECT_EQ(diagnose(welded(scene, {.stitch = true})).self_intersections, 0) << x;
  }
}

TEST(Stitch, AFaceWithoutAreaGoesAndOpensNothing) {
  Facets facets = cube();
  const auto [a, b, c] = facets[0];
  add_t_junction(facets, 0, 0.25);
  facets.push_back({a, b, facets[0][1]});
  ASSERT_TRUE(topology(welded(facets)).solid());
  const Mesh mesh = welded(facets, {.repair = true});
  expect_solid(mesh, 2, 1);
  EXPECT_TRUE(diagnose(mesh).meets(Requirement::clean));
  EXPECT_GT(diagnose(welded(facets, {.keep_degenerate = true, .repair = true})).self_intersections, 0);
}

TEST(Stitch, APinchedPolygonIsCutInTwoButAKeyholeIsNot) {
  const std::vector<double> points{0, 0, 2, 1, 4, 0, 4, 2, 0, 2, 1, 0.8, 1, 1.2, 1.5, 1};
  Mesh mesh;
  mesh.positions = make_column("position", view_of(points.data(), 8, 2));
  Mesh keyhole = mesh;
  mesh.faces = {{0, 1, 2, 3, 1, 4}, {0, 6}};
  weld_mesh(mesh, {.repair = true});
  EXPECT_THAT(mesh.faces.offsets, ElementsAre(0, 3, 6));
  keyhole.faces = {{0, 2, 3, 4, 0, 5, 6, 7, 5}, {0, 9}};
  weld_mesh(keyhole, {.repair = true});
  EXPECT_EQ(keyhole.faces.size(), 1);
}

TEST(Stitch, ARepairDropsTheVerticesOfDroppedFacesButNoOthers) {
  Mesh mesh =
      soup_of(cube() + Facets{{Point3{5, 5, 5}, {5, 5, 5}, {6, 5, 5}}, {Point3{9, 9, 9}, {9, 9, 9}, {9, 9, 9}}});
  mesh.faces.indices.resize(3 * 13);
  EXPECT_EQ(weld_mesh(mesh, {.repair = true}).unused_vertices, 2);
  EXPECT_EQ(mesh.vertex_count(), 9);
}

TEST(Stitch, APinholeGetsTwiceTheGapUnlessOneIsGiven) {
  const double usual_gap = 0.001 * std::sqrt(3);
  EXPECT_TRUE(topology(welded(cube_with_slit(1.9 * usual_gap), {.stitch = true})).solid());
  expect_only_welded(cube_with_slit(2.1 * usual_gap), {.stitch = true});
  expect_only_welded(cube_with_slit(1.1 * usual_gap), {.stitch = true, .max_gap = meshweld::Tolerance::percent(0.1)});
}

TEST(Stitch, ItJoinsTilesOfDifferentDensity) {
  Mesh mesh = soup_of(tiles(1e-4, 3));
  const MeshWeldReport report = weld_mesh(mesh, {.stitch = true});
  EXPECT_EQ(report.repair.stitched_vertices, 3);
  EXPECT_EQ(report.repair.cut_edges, 4);
  EXPECT_NEAR(report.repair.widest_gap, 1e-4, 1e-9);
  EXPECT_EQ(topology(mesh).open_edges, 12);
  ASSERT_EQ(report.face_sources.size(), 20);
  EXPECT_TRUE(std::ranges::is_sorted(report.face_sources));
  EXPECT_EQ(report.remap.size(), 48);
}

TEST(Stitch, ACutInterpolatesAttributesAndMakesNoSeam) {
  Mesh mesh = soup_of(tiles(0, 3));
  add_attribute(mesh, "place", [&](u64 vertex) { return point_of(mesh, vertex); });
  weld_mesh(mesh, {.stitch = true});
  EXPECT_EQ(topology(mesh).open_edges, 12);
  EXPECT_THAT(mesh.attributes[0].values<double>(),
              testing::Pointwise(testing::DoubleNear(1e-12), mesh.positions.values<double>()));
}

TEST(Stitch, ACutTakesTheSkinFromAcrossTheCrack) {
  Mesh mesh = soup_of(tiles(0, 3));
  add_attribute(mesh, "weights", [&](u64 vertex) { return along_x * std::pow(point_of(mesh, vertex).y, 2); });
  mesh.attributes[0].usage = Usage::skin_weights;
  weld_mesh(mesh, {.stitch = true});
  EXPECT_EQ(topology(mesh).open_edges, 12);
  for (u64 vertex = 0; vertex < mesh.vertex_count(); ++vertex)
    EXPECT_EQ(mesh.attributes[0].values<double>()[3 * vertex], std::pow(point_of(mesh, vertex).y, 2));
}

TEST(Stitch, ASeamStaysAndIsNoDefect) {
  Facets facets = cube();
  add_t_junction(facets, 0, 0.5);
  Mesh mesh = soup_of(facets);
  add_attribute(mesh, "side", [](u64 vertex) { return along_x * (vertex / 3 == 11 ? 1.0 : 0.0); });
  weld_mesh(mesh, {.repair = true});
  EXPECT_EQ(mesh.vertex_count(), 12);
  EXPECT_FALSE(topology(mesh).watertight());
  EXPECT_TRUE(diagnose(mesh).topology.solid());
}

TEST(Stitch, APolygonGainsACorner) {
  const std::vector<double> points{0, 0, 2, 0, 2, 1, 0, 1, 1, 0, 1, -1};
  Mesh mesh;
  mesh.positions = make_column("position", view_of(points.data(), 6, 2));
  mesh.faces = {{0, 1, 2, 3, 4, 0, 5, 1, 4, 5}, {0, 4, 7, 10}};
  weld_mesh(mesh, {.stitch = true});
  EXPECT_THAT(mesh.faces.offsets, ElementsAre(0, 5, 8, 11));
  EXPECT_EQ(mesh.vertex_count(), 6);
  EXPECT_EQ(topology(mesh).open_edges, 5);
}

TEST(Stitch, AVertexGivesWayToASliver) {
  // The lower triangles reach further over the edge than the face on it is high.
  const Point3 left{};
  const Point3 right{2, 0, 0};
  const Point3 over{1, 1e-3, 0};
  const Point3 below{1, -1, 0};
  const Mesh mesh =
      welded({{left, right, {1.5, 1e-4, 0}}, {over, left, below}, {right, over, below}}, {.stitch = true});
  EXPECT_EQ(topology(mesh).open_edges, 4);
  for (u64 f = 0; f < mesh.faces.size(); ++f) {
    const auto corner = [&](std::size_t k) { return point_of(mesh, mesh.faces.view()[f][k]); };
    EXPECT_GT(winding_normal(corner(0), corner(1), corner(2)).z, 0);
  }
}

TEST(Stitch, ItLeavesHolesSheetsAndScraps) {
  Facets holed = cube();
  holed.pop_back();
  expect_only_welded(holed, {.repair = true});
  expect_only_welded(sheet({}, along_x, along_y, 3, 3) + turned(sheet({0, 0, -1e-4}, along_x, along_y, 3, 3)),
                     {.stitch = true});
  expect_only_welded(cube() + sheet({2, 2, 2}, along_x * 1e-4, along_y * 1e-4), {.repair = true});

  // The sharp corner of a hole is narrower than the widest gap.
  const Facets wedge = sheet({}, along_x, along_y, 50, 1) + turned(sheet({}, {1, -0.02, 0}, -along_y, 50, 1)) +
                       sheet({-1, -1, 0}, along_x, along_y * 2.0, 1, 2);
  expect_only_welded(wedge, {.stitch = true});
}

TEST(Stitch, ItLeavesLooseSheetsThatItCouldOnlyTangle) {
  Facets pile;
  for (u64 k = 0; k < 40; ++k) {
    Facets square = sheet({}, along_x, along_y);
    for (Facet& facet : square) {
      for (Point3& corner : facet) {
        const u64 n = 12 * k + 3 * static_cast<u64>(corner.x + 2 * corner.y);
        corner += Point3{noise(n), noise(n + 1), noise(n + 2)} * 2e-3;
      }
    }
    pile = pile + square;
  }
  EXPECT_LE(topology(welded(pile, {.stitch = true})).open_edges, topology(welded(pile)).open_edges);
}

TEST(Stitch, StrandsOfHairStayApart) {
  expect_only_welded(hair(200), {.stitch = true});
  EXPECT_FALSE(diagnose(welded(hair(200))).remedy.stitch);
}

TEST(Stitch, RimsThatOnlyGrazeStayApart) {
  Facets curved = sheet({1.0002, 0, 0}, along_x, along_y, 1, 40);
  for (Facet& facet : curved) {
    for (Point3& corner : facet) corner.x += 0.2 * (corner.y - 0.5) * (corner.y - 0.5);
  }
  expect_only_welded(sheet({}, along_x, along_y, 1, 40) + curved, {.stitch = true});
}

TEST(Stitch, ACrackThatGapesInOnePlaceClosesElsewhere) {
  Facets upper = tube(1, 1.001, 2, 40);
  for (Facet& facet : upper) {
    for (Point3& corner : facet) corner.z += corner.x > 0.9 ? 0.02 : 0;
  }
  const MeshTopology found = topology(welded(tube(1, 0, 1, 40) + upper, {.stitch = true}));
  EXPECT_EQ(found.parts, 1);
  EXPECT_EQ(found.holes, 3);
}

TEST(Stitch, OnlyANarrowGapJoinsLooseStripsUnlessOneIsGiven) {
  const auto strips = [](double gap) {
    const Point3 width = along_x * 0.01;
    return sheet({}, width, along_y, 1, 50) + sheet(width + along_x * gap, width, along_y, 1, 50);
  };
  EXPECT_EQ(topology(welded(strips(1e-4), {.stitch = true})).parts, 1);
  expect_only_welded(strips(8e-4), {.stitch = true});
  EXPECT_EQ(topology(welded(strips(8e-4), {.stitch = true, .max_gap = 1e-3})).parts, 1);
}

TEST(Stitch, ThinPatchesWithNeighboursAllRoundJoinAcrossWideGaps) {
  constexpr u64 cells = 100;
  Facets facets = ring(cells);
  for (std::size_t k = 0; k < facets.size(); ++k) {
    const u64 hoop = k / (2 * cells);
    for (Point3& corner : facets[k]) corner.z += hoop % 2 == 0 ? 0 : 0.008;
  }
  ASSERT_EQ(topology(welded(facets)).parts, cells);
  EXPECT_TRUE(topology(welded(facets, {.stitch = true})).solid());
}

TEST(Stitch, ANoisySoupOfSliversClosesWithoutACut) {
  Facets facets = ring(40);
  for (Facet& facet : facets) {
    for (Point3& corner : facet) corner.x *= 50;
  }
  Mesh mesh = soup_of(shaken(facets, 0.02));
  EXPECT_EQ(weld_mesh(mesh, {.stitch = true}).repair.cut_edges, 0);
  EXPECT_EQ(mesh.faces.size(), facets.size());
  EXPECT_TRUE(topology(mesh).solid());
}

/// A gap that is too narrow for the noise finds the wrong partners for some edges.
TEST(Stitch, ItLeavesNoPartWithOnlyOneSide) {
  const Facets facets = shaken(ring(12), 1e-3);
  for (const double gap : {0.0008, 0.001, 0.0012, 0.0015}) {
    Mesh mesh = soup_of(facets);
    EXPECT_EQ(weld_mesh(mesh, {.repair = true, .max_gap = gap}).repair.unorientable_parts, 0) << gap;
    EXPECT_EQ(topology(mesh).flipped_edges, 0) << gap;
  }
}

/// Trying every vertex against every edge there would take minutes.
TEST(Stitch, APileOfSheetsIsNoCrack) {
  Facets pile;
  for (u64 k = 0; k < 300; ++k) {
    const auto moved = [&](const Point3& p, u64 corner) {
      const u64 n = 9 * k + 3 * corner;
      return p + Point3{noise(n), noise(n + 1), noise(n + 2)} * 2e-5;
    };
    pile.push_back({moved(along_x, 0), moved(along_y, 1), moved(along_z, 2)});
  }
  Mesh mesh = soup_of(pile);
  EXPECT_EQ(weld_mesh(mesh, {.stitch = true}).repair.cut_edges, 0);
  EXPECT_EQ(mesh.faces.size(), pile.size());
}

TEST(Stitch, AThinPlateKeepsBothSides) {
  Facets plate = cube({}, 1, 3);
  u64 corners = 0;
  for (Facet& facet : plate) {
    for (Point3& corner : facet) corner = {corner.x + 1e-8 * noise(++corners), corner.y, 3e-4 * corner.z};
  }
  const Mesh mesh = welded(plate, {.repair = true});
  EXPECT_EQ(mesh.faces.size(), plate.size());
  EXPECT_TRUE(Verdict(mesh).is_closed_manifold);
  EXPECT_NEAR(Verdict(mesh).volume, 3e-4, 1e-7);
}

TEST(Stitch, APinholeCloses) {
  Facets facets = cube();
  const auto [a, b, c] = facets.back();
  const Point3 centre = (a + b + c) / 3.0;
  const auto towards = [&](const Point3& corner) { return centre + (corner - centre) * 1e-4; };
  facets.pop_back();
  for (const auto& [from, to] : {std::pair(a, b), std::pair(b, c), std::pair(c, a)})
    facets = facets + Facets{{from, to, towards(to)}, {from, towards(to), towards(from)}};
  expect_solid(welded(facets, {.stitch = true}), 2, 1);
}

TEST(Stitch, ObjectsStayApartIfAsked) {
  Mesh mesh = soup_of(tiles(1e-4));
  mesh.parts = {{.object = "a"}, {.object = "b", .first_vertex = 12, .first_face = 4}};
  weld_mesh(mesh, {.per_object = true, .stitch = true});
  EXPECT_EQ(topology(mesh).parts, 2);
}

TEST(Stitch, PositionsThatAreNotFiniteAreLeftAlone) {
  const double no_number = std::numeric_limits<double>::quiet_NaN();
  const Facets broken{{along_x, {no_number, 0, 0}, {0, AlignedBox::far, 0}}};
  const Mesh mesh = welded(tiles(1e-4) + broken, {.repair = true});
  EXPECT_EQ(mesh.faces.size(), 9);
  EXPECT_EQ(topology(mesh).open_edges, 11);
}

TEST(Stitch, ALongPolygonGainsManyCornersInOrder) {
  constexpr u32 corners = 100;
  constexpr u32 rim = 2 * corners;
  const auto on_circle = [](u32 k, double radius) {
    const double angle = 2 * std::numbers::pi * k / rim;
    return Point3{radius * std::cos(angle), radius * std::sin(angle), 0};
  };
  // A lid, and below it a cone whose rim has twice its corners.
  std::vector<Point3> points;
  Mesh mesh;
  mesh.faces.offsets = {0, corners};
  for (u32 k = 0; k < corners; ++k) {
    points.push_back(on_circle(2 * k, 1));
    mesh.faces.indices.push_back(k);
  }
  for (u32 k = 0; k < rim; ++k) {
    points.push_back(on_circle(k, 1.0001));
    mesh.faces.indices.insert(mesh.faces.indices.end(), {corners + (k + 1) % rim, corners + k, corners + rim});
    mesh.faces.offsets.push_back(mesh.faces.indices.size());
  }
  points.push_back({0, 0, -1});
  mesh.positions = make_column("position", view_of(&points[0].x, points.size(), 3));
  weld_mesh(mesh, {.repair = true});
  EXPECT_TRUE(topology(mesh).solid());
  EXPECT_EQ(mesh.faces.size(), rim + 1);
  EXPECT_EQ(mesh.faces.view()[0].size(), rim);
}

}  // namespace
}  // namespace meshweld::test
