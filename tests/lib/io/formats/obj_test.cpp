#include "support/files.hpp"
#include "support/meshes.hpp"

namespace meshweld::test {
namespace {

using Obj = MeshTest;
const std::string three_vertices = "v 0 0 0\nv 1 0 0\nv 0 1 0\n";

TEST_F(Obj, AWeldedFileComesBackAsItWas) {
  const std::string file =
      "# made by hand\n#\nmtllib absent one.mtl\no crate\nv 0 0 0 1 0.5 0\nv 612345.671 0 0 0.25\nv 0 1 0\nv 1 1 0\n"
      "g lid top\nusemtl Material #25\ns 1\nvt 0 0 0.5\nvt 1 1 0\nvn 0 0 1\nf 1/1/1 2/2/1 4//1 3/2\n# a note\nbevel "
      "on\ns off\n"
      "f 1 2 3\nl 1 2 3\np 4 1\no lid\nv 5 5 5\np 5\n";
  EXPECT_EQ(welded("a.obj", file), file);
  EXPECT_EQ(read("a.obj", file).parts[1].material, "Material #25");
  EXPECT_THAT(warnings, IsEmpty());
}

TEST_F(Obj, NegativeAndForwardIndicesBecomePlain) {
  EXPECT_EQ(welded("a.obj", "g a\nf 1 2 3\ng b\n" + three_vertices +
                                "vn 0 0 1\nf -1//-1 -2//-1 -3//-1\nvn 0 0 1\nl 1//2 2//1\n"),
            "g a\n" + three_vertices + "vn 0 0 1\nf 1 2 3\ng b\nf 3//1 2//1 1//1\nl 1//1 2//1\n");
}

TEST_F(Obj, APointCloudKeepsItsNormalsInStep) {
  EXPECT_EQ(welded("a.obj", "vn 1 0 0\nv 0 0 0\nvn 1 0 0\nv 0 0 0\nvn 1 0 0\nv 2 0 0\n"),
            "v 0 0 0\nv 2 0 0\nvn 1 0 0\nvn 1 0 0\n");
}

TEST_F(Obj, ABackslashInACommentOrNameSwallowsNoVertex) {
  EXPECT_EQ(read("a.obj", "# C:\\models\\\n" + three_vertices).vertex_count(), 3);
  EXPECT_EQ(read("a.obj", "# one \\\n two\n" + three_vertices).comments.size(), 1);
  Mesh mesh = read("a.obj", three_vertices);
  mesh.parts[0].object = "a\nv 9 9 9\\";
  const Mesh back = read("a.obj", write(mesh, "obj"));
  EXPECT_EQ(back.vertex_count(), 3);
  EXPECT_EQ(back.parts[0].object, "a v 9 9 9\\");
}

TEST_F(Obj, StatementsWithVertexNumbersWarnOnlyWhenThoseChange) {
  EXPECT_THAT(welded("a.obj", three_vertices + "curv 0 1 1 2 3\n"), HasSubstr("curv 0 1 1 2 3"));
  EXPECT_THAT(warnings, IsEmpty());
  welded("a.obj", three_vertices + three_vertices + "tag 1 5\n#MRGB ffffffff\n");
  EXPECT_THAT(warnings, HasSubstr("the 'tag', '#MRGB' lines"));
}

TEST_F(Obj, AMeshLeftWithoutVerticesCanBeReadAgain) {
  const std::string emptied = welded("a.obj", three_vertices + "vp 1\n", {.drop_unused = true});
  EXPECT_EQ(emptied, "# no vertices\nvp 1\n");
  EXPECT_EQ(welded("a.obj", emptied), emptied);
}

TEST_F(Obj, AnUnknownStatementCannotPassForAnotherFormat) {
  Mesh mesh = read("a.obj", three_vertices);
  mesh.parts[0].statements = {"solid on"};
  EXPECT_EQ(read("a.obj", write(mesh, "obj")).vertex_count(), 3);
}

TEST_F(Obj, FaultsNameTheirLine) {
  for (const auto& [line, message] : std::vector<std::pair<std::string, std::string>>{
           {"f 1 2 90", "face uses vertex 90, but there are 3"},
           {"f 1 2 4294967299", "face uses vertex 4294967299, but there are 3"},
           {"l 0 1", "line uses vertex 0, but OBJ counts from 1"},
           {"p -4", "point uses vertex -4, but only 3 come before it"},
           {"f 1/2 2/1 3/1\nvt 0 0", "face uses texture coordinate 2, but there are 1"},
           {"f 1 2 x", "'x' is not an index"},
           {"f 1 2 3.5", "an index is followed by '.5'"},
           {"f", "a face has no vertices; the file may be truncated"},
           {"v 1", "a vertex needs x, y and z; the file may be truncated"},
           {"v1 2 3", "a space is missing in 'v1'"},
           {"vn 0 1", "vn needs three numbers"},
           {"1 2 3", "'1' is not an OBJ statement"}}) {
    EXPECT_EQ(refusal("a.obj", three_vertices + line), "a.obj:4: " + message);
  }
}

TEST_F(Obj, MaterialsAreFoundFromAnotherFolder) {
  const Folder folder;
  folder.put("in/wood grain.png", "image");
  folder.put("in/plain.mtl", "newmtl a\nKd 1 0 0\n");
  folder.put("in/mapped.mtl", "newmtl b\r\nmap_Kd -s 1 1 1 wood grain.png\r\nbump gone.png\r\n");
  folder.put("out/mapped.mtl", "someone else's");
  const auto input = folder.put("in/a.obj", "mtllib plain.mtl mapped.mtl absent.mtl\n" + three_vertices);
  for (int run = 0; run < 2; ++run) write_mesh(read_mesh(input), folder / "out/b.obj", {.copy_references = false});
  EXPECT_EQ(folder.get("out/b.obj"), "mtllib ../in/plain.mtl mapped-2.mtl absent.mtl\n" + three_vertices);
  EXPECT_EQ(folder.get("out/mapped-2.mtl"), "newmtl b\r\nmap_Kd -s 1 1 1 ../in/wood grain.png\r\nbump gone.png\r\n");
  EXPECT_EQ(folder.get("out/mapped.mtl"), "someone else's");
  write_mesh(read_mesh(input), folder / "in/b.obj");
  EXPECT_EQ(folder.get("in/b.obj"), folder.get("in/a.obj"));
}

TEST_F(Obj, PolypaintFollowsTheWeldWithItsMask) {
  const std::string vertices = "v 0 0 0\nv 0 0 0\nv 1 0 0\nv 1 0 0\n";
  const std::string file = vertices + "# paint\n#MRGB ffff0000FFFF0000\n#MRGB 8000ff00ff0000ff\n# end\np 1 2 3 4\n";
  EXPECT_EQ(welded("a.obj", file),
            "v 0 0 0\nv 1 0 0\nv 1 0 0\n# paint\n#MRGB ffff00008000ff00ff0000ff\n# end\np 1 1 2 3\n");
  EXPECT_THAT(warnings, IsEmpty());
  EXPECT_THAT(write(read("a.obj", file), "ply", {.encoding = Encoding::ascii}), HasSubstr("\n1 0 0 127 0 255 0\n"));
  const std::string both = "v 0 0 0 0.5 0.5 0.5\n#MRGB ff010203\n";
  EXPECT_EQ(welded("a.obj", both), both);
}

TEST_F(Obj, ACommentAfterGeometryGoesBeforeIt) {
  EXPECT_EQ(welded("a.obj", three_vertices + "f 1 2 3 # lid\n"), three_vertices + "# lid\nf 1 2 3\n");
  EXPECT_EQ(warnings, "");
}

}  // namespace
}  // namespace meshweld::test
