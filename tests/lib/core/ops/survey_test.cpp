// The survey's short cuts, against the general searches.
#include "ops/topology/survey.hpp"

#include <gtest/gtest.h>

#include <numeric>
#include <random>

#include "base/union_find.hpp"
#include "ops/topology/facing.hpp"
#include "support/solids.hpp"

namespace meshweld::test {
namespace {

/// Cubes that may touch, nest, face inward or be damaged.
Facets random_cubes(std::mt19937& random) {
  const auto pick = [&](unsigned choices) { return static_cast<double>(random() % choices); };
  Facets all;
  for (auto left = 1 + random() % 3; left != 0; --left) {
    Facets one = cube({pick(3), pick(3), pick(3)}, pick(4) == 0 ? 7 : 1, 2);
    if (pick(4) == 0) one = turned(one);
    if (pick(8) == 0) std::swap(one[5][0], one[5][1]);
    while (pick(3) == 0) one.erase(one.begin() + static_cast<std::ptrdiff_t>(random() % one.size()));
    all = all + one;
  }
  std::shuffle(all.begin(), all.end(), random);
  return all;
}

auto counts_in(const MeshTopology& t) {
  return std::tuple(t.edges, t.open_edges, t.non_manifold_edges, t.parts, t.non_manifold_vertices, t.flipped_edges,
                    t.holes, t.inverted_parts, t.volume);
}

/// By a union-find over all the corners.
std::vector<u32> vertices_with_several_fans(const Adjacency& adjacency) {
  std::vector<u32> parents(adjacency.size());
  std::iota(parents.begin(), parents.end(), 0);
  const UnionFind fans{parents.data()};
  for (u32 half = 0; half < adjacency.size(); ++half) {
    const u32 other = adjacency.radial(half);
    fans.join(half, adjacency.corner_at(other, adjacency.from(half)));
    fans.join(adjacency.next(half), adjacency.corner_at(other, adjacency.to(half)));
  }
  std::vector<u32> fans_at(adjacency.vertex_count());
  for (u32 corner = 0; corner < adjacency.size(); ++corner)
    fans_at[adjacency.from(corner)] += parents[corner] == corner ? 1 : 0;
  std::vector<u32> found;
  for (u32 vertex = 0; vertex < fans_at.size(); ++vertex) {
    if (fans_at[vertex] > 1) found.push_back(vertex);
  }
  return found;
}

TEST(SurveyShortCuts, FindWhatFansAndShellsDo) {
  const BlockSizeScope small_blocks(32);
  for (unsigned seed = 0; seed < 300; ++seed) {
    std::mt19937 random(seed);
    const Mesh mesh = welded(random_cubes(random));
    const Survey survey(mesh.faces.view(), mesh.positions.view());
    const Adjacency& adjacency = survey.adjacency;

    EXPECT_EQ(survey.non_manifold_vertices, vertices_with_several_fans(adjacency)) << "seed " << seed;

    const Positions positions(mesh.positions.view());
    const Shells shells(adjacency, plain_partners(adjacency), positions);
    const std::vector<bool> turns = shells_to_turn(shells, adjacency.faces(), positions);
    u64 inverted = 0;
    for (std::size_t s = 0; s < turns.size(); ++s) inverted += turns[s] && shells.all[s].is_wound_alike ? 1 : 0;
    EXPECT_EQ(survey.topology.inverted_parts, inverted) << "seed " << seed;
  }
}

TEST(SurveyShortCuts, LoneFacesCountAsTheirHalfEdgesWould) {
  const BlockSizeScope small_blocks(32);
  for (unsigned seed = 0; seed < 30; ++seed) {
    std::mt19937 random(seed);
    Mesh mesh = soup_of(ring(20));
    Array<u32>& indices = mesh.faces.indices;
    for (unsigned k = 0; k < seed % 6; ++k) {
      const u64 corner = random() % (indices.size() - 6);
      indices[corner] = indices[corner + 1 + random() % 4];
      if (random() % 2 == 0) indices[corner + 1] = indices[corner + 5];
    }
    const Survey quick(mesh.faces.view(), mesh.positions.view());
    const Survey full(Adjacency(mesh.faces.view(), mesh.vertex_count()), mesh.positions.view());
    ASSERT_TRUE(quick.soup);
    EXPECT_EQ(counts_in(quick.topology), counts_in(full.topology)) << "seed " << seed;
  }
}

TEST(AdjacencyCycles, RiseForAnyNumberOfFacesOnAnEdge) {
  for (u32 pages = 1; pages < 24; ++pages) {
    std::vector<u32> book;
    for (u32 page = 0; page < pages; ++page) book.insert(book.end(), {0, 1, 2 + page});
    const Adjacency adjacency({book}, 2 + pages);
    for (u32 page = 0; page < pages; ++page) EXPECT_EQ(adjacency.radial(3 * page), 3 * ((page + 1) % pages));
    EXPECT_EQ(adjacency.open_edges().size(), pages == 1 ? 3 : 2 * pages);
  }
}

}  // namespace
}  // namespace meshweld::test
