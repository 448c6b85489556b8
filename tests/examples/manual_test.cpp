// The snippets of the manual that are in no example stand here word for word. That of docs/cuda.md needs the CUDA
// runtime, and is in lib/cuda/on_device_test.cpp.
#include "meshweld/files.hpp"
#include "support/engines.hpp"
#include "support/files.hpp"

namespace {

struct Vertex {
  float x, y, z, u, v;
};

TEST(Snippet, TheFiveCalls) {
  using meshweld::test::sample;
  const meshweld::test::Folder folder;
  const std::filesystem::path in = sample("broken.stl");
  const std::filesystem::path out = folder / "out.ply";
  const std::vector<Vertex> corners{{0, 0, 0, 0, 0}, {1, 0, 0, 0, 0}, {0, 0, 0, 0, 0}};

  auto [vertices, indices] = meshweld::weld_structs<&Vertex::x, &Vertex::y, &Vertex::z>(corners);
  meshweld::weld_file(in, out, {.tolerance = 1e-4});
  meshweld::Mesh mesh = meshweld::read_mesh(out);
  meshweld::weld_mesh(mesh, {.repair = true});
  meshweld::write_mesh(mesh, out);
  EXPECT_THAT(indices, testing::ElementsAre(0, 1, 0));
  EXPECT_TRUE(meshweld::inspect_file(out).stored.solid());
}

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

/// The rows of the two tables in docs/rules.md are made from a real weld, and then looked for in the page.
TEST(Snippet, RemapSourcesAndAnchors) {
  const std::vector<Vertex> given{
      {0, 0, 0, 0, 0}, {0.05F, 0, 0, 0, 0}, {1, 0, 0, 0.5F, 0}, {1.05F, 0, 0, 0.75F, 0}, {0.95F, 0, 0, 0.75F, 0}};
  meshweld::Vertices vertices{meshweld::view_of(&given[0].x, given.size(), 3, sizeof(Vertex))};
  vertices.attributes.push_back({meshweld::view_of(&given[0].u, given.size(), 1, sizeof(Vertex))});
  const meshweld::Weld result = meshweld::weld(vertices, {.tolerance = 0.1});
  ASSERT_EQ(result.sources.size(), 3);

  const std::string page = meshweld::test::read_file(meshweld::test::sample("../docs/rules.md"));
  const auto expect_row = [&](const auto&... cells) {
    std::ostringstream row;
    row << "\n|";
    ((row << " " << cells << " |"), ...);
    EXPECT_NE(page.find(row.str()), std::string::npos) << row.str();
  };
  for (std::size_t old = 0; old < given.size(); ++old) expect_row(old, given[old].x, given[old].u, result.remap[old]);
  for (std::size_t vertex = 0; vertex < result.sources.size(); ++vertex) {
    const std::uint32_t anchor = result.anchors[vertex];
    const std::uint32_t source = result.sources[vertex];
    expect_row(vertex, given[anchor].x, given[source].u, anchor, source);
  }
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
