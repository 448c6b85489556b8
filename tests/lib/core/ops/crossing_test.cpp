#include "base/predicates.hpp"
#include "mesh/face_tree.hpp"
#include "mesh/partition.hpp"
#include "support/repair.hpp"

namespace meshweld::test {
namespace {

TEST(Predicates, TheyAreExactOneStepFromDegenerate) {
  for (u64 k = 0; k < 200; ++k) {
    // These lie in the plane z = x + y without rounding, though their products round.
    const auto in_plane = [&](u64 n) {
      const double x = std::round(noise(8 * k + 2 * n) * 0x1p50);
      const double y = std::round(noise(8 * k + 2 * n + 1) * 0x1p50);
      return Point3{x, y, x + y};
    };
    const Triangle plane{in_plane(0), in_plane(1), in_plane(2)};
    const int turn = orient2d({plane[0].x, plane[0].y}, {plane[1].x, plane[1].y}, {plane[2].x, plane[2].y});
    for (const int step : {-1, 0, 1}) {
      EXPECT_EQ(orient3d(plane[0], plane[1], plane[2], in_plane(3) + along_z * (1.0 * step)), turn * step);
      const double x = std::abs(plane[0].x) / 2 + 0.5;
      EXPECT_EQ(orient2d({-1e-30, -1e-30}, {7, 7}, {x, x + step / 4.0}), step);
    }
  }
}

TEST(Crossing, OnlyASharedCornerOrEdgeIsAllowed) {
  const Triangle base{Point3{}, {4, 0, 0}, {0, 4, 0}};
  const std::vector<std::pair<Triangle, bool>> cases{
      {{Point3{1, 1, -1}, {1, 1, 1}, {9, 9, 1}}, true},      // Through it.
      {{Point3{1, 1, 0}, {1, 1, 1}, {2, 1, 1}}, true},       // A corner on it.
      {{Point3{2, 0, 0}, {1, -1, 0}, {3, -1, 0}}, true},     // A T-junction.
      {{Point3{1, 1, 0}, {2, 1, 0}, {1, 2, 0}}, true},       // Inside it.
      {{Point3{}, {4, 0, 0}, {1, 1, 0}}, true},              // Folded onto it.
      {{Point3{}, {2, 0, 0}, {0, 0, 1}}, true},              // Along half an edge.
      {{Point3{}, {1, 1, -1}, {1, 1, 1}}, true},             // From a corner through it.
      {{Point3{}, {0, 4, 0}, {4, 0, 0}}, true},              // Its back.
      {{Point3{}, {4, 0, 0}, {1, -1, 0}}, false},            // Its neighbour.
      {{Point3{}, {4, 0, 0}, {1, 1, 1e-30}}, false},         // Almost folded.
      {{Point3{}, {-1, 0, 0}, {0, -1, 0}}, false},           // Corner to corner.
      {{Point3{1, 1, 1e-30}, {1, 1, 1}, {2, 1, 1}}, false},  // Just above.
      {{Point3{3, 3, 0}, {5, 3, 0}, {3, 5, 0}}, false}};     // Beside it.
  for (std::size_t k = 0; k < cases.size(); ++k) {
    Triangle other = cases[k].first;
    for (int turn = 0; turn < 3; ++turn) {
      std::rotate(other.begin(), other.begin() + 1, other.end());
      EXPECT_EQ(triangles_cross(base, other), cases[k].second) << k;
      EXPECT_EQ(triangles_cross(other, base), cases[k].second) << k;
    }
  }
}

std::vector<u32> crossing_by_every_pair(const Facets& facets) {
  std::vector<u32> expected;
  for (u32 face = 0; face < facets.size(); ++face) {
    const auto crosses = [&](const Facet& other) {
      return &other != &facets[face] && has_area(other) && triangles_cross(facets[face], other);
    };
    if (has_area(facets[face]) && std::ranges::any_of(facets, crosses)) expected.push_back(face);
  }
  return expected;
}

TEST(Crossing, TheTreeFindsWhatTryingEveryPairDoes) {
  for (unsigned seed = 0; seed < 6; ++seed) {
    std::mt19937 random(seed);
    const auto point_below = [&](unsigned limit) {
      return Point3{static_cast<double>(random() % limit), static_cast<double>(random() % limit),
                    static_cast<double>(random() % limit)};
    };
    Facets facets(300);
    for (Facet& facet : facets) {
      const Point3 start = point_below(6 + 3 * seed) + along_x * (seed % 2 == 0 ? 0 : 1e9);
      for (Point3& corner : facet) corner = start + point_below(3);
    }
    const BlockSizeScope small_blocks(32);
    EXPECT_EQ(on_threads(3, [&] { return crossing_faces_of(soup_of(facets)); }), crossing_by_every_pair(facets))
        << seed;
  }
}

TEST(Crossing, ASlantedSliverMissesNothingThatItTouches) {
  std::mt19937 random(1);
  const auto point_below = [&](unsigned limit) {
    return Point3{static_cast<double>(random() % limit), static_cast<double>(random() % limit),
                  static_cast<double>(random() % limit)};
  };
  Facets facets(400);
  for (Facet& facet : facets) {
    const Point3 start = point_below(24);
    for (Point3& corner : facet) corner = start + point_below(3);
  }
  const Mesh mesh = soup_of(facets);
  const FaceTree tree(mesh.faces.view(), Positions(mesh.positions.view()));
  u64 crossings = 0;
  for (int slivers = 0; slivers < 100; ++slivers) {
    const Point3 from = point_below(24);
    const Point3 to = point_below(24);
    const Triangle sliver{from, (slivers % 2 == 0 ? to : from / 2 + to / 2) + point_below(2), to};
    for (u32 face = 0; face < facets.size() && has_area(sliver); ++face) {
      const bool crosses = has_area(facets[face]) && triangles_cross(sliver, facets[face]);
      EXPECT_EQ(tree.crosses(sliver, [&](u32 other) { return other == face; }), crosses) << slivers << " " << face;
      crossings += crosses ? 1 : 0;
    }
  }
  EXPECT_GT(crossings, 0);
}

TEST(Crossing, ThePartitionFindsThemInFansAndAmongLongTriangles) {
  constexpr int half_side = 12;
  for (unsigned seed = 0; seed < 12; ++seed) {
    std::mt19937 random(seed);
    const auto whole_number = [&] { return static_cast<double>(random() % (2 * half_side + 1)) - half_side; };
    const auto on_square = [](int step) {
      const Point3 point{half_side, static_cast<double>(step % (2 * half_side) - half_side), 0};
      const std::array turned{point, Point3{-point.y, point.x, 0}, -point, Point3{point.y, -point.x, 0}};
      return turned[step / (2 * half_side) % 4];
    };
    Facets facets;
    for (int step = 0; step < 8 * half_side; ++step) {
      if (seed % 3 != 0) facets.push_back({on_square(step), along_z * 4.0, along_z * -4.0});  // A page of a book.
      if (seed % 3 != 1)
        facets.push_back({on_square(step), on_square(step + 1), along_z * (seed % 2 == 0 ? 0.0 : 4.0)});
      const Point3 start = Point3{whole_number(), whole_number(), whole_number()} + along_z * 20.0;
      facets.push_back({start, start + along_x * 0.25, {whole_number(), whole_number(), 30}});
    }
    for (unsigned stray = 0; stray < seed; ++stray) {
      const Point3 start =
          stray % 2 == 0 ? on_square(static_cast<int>(random() % 100)) / 2 : along_z * (stray % 5 * 1.0);
      facets.push_back({start, start + Point3{0, 0.25, 0.25}, start + Point3{0.25, 0, 0.25}});
    }
    std::erase_if(facets, [](const Facet& facet) { return !has_area(facet); });
    const std::vector<u32> expected = crossing_by_every_pair(facets);
    std::vector<u8> is_crossing(facets.size(), 0);
    with_threads(1 + seed % 3, [&] { mark_crossings_by_partition(facets, is_crossing); });
    EXPECT_EQ(parallel_select(facets.size(), [&](u32 face) { return is_crossing[face] != 0; }), expected) << seed;
    EXPECT_EQ(crossing_faces_of(welded(facets)), expected) << seed;
  }
}

TEST(Crossing, ADiagnosisCountsAndPlacesThem) {
  const Diagnosis found = diagnose(welded(cube({}, 4) + cube({1, 2.5, 3.5})));
  EXPECT_EQ(found.self_intersections, 9);
  EXPECT_TRUE(found.meets(Requirement::solid));
  EXPECT_FALSE(found.meets(Requirement::clean));
  EXPECT_EQ(found.defects.at(0).kind, Defect::Kind::self_intersection);
  EXPECT_EQ(diagnose(welded(cube() + cube({1, 1, 0}))).self_intersections, 0);
}

TEST(Crossing, PlainFansSpareNoPairThatCrosses) {
  for (unsigned seed = 0; seed < 40; ++seed) {
    std::mt19937 random(seed);
    Mesh mesh = welded(ball(3));
    std::uniform_real_distribution<double> shift(-0.02 * seed, 0.02 * seed);
    for (double& coordinate : mesh.positions.values<double>()) coordinate += shift(random);
    const auto triangle = [&](u32 face) {
      const std::span<const u32> corners = mesh.faces.view()[face];
      return Triangle{point_of(mesh, corners[0]), point_of(mesh, corners[1]), point_of(mesh, corners[2])};
    };
    std::vector<u32> expected;
    for (u32 face = 0; face < mesh.faces.size(); ++face) {
      bool crosses = false;
      for (u32 other = 0; other < mesh.faces.size(); ++other)
        crosses = crosses || (other != face && triangles_cross(triangle(face), triangle(other)));
      if (crosses) expected.push_back(face);
    }
    EXPECT_EQ(crossing_faces_of(mesh), expected) << "seed " << seed;
  }
}

TEST(Crossing, AFanThatWindsTwiceIsNotPlain) {
  const std::vector<Point3> star{{2, 0, 0}, {-2, 1, 0}, {1, -2, 0}, {1, 2, 0}, {-2, -1, 0}};
  Facets fan;
  for (std::size_t k = 0; k < star.size(); ++k) fan.push_back({Point3{}, star[k], star[(k + 1) % star.size()]});
  EXPECT_EQ(crossing_faces_of(welded(fan)).size(), 5);
}

}  // namespace
}  // namespace meshweld::test
