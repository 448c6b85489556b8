#include "platform/parallel.hpp"
#include "support/engines.hpp"
#include "support/plain_normals.hpp"

namespace meshweld::test {
namespace {

class FindNormals : public EngineTest {
 protected:
  static VertexNormals shade(const View& positions, const FaceView& faces, NormalOptions options = {}) {
    options.execution = execution();
    return on_engine([&] { return find_normals(positions, faces, options); });
  }
  static VertexNormals shade(const Mesh& mesh, double angle) {
    return shade(mesh.positions.view(), mesh.faces.view(), {angle});
  }
};
MESHWELD_ON_ENGINES(FindNormals);

/// Each pair of a vertex and a normal is one new vertex, and the first of an old one keeps its number.
void expect_numbering(const RandomSurface& surface, const VertexNormals& found) {
  std::set<std::tuple<u32, double, double, double>> distinct;
  for (u32 vertex = 0; vertex < found.sources.size(); ++vertex) {
    const Point3 normal = normal_in(found, vertex);
    EXPECT_NEAR(length(normal), 1, 1e-6);
    EXPECT_TRUE(distinct.emplace(found.sources[vertex], normal.x, normal.y, normal.z).second);
  }
  u64 next_copy = surface.points.size();
  for (std::size_t corner = 0; corner < surface.indices.size(); ++corner) {
    const u32 vertex = found.indices[corner];
    EXPECT_EQ(found.sources[vertex], surface.indices[corner]);
    EXPECT_LE(vertex, next_copy);
    if (vertex == next_copy) ++next_copy;
  }
  EXPECT_EQ(next_copy, found.sources.size());
}

TEST_P(FindNormals, TheyFollowThePlainRuleWithTheSameBytesOnEveryEngine) {
  for (unsigned seed = 0; seed < 60; ++seed) {
    SCOPED_TRACE(seed);
    const RandomSurface surface(seed);
    const NormalOptions options{surface.angle, surface.clusters, surface.groups, {Device::cpu, 0, 1}};
    const VertexNormals on_one_thread = find_normals(surface.positions(), surface.faces(), options);
    const BlockSizeScope small_blocks(32);
    const VertexNormals found = shade(surface.positions(), surface.faces(), options);
    ASSERT_EQ(found.indices, on_one_thread.indices);
    ASSERT_EQ(found.normals, on_one_thread.normals);

    expect_numbering(surface, found);
    const std::vector<Point3> expected = surface.plain_normals();
    for (std::size_t corner = 0; corner < expected.size(); ++corner) {
      if (expected[corner] == Point3{}) continue;
      ASSERT_LT(length(normal_in(found, found.indices[corner]) - expected[corner]), 1e-4) << corner;
    }
  }
}

TEST_P(FindNormals, ACubeHasExactNormalsAndAnEdgeOfJustTheAngleIsACrease) {
  for (const double angle : {0, 30, 90}) {
    const VertexNormals found = shade(welded(cube()), angle);
    EXPECT_EQ(found.sources.size(), 24);
    EXPECT_THAT(found.normals, testing::Each(testing::AnyOf(-1, 0, 1)));
  }
  const VertexNormals round = shade(welded(cube()), 90.1);
  ASSERT_EQ(round.sources.size(), 8);
  EXPECT_NEAR(round.normals[0], -1 / std::sqrt(3), 1e-6);  // However its sides are cut into triangles.
}

TEST_P(FindNormals, TheTipOfAConeMayHaveAnyNumberOfFaces) {
  constexpr int faces = 5000;
  const auto rim = [](int k) {
    const double turn = 2 * std::numbers::pi * (k % faces) / faces;
    return Point3{std::cos(turn), std::sin(turn), 0};
  };
  Facets cone(faces);
  for (int k = 0; k < faces; ++k) cone[k] = {Point3{0, 0, 1}, rim(k), rim(k + 1)};
  const VertexNormals found = shade(welded(cone), 30);
  EXPECT_EQ(found.sources.size(), faces + 1);
  EXPECT_LT(length(normal_in(found, 0) - Point3{0, 0, 1}), 1e-6);
}

TEST_P(FindNormals, AFaceThatIsNotFiniteSpoilsNoOther) {
  const Facets broken{{Point3{1, 0, 0}, {}, {std::nan(""), 0, 0}}};
  const VertexNormals found = shade(welded(turned(sheet({}, {1, 0, 0}, {0, 1, 0})) + broken), 180);
  EXPECT_THAT(found.normals, testing::ElementsAre(0, 0, -1, 0, 0, -1, 0, 0, -1, 0, 0, -1, 0, 0, 1));
}

TEST_P(FindNormals, BadArgumentsAreErrors) {
  const Mesh mesh = welded(cube());
  const std::array<u32, 3> indices{0, 1, 8};
  const std::array<u64, 3> offsets{0, 40, 36};
  EXPECT_THAT([&] { shade(mesh.positions.view(), {indices}); }, fails_with(ErrorCode::index_out_of_range, "indices"));
  EXPECT_THAT(
      [&] {
        shade(mesh.positions.view(), {mesh.faces.indices, offsets});
      },
      fails_with(ErrorCode::invalid_argument, "offsets"));
  EXPECT_THAT([&] { shade(mesh, 181); }, fails_with(ErrorCode::invalid_argument, "180"));
  EXPECT_THAT(
      [&] {
        shade(mesh.positions.view(), mesh.faces.view(), {30, indices});
      },
      fails_with(ErrorCode::invalid_argument, "clusters"));
  EXPECT_THAT(shade(Mesh(), 30).normals, testing::IsEmpty());
}

}  // namespace
}  // namespace meshweld::test
