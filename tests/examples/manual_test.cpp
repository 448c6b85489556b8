// The snippets of the manual that are in no example stand here word for word. That of docs/cuda.md needs the CUDA
// runtime, and is in lib/cuda/on_device_test.cpp.
#include "meshweld/remap.hpp"
#include "support/engines.hpp"

namespace {

struct Vertex {
  float x, y, z, u, v;
};

TEST(Snippet, StridedBuffers) {
  const std::vector<Vertex> corners{{0, 0, 0, 0, 0}, {1e-5F, 0, 0, 1, 0}, {0, 0, 0, 0, 0}};
  meshweld::Vertices soup{meshweld::view_of(&corners[0].x, corners.size(), 3, sizeof(Vertex))};
  soup.attributes.push_back({meshweld::view_of(&corners[0].u, corners.size(), 2, sizeof(Vertex))});
  const meshweld::Weld result = meshweld::weld(soup, {.tolerance = 1e-4});

  std::vector<Vertex> vertices(result.sources.size());
  meshweld::gather(soup.positions, result.anchors, &vertices[0].x, sizeof(Vertex));
  meshweld::gather(soup.attributes[0].values, result.sources, &vertices[0].u, sizeof(Vertex));
  EXPECT_THAT(result.remap, testing::ElementsAre(0, 1, 0));
  EXPECT_EQ(vertices[1].x, 0);
  EXPECT_EQ(vertices[1].u, 1);
}

TEST(Snippet, Cancelling) {
  float bar = -1;
  const bool stop = true;
  meshweld::WeldOptions options;
  options.execution.on_progress = [&](double done) {
    bar = static_cast<float>(done);
    return !stop;  // False makes the call throw ErrorCode::cancelled.
  };
  EXPECT_THAT([&] { meshweld::weld({}, options); }, meshweld::test::fails_with(meshweld::ErrorCode::cancelled, ""));
  EXPECT_EQ(bar, 0);
}

}  // namespace
