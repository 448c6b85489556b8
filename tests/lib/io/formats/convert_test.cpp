// Between formats, and against other people's readers.
#include <tiny_obj_loader.h>

#include "support/files.hpp"
#include "support/meshes.hpp"

namespace meshweld::test {
namespace {

using testing::EndsWith;

class Convert : public MeshTest {
 protected:
  std::string to_ply(const std::string& obj, std::vector<std::string> ignore = {}) {
    return write(read("a.obj", obj), "ply", {.encoding = Encoding::ascii, .ignore = std::move(ignore)});
  }
};

const std::string square_corners = "v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\n";

TEST_F(Convert, CornerNormalsSplitVerticesUnlessIgnored) {
  const std::string obj = square_corners + "vn 0 0 1\nvn 0 1 0\nf 1//1 2//1 3//1\nf 1//1 3//2 4//2\n";
  EXPECT_THAT(
      to_ply(obj),
      EndsWith("end_header\n0 0 0 0 0 1\n1 0 0 0 0 1\n1 1 0 0 0 1\n0 1 0 0 1 0\n1 1 0 0 1 0\n3 0 1 2\n3 0 4 3\n"));
  EXPECT_THAT(to_ply(obj, {"normal"}), HasSubstr("element vertex 4"));
}

TEST_F(Convert, UvsGoToVerticesOrAtASeamToLists) {
  const std::string uvs = square_corners + "vt 0 0\nvt 0.5 1\n";
  EXPECT_THAT(to_ply(uvs + "f 1/1 2/2 3/1 4/2\n"), HasSubstr("property float s\nproperty float t\n"));
  const std::string seam = to_ply(uvs + "f 1/1 2/2 3/1\nf 1/2 3/1 4/2\nf 1 2 4\n");
  EXPECT_THAT(seam, EndsWith("3 0 1 2 6 0 0 0.5 1 0 0\n3 0 2 3 6 0.5 1 0 0 0.5 1\n3 0 1 3 0\n"));
  EXPECT_EQ(write(read("a.ply", seam), "obj"), uvs + "f 1/1 2/2 3/1\nf 1/2 3/1 4/2\nf 1 2 4\n");
}

TEST_F(Convert, NamesLinesAndColoursReachPly) {
  const std::string ply = to_ply(
      "o box\nv 0 0 0 1 0.501961 0\nv 1 0 0\nv 0 1 0\nusemtl oak\nf 1 2 3\nusemtl iron\nf 3 2 1\nl 1 2 3\np 1\n");
  EXPECT_THAT(ply, HasSubstr("comment object box\ncomment material 0 oak\ncomment material 1 iron\n"));
  EXPECT_THAT(ply, EndsWith("0 0 0 255 128 0\n1 0 0 255 255 255\n0 1 0 255 255 255\n3 0 1 2 0\n3 2 1 0 1\n0 1\n1 2\n"));
  EXPECT_EQ(warnings, "output: this format cannot hold: points (their vertices stay)\n");
}

TEST_F(Convert, PlyAttributesReachObjAndTheRestIsNamed) {
  const std::string ply =
      "ply\nformat ascii 1.0\nelement vertex 1\nproperty float x\nproperty float y\nproperty float nz\nproperty float "
      "nx\nproperty float ny\n"
      "property uchar blue\nproperty uchar green\nproperty uchar red\nproperty uchar alpha\nproperty int id\n"
      "element face 1\nproperty list uchar int vertex_indices\nproperty int tag\nelement camera 1\nproperty int "
      "a\nend_header\n"
      "1 2 3 1 2 0 51 255 7 9\n3 0 0 0 5\n1\n";
  EXPECT_EQ(write(read("a.ply", ply), "obj"), "v 1 2 0 1 0.2 0\nvn 1 2 3\nf 1//1 1//1 1//1\n");
  EXPECT_EQ(warnings, "output: this format cannot hold: vertex alpha, vertex id, face tag, element camera\n");
}

TEST_F(Convert, ImpossibleRequestsAreRefused) {
  const Mesh mesh = read("a.obj", square_corners);
  EXPECT_THAT([&] { write(mesh, "obj", {.encoding = Encoding::binary}); },
              fails_with(ErrorCode::invalid_argument, "no binary form"));
  EXPECT_THAT([&] { write(mesh, "stl", {.precision = Precision::float64}); },
              fails_with(ErrorCode::invalid_argument, "only floats"));
  EXPECT_THAT([&] { write(mesh, "xyz"); }, fails_with(ErrorCode::unsupported, "cannot write .xyz"));
}

TEST_F(Convert, TinyobjloaderReadsOurObj) {
  const Folder folder;
  Mesh mesh = read_mesh(sample("crate.obj"));
  weld_mesh(mesh);
  write_mesh(mesh, folder / "out.obj");
  const auto corners = [](const fs::path& path, std::size_t vertices) {
    tinyobj::ObjReader reader;
    EXPECT_TRUE(reader.ParseFromFile(path));
    EXPECT_EQ(reader.Warning(), "");
    const tinyobj::attrib_t& a = reader.GetAttrib();
    EXPECT_EQ(a.vertices.size(), 3 * vertices);
    std::vector<std::tuple<std::string, std::string, float, float, float, float, float>> all;
    for (const tinyobj::shape_t& shape : reader.GetShapes()) {
      for (std::size_t c = 0; c < shape.mesh.indices.size(); ++c) {
        const tinyobj::index_t& i = shape.mesh.indices[c];
        all.emplace_back(shape.name, reader.GetMaterials().at(shape.mesh.material_ids[c / 3]).name,
                         a.vertices[3 * i.vertex_index], a.vertices[3 * i.vertex_index + 1],
                         a.vertices[3 * i.vertex_index + 2], a.texcoords[2 * i.texcoord_index],
                         a.normals[3 * i.normal_index + 2]);
      }
    }
    EXPECT_EQ(all.size(), 36);
    return all;
  };
  EXPECT_EQ(corners(folder / "out.obj", 8), corners(sample("crate.obj"), 24));
}

}  // namespace
}  // namespace meshweld::test
