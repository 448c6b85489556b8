// Several meshes as one, and the materials that go with a mesh from one format to another.
#include "jobs/join.hpp"

#include "formats/obj/obj.hpp"
#include "formats/ply/ply.hpp"
#include "formats/stl/stl.hpp"
#include "mesh/append.hpp"
#include "mesh/columns.hpp"
#include "scene/materials.hpp"
#include "scene/mtl.hpp"
#include "support/files.hpp"
#include "support/meshes.hpp"

namespace meshweld::test {
namespace {

using testing::AllOf;
using testing::EndsWith;

const std::string mapped_triangle = "v 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nvt 1 0\nvt 0 1\nf 1/1 2/2 3/3\n";

class Joining : public MeshTest {
 protected:
  Mesh tile(const std::string& name) {
    folder.put(name + "/skin.png", name);
    folder.put(name + "/tile.mtl", "newmtl skin\nmap_Kd skin.png\n");
    return read_mesh(folder.put(name + "/tile.obj", "mtllib tile.mtl\nusemtl skin\n" + mapped_triangle));
  }

  /// The materials that the library of an OBJ in the folder is taken to define, as we write them.
  std::string rewritten(const std::string& library, const std::string& name = "a.mtl") {
    folder.put("a.mtl", library);
    const Mesh mesh = read_mesh(folder.put("a.obj", "mtllib " + name + "\nusemtl m\n" + mapped_triangle));
    io::Notes notes(collect());
    io::Outputs outputs(notes.inputs);
    io::Sink sink([](std::string_view /*bytes*/) {}, false);
    const WriteOptions options;
    io::Target target{"output", folder / "", "out", options, sink, outputs, notes};
    io::TextureFiles textures(target, mesh);
    std::string text;
    for (const Material& material : io::materials_of(mesh, target))
      text += io::mtl_definition(material, textures, target);
    warnings += join(target.lost);
    return text;
  }

  Folder folder;
};

using Mtl = Joining;

TEST_F(Joining, ColumnsOfAnyTypeAndShapeAreAppended) {
  std::vector<Mesh> meshes(3, read("a.obj", "# all\nv 1 2 3\n"));
  const std::array<u8, 3> red{255, 0, 0};
  const std::array<float, 4> grey{0.5F, 0.5F, 0.5F, 0.25F};
  const std::array<float, 4> tangent{0, 1, 0, -1};
  meshes[0].attributes.push_back(make_column("color", view_of(red.data(), 1, 3)));
  meshes[1].attributes.push_back(make_column("color", view_of(grey.data(), 1, 4)));
  meshes[1].attributes.push_back(make_column("along", view_of(tangent.data(), 1, 4)));
  meshes[1].attributes.back().usage = Usage::tangent;
  meshes[2].positions = reshape_items(meshes[2].positions, Scalar::float32);
  meshes[2].comments.emplace_back("last");

  const Mesh all = append_meshes(meshes);
  EXPECT_THAT(numbers<double>(all.positions), ElementsAre(1, 2, 3, 1, 2, 3, 1, 2, 3));
  EXPECT_THAT(numbers<double>(all.attributes.at(0)), ElementsAre(1, 0, 0, 1, 0.5, 0.5, 0.5, 0.25, 1, 1, 1, 1));
  EXPECT_THAT(numbers<float>(all.attributes.at(1)), ElementsAre(1, 0, 0, 1, 0, 1, 0, -1, 1, 0, 0, 1));
  EXPECT_EQ(all.attributes.at(1).usage, Usage::tangent);
  EXPECT_THAT(all.comments, ElementsAre("all", "last"));
  Mesh in_turn;
  for (const Mesh& mesh : meshes) append_mesh(in_turn, mesh);
  EXPECT_EQ(write(in_turn, "ply"), write(all, "ply"));
}

TEST_F(Joining, TilesShareOneLibrary) {
  write_mesh(io::Joiner(io::obj_codec).join({tile("a"), tile("b"), tile("c")}), folder / "all.obj");
  EXPECT_THAT(folder.get("all.obj"), testing::StartsWith("mtllib all.mtl\nusemtl skin\n"));
  EXPECT_EQ(folder.get("all.mtl"),
            "newmtl skin\nmap_Kd a/skin.png\n\nnewmtl skin-2\nmap_Kd b/skin.png\n\n"
            "newmtl skin-3\nmap_Kd c/skin.png\n\n");
  write_mesh(io::Joiner(io::obj_codec).join({tile("a"), tile("a")}), folder / "a/twice.obj");
  EXPECT_THAT(folder.get("a/twice.obj"), testing::StartsWith("mtllib tile.mtl\nusemtl skin\n"));
}

TEST_F(Joining, SeveralTexturesGoToPlyAndBack) {
  const Mesh bare = read("a.obj", mapped_triangle);
  write_mesh(io::Joiner(io::ply_codec).join({tile("a"), tile("b"), bare, tile("a")}), folder / "all.ply",
             {.encoding = Encoding::ascii});
  EXPECT_THAT(folder.get("all.ply"),
              AllOf(HasSubstr("comment TextureFile a/skin.png\ncomment TextureFile b/skin.png\n"),
                    HasSubstr("property int texnumber\nproperty list uchar float texcoord\n"),
                    HasSubstr("\n3 3 4 5 1 6 0 0 1 0 0 1 "), HasSubstr("\n3 6 7 8 -1 6 ")));
  write_mesh(read_mesh(folder / "all.ply"), folder / "back.obj");
  EXPECT_THAT(folder.get("back.obj"), EndsWith("f 1/1 2/2 3/3\nusemtl texture1\nf 4/1 5/2 6/3\nusemtl\nf 7/1 8/2 9/3\n"
                                               "usemtl texture0\nf 10/1 11/2 12/3\n"));
  EXPECT_THAT(folder.get("back.mtl"), HasSubstr("map_Kd a/skin.png\n\nnewmtl texture1\n"));
}

TEST_F(Joining, EachStlIsANamedSolid) {
  const std::string binary = write(read("a.obj", mapped_triangle), "stl");
  std::vector<Mesh> meshes(2, read("a.stl", binary));
  const std::vector<std::string> files{"case/inlet.stl", "case/wall.stl.gz"};
  io::Joiner joiner(io::stl_codec);
  joiner.name_solids(meshes, files, Encoding::keep);
  EXPECT_THAT(meshes[0].parts, IsEmpty());
  joiner.name_solids(meshes, files, Encoding::ascii);
  EXPECT_THAT(write(joiner.join(meshes), "stl", {.encoding = Encoding::ascii}),
              HasSubstr("endsolid inlet\nsolid wall\n"));
}

TEST_F(Mtl, NamesMayBeQuotedAndKeywordsInAnyCase) {
  folder.put("old mill.png", "image");
  EXPECT_EQ(rewritten("NEWMTL \"m\"\nKD 0.5\nTR 0.25\nPM 1\npr 0\nMAP_KD \"old mill.PNG\" # wall\n", "\"a.mtl\""),
            "newmtl m\nKd 0.5 0.5 0.5\nd 0.75\nKe 0 0 0\nPm 1\nPr 0\nmap_Kd old mill.png\n\n");
  EXPECT_THAT(warnings, IsEmpty());
}

TEST_F(Mtl, MapOptionsComeBeforeOrAfterTheName) {
  EXPECT_THAT(rewritten("newmtl m\nmap_Kd -s 2 3 -clamp on -o 0,5 my leaf.png\nnorm n.png -s 4 -bm 2\n"),
              HasSubstr("map_Kd -s 2 3 1 -o 0.5 0 0 -clamp on my leaf.png\nnorm -s 4 1 1 n.png\n"));
  EXPECT_EQ(warnings, "the strength of a map");
}

TEST_F(Mtl, CutOutsAndMapsWithoutAColourStayVisible) {
  EXPECT_THAT(rewritten("newmtl m\nKd 0 0 0\nmap_d a.png\nmap_Kd a.png\nmap_Ke b.png\n"),
              AllOf(HasSubstr("Kd 1 1 1\nd 1\nKe 1 1 1\n"), HasSubstr("map_Kd a.png\nmap_d a.png\nmap_Ke b.png\n")));
  EXPECT_THAT(warnings, IsEmpty());
  EXPECT_THAT(rewritten("newmtl m\nmap_Kd a.png\nmap_d b.png\n"), Not(HasSubstr("map_d")));
  EXPECT_THAT(warnings, HasSubstr("opacity maps"));
}

TEST_F(Mtl, APathFromAnotherMachineLeadsBesideTheFile) {
  folder.put("a.png", "image");
  folder.put("maps/b.png", "image");
  EXPECT_THAT(rewritten("newmtl m\nmap_Kd C:\\My Work\\a.png\nnorm /absent/work/maps/b.png\n", "D:\\My Work\\a.mtl"),
              HasSubstr("map_Kd a.png\nnorm maps/b.png\n"));
}

TEST_F(Mtl, TheAlphaModeDecidesWhatIsSeeThrough) {
  const auto written = [&](AlphaMode mode) {
    Mesh mesh = read("a.obj", mapped_triangle);
    auto origin = std::make_shared<Origin>();
    origin->materials.push_back({.name = "m", .colour = {1, 1, 1, 0.25}, .alpha_mode = mode});
    mesh.origin = origin;
    const Folder empty;
    write_mesh(mesh, empty / "a.obj");
    return empty.get("a.mtl");
  };
  EXPECT_THAT(written(AlphaMode::opaque), HasSubstr("\nd 1\n"));
  EXPECT_THAT(written(AlphaMode::mask), HasSubstr("\nd 0\n"));
  EXPECT_THAT(written(AlphaMode::blend), HasSubstr("\nd 0.25\n"));
}

}  // namespace
}  // namespace meshweld::test
