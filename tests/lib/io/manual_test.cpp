// The snippets of docs/library.md stand here word for word, and are run.
#include "meshweld/remap.hpp"
#include "support/files.hpp"
#include "support/meshes.hpp"

namespace {

struct Vertex {
  float x, y, z, u, v;
};

TEST(Manual, YourOwnBuffers) {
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

TEST(Manual, Files) {
  const meshweld::test::Folder folder;
  const auto input = meshweld::test::sample("cracked.stl");
  const auto output = folder / "closed.ply";
  meshweld::Mesh mesh = meshweld::read_mesh(input);
  const double tolerance = meshweld::crack_tolerance(mesh.positions.view(), mesh.faces.view());
  const meshweld::MeshWeldReport report = meshweld::weld_mesh(mesh, {.weld = {tolerance}, .ignore = {"normal"}});
  meshweld::write_mesh(std::move(mesh), output);
  EXPECT_LE(report.largest_move, tolerance);
  EXPECT_EQ(meshweld::read_mesh(output).vertex_count(), 144);
}

TEST(Manual, ItsSnippetsAreTheOnesAbove) {
  const std::string self = meshweld::test::read_file(__FILE__);
  std::istringstream manual(meshweld::test::read_file(meshweld::test::sample("../docs/library.md")));
  int lines = 0;
  bool inside = false;
  for (std::string line; std::getline(manual, line);) {
    if (line.starts_with("```")) {
      inside = line == "```cpp";
    } else if (inside) {
      EXPECT_NE(self.find(line), std::string::npos) << line;
      ++lines;
    }
  }
  EXPECT_GT(lines, 0);
}

}  // namespace
