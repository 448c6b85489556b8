// Each step of a repair, on the smallest mesh that shows it.
#include "support/engines.hpp"
#include "support/shapes.hpp"
#include "support/solids.hpp"

namespace meshweld::test {
namespace {

using testing::ElementsAre;

constexpr Point3 along_x{1, 0, 0};
constexpr Point3 along_y{0, 1, 0};
constexpr Point3 along_z{0, 0, 1};

/// Two unit squares side by side, the second `gap` away and with `cells` edges along the crack.
Facets tiles(double gap, int cells = 1) {
  return sheet({}, along_x, along_y, 1, 2) + sheet({1 + gap, 0, 0}, along_x, along_y, 1, 2 * cells);
}

void expect_solid(const Mesh& mesh, int euler_number, double volume) {
  const Verdict verdict(mesh);
  EXPECT_TRUE(verdict.is_closed_manifold);
  EXPECT_EQ(verdict.euler_number, euler_number);
  EXPECT_NEAR(verdict.volume, volume, 1e-3);
}

void expect_only_welded(const Facets& facets, const MeshWeldOptions& options) {
  const Mesh mesh = welded(facets, options);
  EXPECT_EQ(mesh.positions.data, welded(facets).positions.data);
  EXPECT_EQ(mesh.faces.indices, welded(facets).faces.indices);
}

/// Gives each vertex `value(vertex)`.
template <class Value>
void add_attribute(Mesh& mesh, const char* name, const Value& value) {
  std::vector<Point3> values(mesh.vertex_count());
  for (u64 vertex = 0; vertex < values.size(); ++vertex) values[vertex] = value(vertex);
  mesh.attributes.push_back(make_column(name, view_of(&values[0].x, values.size(), 3)));
}

TEST(Stitch, ItClosesGapsUpToTheWidest) {
  EXPECT_EQ(topology(welded(tiles(0.002), {.stitch = true})).parts, 1);
  expect_only_welded(tiles(0.003), {.stitch = true});  // The diagonal is 2.24.
  EXPECT_EQ(topology(welded(tiles(0.003), {.stitch = true, .max_gap = 0.004})).parts, 1);
  expect_only_welded(tiles(1e-9), {.stitch = true, .max_gap = 0.0});
  EXPECT_THAT([] { welded(cube(), {.stitch = true, .max_gap = -1.0}); },
              fails_with(ErrorCode::invalid_argument, "`max_gap`"));
}

/// A unit cube with a T-junction that stands so far off its edge.
Facets cube_with_slit(double width) {
  Facets facets = cube();
  add_t_junction(facets, 11, 0.5);
  facets[11][1].z += width;
  facets[12][0].z += width;
  return facets;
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

/// A gap that is too narrow for the noise finds the wrong partners for some edges.
TEST(Stitch, ItLeavesNoPartWithOnlyOneSide) {
  Facets facets = ring(12);
  u64 n = 0;
  for (Facet& facet : facets) {
    for (Point3& corner : facet) {
      corner += Point3{noise(n), noise(n + 1), noise(n + 2)} * 1e-3;
      n += 3;
    }
  }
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

TEST(Orient, CavitiesFaceInwardAndIslandsOutward) {
  const Facets nested = cube({}, 5) + turned(cube({1, 1, 1}, 3)) + cube({2, 2, 2});
  expect_only_welded(nested, {.orient = true});
  expect_solid(welded(turned(nested), {.orient = true}), 6, 125 - 27 + 1);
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
