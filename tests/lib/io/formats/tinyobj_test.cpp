#include "meshweld/tinyobj.hpp"

#include <tiny_obj_loader.h>

#include "support/entry_points.hpp"
#include "support/meshes.hpp"

namespace meshweld::test {
namespace {

auto weld_text(const std::string& obj, const WeldOptions& options = {}, bool triangulate = true) {
  tinyobj::ObjReaderConfig config;
  config.triangulate = triangulate;
  tinyobj::ObjReader reader;
  EXPECT_TRUE(reader.ParseFromString(obj, "newmtl a\nnewmtl b\n", config));
  return weld_tinyobj(reader.GetAttrib(), reader.GetShapes(), options);
}

const std::string corner_lines = "mtllib m\nv 0 0 0\nv 1 0 0\nv 0 1 0\nv 1 0 0\n";

TEST(Tinyobj, EqualValuesMergeWhateverTheirIndicesAndSeamsStay) {
  const auto mesh =
      weld_text(corner_lines + "vt 2 3\nvt 2 3\nvt 4 5\nf 1/1 2/1 3/1\no other\nf 1/2 4/2 3/3\nf 1 2 3\n");
  EXPECT_THAT(mesh.indices, ElementsAre(0, 1, 2, 0, 1, 3, 4, 5, 6));
  EXPECT_EQ(mesh.layout.stride, 20);
  EXPECT_EQ(mesh.layout.uv_offset, 12);
  EXPECT_FALSE(mesh.layout.normal_offset || mesh.layout.color_offset);
  EXPECT_THAT(std::span(mesh.vertices).subspan(15, 10), ElementsAre(0, 1, 0, 4, 5, 0, 0, 0, 0, 0));
  EXPECT_EQ(mesh.positions().count, 7);
}

TEST(Tinyobj, NormalsColoursAndATolerance) {
  const auto mesh =
      weld_text("v 0 0 0 1 0 0\nv 0.01 0 0 0 1 0\nv 0 0.01 0 1 0 0\nvn 0 0 1\nf 1//1 2//1 3//1\n", {.tolerance = 0.1});
  EXPECT_THAT(mesh.indices, ElementsAre(0, 1, 0));
  EXPECT_THAT(mesh.vertices, ElementsAre(0, 0, 0, 0, 0, 1, 1, 0, 0, 0, 0, 0, 0, 0, 1, 0, 1, 0));
  EXPECT_EQ(mesh.layout.color_offset, 24);
}

TEST(Tinyobj, ADrawForEachShapeAndMaterial) {
  std::vector<std::array<int, 4>> draws;
  for (const Draw& d :
       weld_text(corner_lines + "usemtl a\nf 1 2 3\nf 1 2 3\nusemtl b\nf 1 2 3\no next\nf 1 2 3\n").draws)
    draws.push_back({int(d.shape), d.material, int(d.first_index), int(d.index_count)});
  EXPECT_THAT(draws, ElementsAre(ElementsAre(0, 0, 0, 6), ElementsAre(0, 1, 6, 3), ElementsAre(1, 1, 9, 3)));
  EXPECT_EQ(weld_text(corner_lines).positions().count, 0);
}

TEST(Tinyobj, BadIndicesAndPolygonsAreRefused) {
  EXPECT_THAT([] { weld_text(corner_lines + "f 1 2 9\n"); },
              fails_with(ErrorCode::index_out_of_range, "face 0 uses vertex 8, but there are 4"));
  EXPECT_THAT([] { weld_text(corner_lines + "f 1/1 2/1 3/1\n"); },
              fails_with(ErrorCode::index_out_of_range, "uses uv 0"));
  EXPECT_THAT([] { weld_text(corner_lines + "f 1 2 3 4\n", {}, false); },
              fails_with(ErrorCode::invalid_argument, "not all triangles"));
}

TEST(EntryPoint, WeldTinyobj) {
  expect_the_shared_cases([](const ShadedSoup& soup, const WeldOptions& options) {
    tinyobj::attrib_t attrib;
    std::vector<tinyobj::shape_t> shapes(1);
    for (const ShadedCorner& corner : soup) {
      const auto number = static_cast<int>(shapes[0].mesh.indices.size());
      shapes[0].mesh.indices.push_back({number, number, -1});
      attrib.vertices.insert(attrib.vertices.end(), corner.position.begin(), corner.position.end());
      attrib.normals.insert(attrib.normals.end(), corner.normal.begin(), corner.normal.end());
    }
    shapes[0].mesh.num_face_vertices.assign(soup.size() / 3, 3);
    const auto mesh = weld_tinyobj(attrib, shapes, options);
    ShadedSoup out(mesh.positions().count);
    std::memcpy(out.data(), mesh.vertices.data(), out.size() * sizeof(ShadedCorner));
    return WeldedSoup{out, mesh.indices};
  });
}

}  // namespace
}  // namespace meshweld::test
