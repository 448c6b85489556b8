#include "mesh/columns.hpp"
#include "support/meshes.hpp"

namespace meshweld::test {
namespace {

using Stl = MeshTest;

const std::string text_facet =
    "facet normal 0 0 1\n outer loop\n  vertex 0 0 0\n  vertex 1.5 0 0\n  vertex 0 1 0\n endloop\nendfacet\n";

std::string binary_stl(std::string header, u16 word, float normal = 1, u32 count = 1) {
  header.resize(80, '\0');
  return header + raw(count, 0.0F, 0.0F, normal, 0.0F, 0.0F, 0.0F, 1.5F, 0.0F, 0.0F, 0.0F, 1.0F, 0.0F, word);
}

TEST_F(Stl, SolidsHeadersAndWordsComeBack) {
  const std::string text = "solid one part\n" + text_facet + "endsolid one part\nsolid empty\nendsolid empty\nsolid\n" +
                           text_facet + "endsolid\n";
  EXPECT_EQ(welded("a.stl", text), text);
  const std::string binary = binary_stl("solid but binary", 0x1234, -1);
  EXPECT_EQ(welded("a.stl", binary), binary);
  EXPECT_THAT(warnings, IsEmpty());
  write(read("a.stl", text), "stl", {.encoding = Encoding::binary});
  EXPECT_THAT(warnings, HasSubstr("cannot hold: several solids"));
}

TEST_F(Stl, OddButWholeFilesAreRead) {
  EXPECT_EQ(
      read("a.stl",
           "SOLID x FACET NORMAL 0 0 1 OUTER LOOP VERTEX 0 0 0 VERTEX 1 0 0 VERTEX 0 1 0 ENDLOOP ENDFACET ENDSOLID x")
          .faces.size(),
      1);
  EXPECT_EQ(read("a.stl", "solid x\n" + text_facet).faces.size(), 1);
  EXPECT_EQ(read("a.stl", binary_stl("solid x\n", 0) + "tail").faces.size(), 1);
  EXPECT_EQ(read("a.stl", binary_stl(std::string(80, ' '), 0, 1, 0)).faces.size(), 1);
  EXPECT_THAT(warnings, testing::AllOf(HasSubstr("'endsolid' is missing"), HasSubstr("ignored 4 bytes"),
                                       HasSubstr("gives no count")));
}

TEST_F(Stl, ANameCannotPassForAFacet) {
  const Mesh mesh = read("a.obj", "o my Facet Normal part\nv 0 0 0\nf 1 1 1\n");
  EXPECT_EQ(read("a.stl", write(mesh, "stl", {.encoding = Encoding::ascii})).parts.at(0).object,
            "my Facet_Normal part");
}

TEST_F(Stl, CutFilesAreRefused) {
  const std::string text = "solid x\n" + text_facet + text_facet;
  for (std::size_t size = 8 + text_facet.size() + 1; size + 1 < text.size(); ++size) {
    EXPECT_THAT(refusal("a.stl", text.substr(0, size)), testing::ContainsRegex("a.stl:[0-9]+: truncated")) << size;
  }
  EXPECT_EQ(refusal("a.stl", binary_stl("solid x", 0, 1, 2)),
            "a.stl: byte 134: truncated: the header promises 2 triangles, but there are 1");
  EXPECT_THAT(refusal("a.stl", "solid x\nfacet normal 0 0 1\nouter loop\nvertex 0 0 0\nendloop\nendfacet\n"),
              HasSubstr("a.stl:5: expected 'vertex', but found 'endloop'"));
}

TEST_F(Stl, BothColourConventionsReachPlyAndComeBack) {
  const auto as_ply = [&](const std::string& stl) {
    return write(read("a.stl", stl), "ply", {.encoding = Encoding::ascii});
  };
  EXPECT_THAT(as_ply(binary_stl("", 0xFC00)), testing::EndsWith("3 0 1 2 255 0 0\n"));
  EXPECT_THAT(as_ply(binary_stl("COLOR=abcd", 0x001F)), testing::EndsWith("3 0 1 2 255 0 0\n"));
  EXPECT_THAT(as_ply(binary_stl("COLOR=abcd", 0x8000)), testing::EndsWith("3 0 1 2 97 98 99\n"));
  EXPECT_THAT(as_ply(binary_stl("", 7)), HasSubstr("property ushort stl_attribute"));
  EXPECT_THAT(write(read("a.ply", as_ply(binary_stl("", 0x8123))), "stl"), testing::EndsWith(raw(u16{0x8123})));
}

TEST_F(Stl, FacetNormalsReachPlyOnlyIfTheWindingDoesNotGiveThem) {
  EXPECT_THAT(write(read("a.stl", binary_stl("", 0)), "ply"), Not(HasSubstr("nx")));
  EXPECT_THAT(write(read("a.stl", binary_stl("", 0, -1)), "ply"), HasSubstr("vertex_indices\nproperty float nx"));
}

TEST_F(Stl, ConcavePolygonsAreCutInsideTheirOutline) {
  const std::vector<std::array<int, 2>> comb{{0, 0}, {5, 0}, {5, 3}, {4, 3}, {4, 1}, {3, 1},
                                             {3, 3}, {2, 3}, {2, 1}, {1, 1}, {1, 3}, {0, 3}};
  const std::vector<std::array<int, 2>> keyhole{{0, 0}, {4, 0}, {4, 4}, {0, 4}, {0, 0},
                                                {1, 1}, {1, 3}, {3, 3}, {3, 1}, {1, 1}};
  for (const auto& [outline, area] : {std::pair{comb, 11.0}, std::pair{keyhole, 12.0}}) {
    for (std::size_t start = 0; start < 2 * outline.size(); ++start) {
      const int side = start < outline.size() ? 1 : -1;
      std::string vertices;
      std::string face = "f";
      for (std::size_t k = 0; k < outline.size(); ++k) {
        vertices += "v 7 " + std::to_string(side * outline[k][0]) + " " + std::to_string(outline[k][1]) + "\n";
        face += " " + std::to_string(1 + (start + k) % outline.size());
      }
      const Mesh mesh = read("a.stl", write(read("a.obj", vertices + face), "stl"));
      const Positions p(mesh.positions.view());
      double sum = 0;
      for (u64 c = 0; c < mesh.vertex_count(); c += 3) {
        const double twice =
            (p[c + 1].y - p[c].y) * (p[c + 2].z - p[c].z) - (p[c + 1].z - p[c].z) * (p[c + 2].y - p[c].y);
        EXPECT_GE(twice * side, 0);
        sum += std::abs(twice) / 2;
      }
      EXPECT_EQ(sum, area) << start;
    }
  }
}

TEST_F(Stl, MeshLabSetsTheTopBitOfAColourAndZerosAreNone) {
  const std::string meshlab = "COLOR=\x7F\x7F\x7F MATERIAL=\x7F\x7F\x7F \x7F\x7F\x7F \x7F\x7F\x7F";
  const auto as_ply = [&](const std::string& header, u16 word) {
    return write(read("a.stl", binary_stl(header, word)), "ply", {.encoding = Encoding::ascii});
  };
  EXPECT_THAT(as_ply(meshlab, 0x801F), testing::EndsWith("3 0 1 2 255 0 0\n"));
  EXPECT_THAT(as_ply(meshlab, 0), testing::EndsWith("3 0 1 2\n"));
  EXPECT_THAT(as_ply("COLOR=abcd", 0), testing::EndsWith("3 0 1 2\n"));
}

TEST_F(Stl, SolidsOnOneLineAreAllRead) {
  std::string text = "solid a\n" + text_facet + "endsolid a\nsolid b\n" + text_facet + "endsolid b";
  std::ranges::replace(text, '\n', ' ');
  const Mesh mesh = read("a.stl", text);
  EXPECT_EQ(mesh.faces.size(), 2);
  EXPECT_EQ(mesh.parts.at(1).object, "b");
  EXPECT_THAT(warnings, IsEmpty());
}

}  // namespace
}  // namespace meshweld::test
