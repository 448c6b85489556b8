// Every template and inline call of the renderer's headers, from C++17.
#include <gtest/gtest.h>

#include "meshweld/bounds.hpp"
#include "meshweld/remap.hpp"
#include "meshweld/structs.hpp"
#include "meshweld/tinyobj.hpp"
#include "meshweld/weld.hpp"

static_assert(__cplusplus == 201703L, "linking meshweld::weld has raised the standard");

namespace meshweld::test {
namespace {

using Indices = std::vector<std::uint32_t>;
using ShortIndices = std::vector<std::uint16_t>;

struct Position {
  float x, y, z;
};
struct Colour {
  std::uint8_t r, g, b, a;
};
struct Vertex {
  Position position;
  Colour colour;
  std::array<float, 2> uv;
};

/// The third repeats the first, and the fourth differs from it in its colour.
std::vector<Vertex> corners() {
  return {{{0, 0, 0}, {}, {0, 0}}, {{1, 0, 0}, {}, {1, 0}}, {{0, 0, 0}, {}, {0, 0}}, {{0, 0, 0}, {9, 0, 0, 0}, {0, 0}}};
}

TEST(Cxx17, WeldsStructs) {
  const auto [vertices, indices] = weld_structs<&Vertex::position, &Vertex::colour, &Vertex::uv>(corners());
  EXPECT_EQ(vertices.size(), 3);
  EXPECT_EQ(indices, Indices({0, 1, 0, 2}));

  WeldOptions options;
  options.tolerance = 2;
  EXPECT_EQ(weld_structs<&Vertex::position>(corners(), options).vertices.size(), 1);
  EXPECT_EQ((weld_structs<std::uint16_t, &Vertex::position>(corners()).indices), ShortIndices({0, 1, 0, 0}));
  EXPECT_EQ((weld_structs<std::uint16_t, &Vertex::position>(corners(), std::array{3, 1}).indices),
            ShortIndices({0, 1}));
  EXPECT_THROW(weld_structs<&Vertex::position>(corners(), std::array{-1}), Error);
}

TEST(Cxx17, WeldsViewsAndAppliesTheResult) {
  const std::vector<Vertex> soup = corners();
  const Weld result = weld({view_of(soup, &Vertex::position), {{view_of(soup, &Vertex::uv)}}});
  EXPECT_NE(result.remap, result.sources);
  EXPECT_EQ(gather(soup, result.sources).at(1).uv[0], 1);

  std::array<Position, 2> positions{};
  gather(view_of(soup, &Vertex::position), {result.anchors.data(), positions.size()}, positions.data());
  EXPECT_EQ(positions[1].x, 1);

  Indices wide{2, 1};
  ShortIndices narrow{1, 3};
  reindex(wide, result.remap);
  reindex(narrow, result.remap);
  EXPECT_EQ(wide, Indices({0, 1}));
  EXPECT_EQ(narrow, ShortIndices({1, 0}));
}

TEST(Cxx17, FindsBounds) {
  const std::vector<float> xy{0, 0, 2, 4, 6, 8};
  const std::vector<Bounds> boxes = group_bounds(view_of(xy, 2), std::array<std::uint64_t, 3>{0, 2, 3});
  EXPECT_EQ(boxes.at(0), bounds(view_of(xy.data(), 2, 2)));
  EXPECT_NE(boxes.at(0), boxes.at(1));
  EXPECT_EQ(boxes.at(1).min[1], 8);
}

// The members of tinyobjloader's types that the adapter reads.
struct Attrib {
  std::vector<float> vertices, normals, texcoords, colors;
};
struct Corner {
  int vertex_index, normal_index, texcoord_index;
};
struct Shape {
  struct {
    std::vector<Corner> indices;
    std::vector<unsigned char> num_face_vertices;
    std::vector<int> material_ids;
  } mesh;
};

TEST(Cxx17, WeldsWhatTinyobjloaderRead) {
  const Attrib attrib{{0, 0, 0, 1, 0, 0, 0, 0, 0}, {}, {}, {}};
  const Shape triangle{{{{0, -1, -1}, {1, -1, -1}, {2, -1, -1}}, {3}, {}}};
  const auto buffers = weld_tinyobj(attrib, std::vector{triangle});
  EXPECT_EQ(buffers.indices, Indices({0, 1, 0}));
  EXPECT_EQ(buffers.positions().count, 2);
}

}  // namespace
}  // namespace meshweld::test
