#include "mesh/columns.hpp"
#include "meshweld/remap.hpp"
#include "meshweld/tolerance.hpp"
#include "meshweld/topology.hpp"
#include "meshweld/weld_mesh.hpp"
#include "support/engines.hpp"
#include "support/shapes.hpp"

namespace meshweld::test {
namespace {

class Cracks : public EngineTest {
 protected:
  static double search(const Array<Float3>& points, const FaceView& faces) {
    return on_engine([&] { return crack_tolerance(view_of_rows(points), faces, execution()); });
  }
};

TEST_P(Cracks, AJitteredClosedMeshComesOutWatertight) {
  const auto soup = torus_soup(60, true, 1e-4F);
  const Array<u32> corners = counting(soup.size());
  const double tolerance = search(soup, {corners});
  EXPECT_THAT(tolerance, testing::AnyOf(3e-4, 4e-4));  // Corners lie up to 3.5e-4 apart.
  const Weld result = run({view_of_rows(soup)}, {tolerance});
  EXPECT_EQ(topology({result.remap}, result.sources.size()), (Topology{3 * 60 * 60, 0, 0, 1}));
}

/// Each soup is large enough to be sampled, and its last triangle is where no sample looks.
TEST_P(Cracks, TheWholeSoupOverrulesItsSample) {
  const auto with_last = [](const Array<Float3>& more) {
    Array<Float3> soup = torus_soup(80, false, 1e-4F);
    soup.insert(soup.end(), more.begin(), more.end());
    return search(soup, {counting(soup.size())});
  };
  EXPECT_EQ(with_last({}), 4e-4);
  const Array<Float3> wider_crack{{9, 0, 0},       {9.1F, 0, 0},    {9, 0.1F, 0},
                                  {9.1009F, 0, 0}, {9.1F, 0.1F, 0}, {9, 0.1009F, 0}};
  EXPECT_EQ(with_last(wider_crack), 1e-3);
  const Array<Float3> fine_detail{{0, 0, 0}, {2.5e-4F, 0, 0}, {0, 0.1F, 0}};
  EXPECT_EQ(with_last(fine_detail), 2e-4);
}

TEST_P(Cracks, AutomaticGivesTheWeldOfItsTolerance) {
  const auto soup = torus_soup(80, false, 1e-4F);
  const auto welded = [&](const meshweld::Tolerance& tolerance) {
    Mesh mesh{.positions = make_column("position", view_of_rows(soup)), .faces = {counting(soup.size())}};
    const MeshWeldReport report =
        on_engine([&] { return weld_mesh(mesh, {.weld = {.execution = execution()}, .tolerance = tolerance}); });
    return std::tuple(report.tolerance, report.largest_move, report.remap, mesh.positions.data, mesh.faces.indices);
  };
  EXPECT_TRUE(welded(meshweld::Tolerance::automatic()) == welded(4e-4));
}

TEST_P(Cracks, JitteredTilesOfQuadsComeOutWatertight) {
  constexpr u32 across = 4;
  constexpr u32 patch = 25;
  const auto tiles = torus_tiles(across, patch, 1e-4F);
  std::vector<u32> quads;
  for (u32 v = 0; v < tiles.size(); ++v) {
    if (v % patch != patch - 1 && v / patch % patch != patch - 1)
      quads.insert(quads.end(), {v, v + 1, v + patch + 1, v + patch});
  }
  const FaceView faces{quads, {}, 4};
  const double on_whole = crack_tolerance(view_of_rows(tiles), faces, {Device::cpu});
  const BlockSizeScope small_blocks(32);  // So that the search leaves out what is beyond reach.
  EXPECT_EQ(search(tiles, faces), on_whole);
  const Weld result = run({view_of_rows(tiles)}, {on_whole});
  reindex(quads, result.remap);
  EXPECT_TRUE(topology(faces, result.sources.size()).watertight());
}

/// Closing the crack between two triangles would also make a third touch them at one vertex.
TEST_P(Cracks, AreLeftIfClosingThemPinches) {
  Array<Float3> points = torus_vertices(10);
  std::vector<u32> faces;
  for (u32 v = 0; v < 100; ++v) {
    const auto at = [v](u32 across, u32 down) { return (v / 10 + down) % 10 * 10 + (v + across) % 10; };
    faces.insert(faces.end(), {v, at(1, 0), at(1, 1), v, at(1, 1), at(0, 1)});
  }
  points.insert(points.end(), {{0, 0, 0}, {1, 0, 0}, {0, 1, 0}, {1.0009F, 0, 0}, {1, 1, 0}, {0, 1.0009F, 0}});
  faces.insert(faces.end(), {100, 101, 102, 103, 104, 105});
  EXPECT_EQ(search(points, {faces}), 1e-3);
  points.insert(points.end(), {{-0.0005F, 0, 0}, {-1, 0, 0}, {0, -1, 0}});
  faces.insert(faces.end(), {106, 107, 108});
  EXPECT_EQ(search(points, {faces}), 0);
}

TEST_P(Cracks, ThePartsWithinReachGiveTheToleranceOfTheWhole) {
  for (const double gap : {1e-13, 3e-9, 2e-5, 4e-3}) {
    // A sheet whose last two rows of quads have come loose, one by less than the other.
    constexpr u32 side = 40;
    std::vector<Vec3<double>> points;
    std::vector<u32> quads;
    for (const auto& [first_row, rows, lift] : {std::tuple(0U, side, 0.0), {side, 1, gap / 100}, {side + 1, 1, gap}}) {
      for (u32 k = 0; k < (rows + 1) * side; ++k) {
        const auto here = static_cast<u32>(points.size());
        const u32 row = first_row + k / side;
        points.push_back({static_cast<double>(k % side), static_cast<double>(row), lift});
        if (k % side != 0 && k > side) quads.insert(quads.end(), {here - side - 1, here - side, here, here - 1});
      }
    }
    const View positions = view_of(&points[0].x, points.size(), 3);
    const double expected = crack_tolerance(positions, {quads, {}, 4}, {.device = Device::cpu});
    EXPECT_GE(expected, 0.99 * gap);
    EXPECT_LT(expected, 1.5 * gap);
    const BlockSizeScope small_blocks(32);
    EXPECT_EQ(on_engine([&] { return crack_tolerance(positions, {quads, {}, 4}, execution()); }), expected) << gap;
  }
}

TEST_P(Cracks, RefuseAnIndexPastTheVertices) {
  const std::vector<u32> faces{0, 1, 4};
  EXPECT_THAT([&] { search(torus_vertices(2), {faces}); }, fails_with(ErrorCode::index_out_of_range, "index 2 is 4"));
}

MESHWELD_ON_ENGINES(Cracks);

TEST(CrackTolerance, IsZeroWithoutCracks) {
  const auto soup = torus_soup(20);
  Array<u32> corners = counting(soup.size());
  EXPECT_EQ(crack_tolerance(view_of_rows(soup), {corners}), 0);
  corners.resize(corners.size() - 9);  // A real hole.
  EXPECT_EQ(crack_tolerance(view_of_rows(soup), {corners}), 0);
  EXPECT_EQ(crack_tolerance({}, {}), 0);
}

TEST(CrackTolerance, DoesNotPressSheetsTogether) {
  const std::vector<double> xyz{0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0, 0.02, 1, 0, 0.02, 0, 1, 0.02};
  EXPECT_EQ(crack_tolerance(view_of(xyz.data(), 6, 3), {std::vector<u32>{0, 1, 2, 3, 4, 5}}), 0);
  EXPECT_EQ(crack_tolerance(view_of(xyz.data(), 6, 3), {std::vector<u32>{0, 1, 2, 5, 4, 3}}), 0);
}

TEST(CrackTolerance, ClosesACrackBesideRealBordersButSparesFineDetail) {
  std::vector<double> xy{0, 0, 1, 0, 0, 1, /**/ 1.003, 0, 1, 1, 0, 1.003};
  std::vector<u32> faces{0, 1, 2, 3, 4, 5};
  EXPECT_EQ(crack_tolerance(view_of(xy.data(), 6, 2), {faces}), 0.003);
  xy.insert(xy.end(), {5, 5, 5.0001, 5, 5, 5.0001});
  faces.insert(faces.end(), {6, 7, 8, 8, 7, 6});  // A tiny closed part.
  EXPECT_EQ(crack_tolerance(view_of(xy.data(), 9, 2), {faces}), 0);
}

}  // namespace
}  // namespace meshweld::test
