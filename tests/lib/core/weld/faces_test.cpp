#include "meshweld/faces.hpp"

#include "meshweld/weld_mesh.hpp"
#include "support/engines.hpp"
#include "support/random_faces.hpp"
#include "support/shapes.hpp"
#include "weld/clean_faces.hpp"

namespace meshweld::test {
namespace {

using testing::ElementsAre;
using Indices = std::vector<u32>;
using Offsets = std::vector<u64>;

TEST(CleanFaces, ShrinksRunsAndDropsWhatCollapses) {
  const Indices indices{0, 1, 1, 2, 0, /**/ 3, 4, 3, 4, /**/ 5, 6, /**/ 1, 2, 3};
  const CleanFaces out = clean_faces({indices, Offsets{0, 5, 9, 11, 11, 14}}, {.trace_corners = true});
  EXPECT_THAT(out.indices, ElementsAre(0, 1, 2, 1, 2, 3));
  EXPECT_THAT(out.offsets, ElementsAre(0, 3, 6));
  EXPECT_THAT(out.face_sources, ElementsAre(0, 4));
  EXPECT_THAT(out.corner_sources, ElementsAre(0, 1, 3, 11, 12, 13));
  EXPECT_EQ(out.degenerate, 3);
}

TEST(CleanFaces, GoesByClustersWhenGivenThem) {
  const Indices quad{0, 1, 2, 3};
  const Indices clusters{0, 7, 7, 9};
  EXPECT_THAT(clean_faces({quad, {}, 4}, {clusters}).indices, ElementsAre(0, 1, 3));
  EXPECT_THAT(clean_faces({quad, {}, 4}, {clusters, true}).indices, ElementsAre(0, 1, 2, 3));
}

TEST(CleanFaces, ARotationIsADuplicateAndAReversalIsNot) {
  const CleanFaces out = clean_faces({Indices{0, 1, 2, 2, 1, 0, 1, 2, 0, 0, 0, 1}}, {.drop_duplicates = true});
  EXPECT_THAT(out.face_sources, ElementsAre(0, 1));
  EXPECT_EQ(out.duplicates, 1);
  EXPECT_EQ(out.degenerate, 1);
}

TEST(CleanFaces, TheLeastRotationIsTheLeast) {
  std::mt19937 random(1);
  for (int run = 0; run < 2000; ++run) {
    Indices ring(1 + random() % 8);
    for (u32& corner : ring) corner = static_cast<u32>(random() % 3);
    std::rotate(ring.begin(), ring.begin() + static_cast<std::ptrdiff_t>(least_rotation(ring)), ring.end());
    Indices other = ring;
    for (std::size_t turn = 0; turn < ring.size(); ++turn) {
      std::rotate(other.begin(), other.begin() + 1, other.end());
      ASSERT_LE(ring, other);
    }
  }
}

TEST(CleanFaces, RefusesABadLayout) {
  EXPECT_THAT([] { return clean_faces({Indices{0, 1}}); }, fails_with(ErrorCode::invalid_argument, "whole faces"));
  EXPECT_THAT([] { return topology({Indices{0, 1, 5}}, 3); }, fails_with(ErrorCode::index_out_of_range, "is 5"));
}

template <class T>
using HostTable = std::vector<T>;

template <class Index>
void expect_the_brute_force_faces(unsigned seed) {
  const RandomFaces<Index> faces(seed);
  const auto fetch = [](auto table, u64 count) {
    table.resize(count);
    return table;
  };
  const auto clean = [](const auto&... arguments) { return clean_faces_into(arguments...); };
  EXPECT_TRUE(faces.template cleaned<HostTable>(fetch, clean) == faces.expected()) << seed;
}

TEST(CleanFaces, EqualsTheBruteForceCleanUpInParallel) {
  const BlockSizeScope small_blocks(32);
  on_threads(3, [] {
    for (unsigned seed = 0; seed < 240; seed += 4) {
      expect_the_brute_force_faces<std::int8_t>(seed);
      expect_the_brute_force_faces<u16>(seed + 1);
      expect_the_brute_force_faces<u32>(seed + 2);
      expect_the_brute_force_faces<i64>(seed + 3);
    }
  });
}

TEST(CleanFaces, RefusesIndicesAndOffsetsThatLeadOutside) {
  const std::vector<std::int8_t> indices{0, 1, 2, 0, 1, -1};
  std::vector<std::int8_t> out(6);
  Offsets offsets(3);
  const auto cleaning = [&](const FaceRows& faces, const CleanOptions& options = {}) {
    return [&, faces, options] { clean_faces_into(faces, {out.data(), offsets.data()}, options); };
  };
  const View first = view_of(indices.data(), 1, 3);
  const Indices too_large{0, 1, 128};
  const Offsets falling{0, 9, 6};
  const auto out_of_range = [](const char* text) { return fails_with(ErrorCode::index_out_of_range, text); };
  EXPECT_THAT(cleaning({view_of(indices, 3)}), out_of_range("face 1 "));
  EXPECT_THAT(cleaning({first, {}, too_large}), out_of_range("index 2 becomes 128"));
  EXPECT_THAT(cleaning({first, {}, std::span<const u32>()}), out_of_range("there are 0 vertices"));
  EXPECT_THAT(cleaning({first}, {std::span(too_large).first(2)}), out_of_range("face 0 "));
  EXPECT_THAT(cleaning({.indices = first, .one_based = true}), out_of_range("face 1 "));
  EXPECT_THAT(cleaning({view_of(indices), falling}), fails_with(ErrorCode::invalid_argument, "offsets must rise"));
}

TEST(CleanFaces, TakesStridedRowsAndCanLeaveTheSourcesAlone) {
  const std::vector<int> indices{0, 1, 2, -1, 2, 1, 3, -1};
  std::vector<int> out(6);
  Indices sources(2, 9);
  const FaceRows faces{view_of(indices.data(), 2, 3, 4 * sizeof(int))};
  EXPECT_EQ(clean_faces_into(faces, {out.data(), nullptr, sources.data(), nullptr, true}).faces, 2);
  EXPECT_THAT(out, ElementsAre(0, 1, 2, 2, 1, 3));
  EXPECT_THAT(sources, ElementsAre(9, 9));
}

TEST(Topology, CountsEdgesAndParts) {
  const Indices tetrahedron{0, 2, 1, 0, 1, 3, 1, 2, 3, 2, 0, 3};
  EXPECT_EQ(topology({tetrahedron}, 5), (Topology{6, 0, 0, 1}));
  EXPECT_TRUE(topology({tetrahedron}, 4).watertight());
  const Indices fin_and_island{0, 1, 2, 1, 0, 3, 0, 1, 4, 5, 6, 7};
  EXPECT_EQ(topology({fin_and_island}, 8), (Topology{10, 9, 1, 2}));
  EXPECT_FALSE(topology({}, 0).watertight());
}

}  // namespace
}  // namespace meshweld::test
