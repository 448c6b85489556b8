// The cycles of half-edges, made afresh and carried through the edits of a surface.
#include "mesh/adjacency.hpp"

#include <map>
#include <random>

#include "ops/repair/surface.hpp"
#include "support/repair.hpp"

namespace meshweld::test {
namespace {

void expect_true_cycles(const Adjacency& adjacency) {
  std::map<std::pair<u32, u32>, std::vector<u32>> halves_on_edge;
  for (u32 half = 0; half < adjacency.size(); ++half)
    halves_on_edge[std::minmax(adjacency.from(half), adjacency.to(half))].push_back(half);
  std::vector<u32> irregular;
  for (const auto& [ends, halves] : halves_on_edge) {
    const bool is_collapsed = ends.first == ends.second;
    for (std::size_t k = 0; k < halves.size(); ++k)
      ASSERT_EQ(adjacency.radial(halves[k]), is_collapsed ? no_index : halves[(k + 1) % halves.size()]);
    if (halves.size() != 2 || adjacency.from(halves[0]) == adjacency.from(halves[1]))
      irregular.insert(irregular.end(), halves.begin(), halves.end());
  }
  std::ranges::sort(irregular);
  EXPECT_EQ(adjacency.irregular_halves(), irregular);
}

/// Drops some faces, and replaces or follows others by ones between nearby places.
void edit_faces(repair::Surface& surface, std::mt19937& random) {
  repair::FaceList list(surface);
  for (u64 face = random() % 20; face < surface.view().size(); face += 1 + random() % 40) {
    if (random() % 2 == 0) {
      list.replace(face);
    } else {
      list.follow(face);
    }
    for (auto added = random() % 3; added != 0; --added) {
      for (auto left = surface.faces.offsets.empty() ? 3 : 3 + random() % 3; left != 0; --left)
        list.add_corner(static_cast<u32>((surface.view()[face][0] + random() % 6) % surface.place_count()), 0);
      list.end_face(surface.faces.face_sources[face]);
    }
  }
  surface.set_faces(list.take());
}

void move_corners(repair::Surface& surface, std::mt19937& random) {
  std::vector<repair::MovedCorner> moves;
  for (u64 corner = random() % 20; corner < surface.faces.indices.size(); corner += 1 + random() % 100) {
    const u64 place = random() % 2 == 0 ? surface.place_count() : random() % surface.place_count();
    moves.push_back({static_cast<u32>(corner), static_cast<u32>(place)});
  }
  surface.move_corners(moves);
  surface.copy_places({0});
}

TEST(Adjacency, ItStaysTrueThroughRandomEdits) {
  const BlockSizeScope small_blocks(32);
  for (unsigned seed = 0; seed < 12; ++seed) {
    SCOPED_TRACE(seed);
    std::mt19937 random(seed);
    Mesh mesh = welded(ball(4));
    for (u64 corner = 0; seed % 2 == 1 && corner <= mesh.faces.indices.size(); corner += 3)
      mesh.faces.offsets.push_back(corner);
    with_threads(1 + seed % 3, [&] {
      repair::Surface surface(mesh, weld({mesh.positions.view()}));
      for (int edit = 0; edit < 10; ++edit) {
        if (random() % 4 != 0) expect_true_cycles(surface.adjacency());
        (random() % 3 == 0 ? move_corners : edit_faces)(surface, random);
      }
      expect_true_cycles(surface.adjacency());
      expect_true_cycles(Adjacency(surface.view(), surface.place_count()));
    });
  }
}

}  // namespace
}  // namespace meshweld::test
