#include "formats/ply/half.hpp"
#include "support/files.hpp"
#include "support/meshes.hpp"

namespace meshweld::test {
namespace {

using Ply = MeshTest;
using testing::EndsWith;

std::string text_ply(const std::string& header, const std::string& body) {
  return "ply\nformat ascii 1.0\n" + header + "end_header\n" + body;
}
const std::string triangle_header =
    std::string("element vertex 3\n") + ply_xyz + "element face 1\nproperty list uchar int vertex_indices\n";
const std::string three = "0 0 0\n1 0 0\n0 1 0\n";

const std::string everything = text_ply(
    "obj_info scanner 7\ncomment  two spaces\nelement camera 1\nproperty float64 view\nproperty uint64 serial\n"
    "element Face 2\nproperty short region\nproperty list uint8 uint16 vertex_index\nproperty list uchar float "
    "texcoord\n"
    "element vertex 4\nproperty uchar blue\nproperty short X\nproperty float t\nproperty short Y\nproperty uchar "
    "red\nproperty list char double k\n"
    "element edge 1\nproperty uint vertex2\nproperty float crease\nproperty uint vertex1\nelement empty 0\n"
    "element grid 2\nproperty list uchar short vertex_indices\n",
    "0.1 18446744073709551615\n-3 4 0 1 3 2 8 0 0 1 0 1 1 0 1\n4 3 0 1 2 0\n"
    "1 0 0.5 0 2 0\n3 -7 1 0 4 2 0.1 0.2\n5 0 2 9 6 1 1e+300\n7 1 3 1 8 0\n3 0.25 0\n1 3\n0\n");

TEST_F(Ply, EverythingComesBackInEveryEncoding) {
  EXPECT_EQ(welded("a.ply", everything), everything);
  const std::string binary = write(read("a.ply", everything), "ply", {.encoding = Encoding::binary});
  EXPECT_THAT(binary, HasSubstr("binary_little_endian"));
  EXPECT_EQ(welded("a.ply", binary), binary);
  EXPECT_EQ(write(read("a.ply", binary), "ply", {.encoding = Encoding::ascii}), everything);
  EXPECT_THAT(warnings, IsEmpty());
}

TEST_F(Ply, BigEndianStaysBigEndian) {
  const std::string header =
      "ply\nformat binary_big_endian 1.0\nelement vertex 2\nproperty float x\nproperty double y\nelement face "
      "1\nproperty list ushort int vertex_indices\nend_header\n";
  const std::string file = header + raw(0x803FU, u64{0x40}, 0U, u64{0}, u16{0x300}, 0U, 0x1000000U, 0U);
  const Mesh mesh = read("a.ply", file);
  EXPECT_THAT(numbers<double>(mesh.positions), ElementsAre(1, 2, 0, 0));
  EXPECT_THAT(mesh.faces.indices, ElementsAre(0, 1, 0));
  EXPECT_EQ(write(mesh, "ply"), file);
}

TEST_F(Ply, EdgesAndOtherElementsFollowTheWeld) {
  const std::string header = std::string(ply_xyz) +
                             "element edge 1\nproperty int vertex1\nproperty int vertex2\nelement grid 1\nproperty "
                             "list uchar char vertex_indices\n";
  EXPECT_EQ(welded("a.ply", text_ply("element vertex 3\n" + header, "0 0 0\n0 0 0\n1 0 0\n1 2\n3 2 -1 1\n")),
            text_ply("element vertex 2\n" + header, "0 0 0\n1 0 0\n0 1\n3 1 -1 0\n"));
}

TEST_F(Ply, StripsBecomeTriangles) {
  const std::string header =
      std::string("element vertex 4\n") + ply_xyz + "element tristrips 1\nproperty list int int vertex_indices\n";
  EXPECT_THAT(read("a.ply", text_ply(header, three + "1 1 0\n8 0 1 2 3 -1 3 2 0\n")).faces.indices,
              ElementsAre(0, 1, 2, 2, 1, 3, 3, 2, 0));
}

TEST_F(Ply, TextBecomesFloatOnlyWhenNoDigitIsLost) {
  const auto type_for = [&](const std::string& xs, Precision precision = Precision::keep) {
    std::string obj;
    for (const auto x : split_words(xs)) obj += "v " + std::string(x) + " 0 0\n";
    return read("a.ply", write(read("a.obj", obj), "ply", {.precision = precision})).positions.type;
  };
  EXPECT_EQ(type_for("0.1 3.141593 1e-30 0.300000012 3.4028235e38 nan"), Scalar::float32);
  EXPECT_EQ(type_for("612345.671"), Scalar::float64);
  EXPECT_EQ(type_for("1e39"), Scalar::float64);
  EXPECT_EQ(type_for("1e-50"), Scalar::float64);
  EXPECT_EQ(type_for("0.1 0.100000001"), Scalar::float64);
  EXPECT_EQ(type_for("0.5", Precision::float64), Scalar::float64);
  EXPECT_THAT(warnings, IsEmpty());
  EXPECT_EQ(type_for("612345.671 612345.675", Precision::float32), Scalar::float32);
  EXPECT_THAT(warnings, HasSubstr("rounding to float moved 1 of the vertices onto others"));
  EXPECT_THAT([&] { type_for("1e39", Precision::float32); },
              fails_with(ErrorCode::unsupported, "too large for a float"));

  const Mesh survey = read("a.ply", text_ply(std::string("element vertex 1\n") + ply_xyz, "612345.671 0 0\n"));
  EXPECT_THAT(write(survey, "ply"), EndsWith("float z\nend_header\n612345.671 0 0\n"));
  EXPECT_THAT(write(survey, "ply", {.encoding = Encoding::binary}),
              EndsWith("double z\nend_header\n" + raw(612345.671, 0.0, 0.0)));
}

TEST_F(Ply, ListsThatAreAllEmptyComeBack) {
  const std::string file =
      "ply\nformat binary_little_endian 1.0\nelement vertex 0\nelement a 2\nproperty list uchar int k\nproperty list "
      "uchar char j\nend_header\n" +
      raw(u16{0}, u8{0}, u8{1}, 'x');
  EXPECT_THAT(welded("a.ply", file), EndsWith("end_header\n" + raw(u16{0}, u8{0}, u8{1}, 'x')));
}

TEST_F(Ply, RowsMayFlowOverLines) {
  EXPECT_EQ(welded("a.ply", text_ply(triangle_header, "0 0 0 1 0\n0 0 1 0 3\n0\n1\n2")),
            text_ply(triangle_header, three + "3 0 1 2\n"));
}

TEST_F(Ply, TextFaultsNameTheirLine) {
  EXPECT_EQ(refusal("a.ply", text_ply(triangle_header, three + "3 0 1 3\n")),
            "a.ply:13: face 0 uses vertex index 3, but there are 3 vertices");
  EXPECT_THAT(refusal("a.ply", text_ply(triangle_header, three + "3 0 1\n")),
              HasSubstr("a.ply:13: this row of 'face' ends before"));
  EXPECT_THAT(refusal("a.ply", text_ply(triangle_header, "0 0 0 0\n" + three)),
              HasSubstr("a.ply:10: this row of 'vertex' has more"));
  EXPECT_THAT(refusal("a.ply", text_ply(triangle_header, "0.00 0 0\n1 0 0\n0 1 0\n")),
              HasSubstr("truncated: the file ends after 0 of the 1 rows"));
  EXPECT_THAT(refusal("a.ply", text_ply("element a 1\nproperty uchar b\n", "256\n")),
              HasSubstr(":6: 256 does not fit the type of 'b'"));
  EXPECT_EQ(refusal("a.ply", text_ply("element vertex -1\n", "")), "a.ply:3: '-1' is not a count");
  EXPECT_EQ(refusal("a.ply", text_ply("element a 1\nproperty real x\n", "")), "a.ply:4: 'real' is not a PLY type");
  EXPECT_THAT(refusal("a.ply", text_ply("element vertex 1\nproperty int q\n", "1\n")),
              HasSubstr("no properties x and y"));
  EXPECT_THAT(refusal("a.ply", text_ply("element a 18446744073709551615\nproperty int q\n", "1\n")),
              HasSubstr("truncated"));
}

TEST_F(Ply, BinaryFaultsNameTheirByte) {
  const std::string file =
      write(read("a.ply", text_ply(triangle_header, three + "3 0 1 2\n")), "ply", {.encoding = Encoding::binary});
  EXPECT_EQ(
      refusal("a.ply", file.substr(0, file.size() - 4) + raw(-1)),
      "a.ply: byte " + std::to_string(file.size() - 13) + ": face 0 uses vertex index -1, but there are 3 vertices");
  const std::string rich = write(read("a.ply", everything), "ply", {.encoding = Encoding::binary});
  for (std::size_t size = rich.find("end_header") + 11; size < rich.size(); ++size) {
    EXPECT_THAT(refusal("a.ply", rich.substr(0, size)), testing::ContainsRegex("byte [0-9]+: truncated")) << size;
  }
}

TEST_F(Ply, UsersTextCannotBreakTheHeader) {
  Mesh mesh = read("a.obj", "v 0 0 0\n");
  mesh.comments = {"a\nend_header\nb"};
  const float value = 2;
  mesh.attributes.push_back(make_column("two words\n", view_of(&value, 1, 1)));
  const Mesh back = read("a.ply", write(mesh, "ply"));
  EXPECT_THAT(back.comments, ElementsAre("a end header b"));
  EXPECT_EQ(back.attributes.at(0).name, "two_words_");
}

TEST_F(Ply, ATextureIsFoundFromAnotherFolderAndFromObj) {
  const Folder folder;
  folder.put("in/skin.png", "image");
  const auto input =
      folder.put("in/a.ply", text_ply("comment TextureFile skin.png\n" + triangle_header, three + "3 0 1 2\n"));
  write_mesh(read_mesh(input), folder / "b.ply");
  EXPECT_THAT(folder.get("b.ply"), HasSubstr("comment TextureFile in/skin.png\n"));
  write_mesh(read_mesh(input), folder / "b.obj");
  EXPECT_THAT(folder.get("b.obj"), HasSubstr("mtllib b.mtl\nusemtl texture\n"));
  EXPECT_THAT(folder.get("b.mtl"), HasSubstr("map_Kd in/skin.png\n"));
}

TEST_F(Ply, EveryHalfKeepsItsBits) {
  for (int bits = 0; bits < 0x10000; ++bits) {
    const float value = io::from_half(static_cast<u16>(bits));
    if (std::isnan(value)) continue;
    ASSERT_EQ(io::to_half(value), bits);
  }
}

TEST_F(Ply, HalvesAreReadAsFloatsAndComeBack) {
  const std::string properties =
      "element vertex 1\nproperty half x\nproperty half y\nproperty float16 red\nproperty list uchar half k\n";
  const std::string file = "ply\nformat binary_little_endian 1.0\n" + properties + "end_header\n" +
                           raw(u16{0x3C00}, u16{0xFBFF}, u16{0x3800}, u8{1}, u16{1});
  const Mesh mesh = read("a.ply", file);
  EXPECT_THAT(numbers<float>(mesh.positions), ElementsAre(1, -65504));
  EXPECT_THAT(numbers<float>(mesh.attributes.at(1)), ElementsAre(0x1p-24F));
  EXPECT_EQ(welded("a.ply", file), file);
  const std::string text = text_ply(properties, "1 0.1 0.1 0\n");
  EXPECT_EQ(welded("a.ply", text), text);
  EXPECT_THAT(write(read("a.ply", text), "ply", {.encoding = Encoding::binary}), HasSubstr("property float32 red"));
}

TEST_F(Ply, ListsUnderOtherNamesNeverKeepOldNumbersUnnoticed) {
  const auto file = [](const std::string& elements, const std::string& rows) {
    return text_ply(std::string("element vertex 4\n") + ply_xyz + elements, "0 0 0\n" + three + rows);
  };
  const std::string faces = "element face 1\nproperty list uchar int vertex_ids\n";
  EXPECT_THAT(welded("a.ply", file(faces, "3 1 2 3\n")), EndsWith(faces + "end_header\n" + three + "3 0 1 2\n"));
  EXPECT_THAT(warnings, IsEmpty());
  EXPECT_THAT(refusal("a.ply", file(faces + "property list uchar int b\n", "3 1 2 3 0\n")),
              HasSubstr("cannot tell which property of 'face' holds its vertices"));
  welded("a.ply", file("element cell 1\nproperty list uchar int nodes\n", "3 1 2 3\n"));
  EXPECT_THAT(warnings, HasSubstr("the 'nodes' properties are copied as they were"));
}

TEST_F(Ply, FloatPrecisionWritesWhatMeshLabShows) {
  const Mesh mesh = read("a.ply", text_ply(std::string("element vertex 1\n") + ply_xyz +
                                               "property float red\nproperty float green\nproperty float blue\n"
                                               "property double s\nproperty double t\n",
                                           "0 0 0 1 0.2 0 0.5 0.25\n"));
  EXPECT_THAT(write(mesh, "ply", {.precision = Precision::float32}),
              EndsWith("uchar blue\nproperty float s\nproperty float t\nend_header\n0 0 0 255 51 0 0.5 0.25\n"));
  EXPECT_THAT(warnings, IsEmpty());
  write(mesh, "ply");
  EXPECT_THAT(warnings,
              HasSubstr("MeshLab does not show colours that are not bytes or UVs that are doubles; `precision`"));
}

}  // namespace
}  // namespace meshweld::test
