#include "meshweld/triangulate.hpp"

#include <map>
#include <numbers>
#include <random>

#include "base/point_tree.hpp"
#include "mesh/columns.hpp"
#include "support/engines.hpp"

namespace meshweld::test {
namespace {

using Outline = std::vector<Point3>;

/// The triangles of one polygon.
struct Cut {
  explicit Cut(const Outline& outline) {
    Mesh mesh{.positions = make_column("position", view_of(&outline[0].x, outline.size(), 3))};
    mesh.faces = {counting(outline.size()), {0, outline.size()}};
    const Array<u32> corners = triangles_of(mesh);
    count = corners.size() / 3;
    std::map<std::pair<u32, u32>, int> uses;
    for (u32 k = 0; k < outline.size(); ++k) ++uses[{(k + 1) % outline.size(), k}];
    for (u64 first = 0; first < corners.size(); first += 3) {
      const u32* triangle = &corners[first];
      for (int k = 0; k < 3; ++k) ++uses[{triangle[k], triangle[(k + 1) % 3]}];
      const double own = length(winding_normal(outline[triangle[0]], outline[triangle[1]], outline[triangle[2]])) / 2;
      area += own;
      least_area = std::min(least_area, own);
    }
    fills_outline = std::ranges::all_of(uses, [&](const auto& side) {
      return side.second == 1 && uses.contains({side.first.second, side.first.first});
    });
  }

  u64 count = 0;
  bool fills_outline = false;  ///< Each side has one triangle, and each diagonal two.
  double area = 0;
  double least_area = std::numeric_limits<double>::infinity();
};

double area_of(const Outline& flat) {
  Point3 sum{};
  for (std::size_t k = 1; k + 1 < flat.size(); ++k) sum += winding_normal(flat[0], flat[k], flat[k + 1]);
  return length(sum) / 2;
}

/// Columns of random heights above and below an axis, so that many corners are level or in line.
Outline random_skyline(int columns, std::mt19937& random) {
  Outline outline;
  for (int k = 0; k < 2 * columns; ++k) {
    const double height = 1.0 + static_cast<double>(random() % 3);
    outline.push_back(k < columns ? Point3{1.0 * k, -height, 0} : Point3{2.0 * columns - 1 - k, height, 0});
  }
  std::rotate(outline.begin(), outline.begin() + static_cast<int>(random() % outline.size()), outline.end());
  return outline;
}

TEST(Triangulate, ABentPentagonGivesThreeTriangles) {
  const Cut cut({{-1, 0, 1}, {1, 0, 1}, {1, 0, -1}, {-1, 0, -1}, {0, 1, -1}});
  EXPECT_EQ(cut.count, 3);
  EXPECT_TRUE(cut.fills_outline);
  EXPECT_GT(cut.least_area, 0);
}

TEST(Triangulate, AnyOutlineGivesTwoTrianglesFewerThanItHasCorners) {
  std::mt19937 random(1);
  for (int run = 0; run < 2000; ++run) {
    Outline outline(4 + random() % 12);
    for (Point3& corner : outline)
      corner = vec3_cast<double>(Vec3<std::mt19937::result_type>{random() % 4, random() % 4, random() % 2});
    const Cut cut(outline);
    ASSERT_EQ(cut.count, outline.size() - 2) << run;
    ASSERT_TRUE(cut.fills_outline) << run;
  }
}

TEST(Triangulate, SimplePolygonsAreCoveredOnceWithoutSlivers) {
  std::mt19937 random(7);
  for (int run = 0; run < 200; ++run) {
    Outline outline = random_skyline(2 + run, random);
    // In a slanted plane, corners are in line only up to rounding.
    for (Point3& corner : outline) {
      if (run % 2 == 1) corner = Point3{0.6, 0.48, 0.64} * corner.x + Point3{-0.8, 0.36, 0.48} * corner.y;
    }
    const Cut cut(outline);
    ASSERT_TRUE(cut.fills_outline) << run;
    EXPECT_NEAR(cut.area, area_of(outline), 1e-9) << run;
    EXPECT_GT(cut.least_area, 0.49) << run;
  }
}

TEST(Triangulate, RepeatedCornersAndSpikesCoverNothingElse) {
  std::mt19937 random(3);
  for (int run = 0; run < 200; ++run) {
    Outline outline;
    for (const Point3& corner : random_skyline(2 + run % 9, random)) {
      outline.push_back(corner);
      if (random() % 4 == 0) outline.push_back(corner + Point3{0, corner.y, 0});
      if (outline.back() != corner || random() % 4 == 0) outline.push_back(corner);
    }
    EXPECT_EQ(Cut(outline).area, area_of(outline)) << run;
  }
}

TEST(Triangulate, ALongRingWithAKeyhole) {
  constexpr int steps = 5000;
  Outline outline;
  for (int k = 0; k < 2 * (steps + 1); ++k) {
    const bool is_outer = k <= steps;
    const double angle = 2 * std::numbers::pi * ((is_outer ? k : 2 * steps + 1 - k) % steps) / steps;
    outline.push_back(Point3{std::cos(angle), std::sin(angle), 0} * (is_outer ? 2 : 1));
  }
  const Cut cut(outline);
  EXPECT_TRUE(cut.fills_outline);
  EXPECT_NEAR(cut.area, area_of(outline), 1e-9);
}

}  // namespace
}  // namespace meshweld::test
