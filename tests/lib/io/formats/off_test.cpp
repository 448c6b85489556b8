#include <cmath>
#include <random>

#include "mesh/columns.hpp"
#include "support/meshes.hpp"

namespace meshweld::test {
namespace {

using testing::AllOf;
using testing::StartsWith;

class Off : public MeshTest {
 protected:
  std::string again(const std::string& off) { return write(read("a.off", off), "off"); }

  const std::string corners = "0 0 0\n1 0 0\n0 1 0\n";
  const std::string triangle = "OFF\n3 1 0\n" + corners + "3 0 1 2\n";
};

TEST_F(Off, EverySpellingOfTheHeaderGivesTheSameMesh) {
  for (const std::string header : {"OFF3 1 0\n", "OFF 3 1 3\n", "3 1 0\n", "off\r\n\r\n3 1\r\n", "OFF\r3\r1\r0\r",
                                   "nOFF\n3\n3 1 0\n", "3\n3 1 3\n", "\xEF\xBB\xBFOFF\n3 1 0\n"}) {
    EXPECT_EQ(again(header + corners + "3 0\n1 2"), triangle) << header;
  }
  EXPECT_EQ(write(read("a.obj", triangle), "off"), triangle);
  EXPECT_EQ(warnings, "a.obj: the content is .off, whatever the name says, and is read as that\n");
}

TEST_F(Off, CommentsMayStandAnywhereAndAreKept) {
  EXPECT_EQ(again("# C:\\a\\\nOFF#b\n3 1 0 # c\n0 0 0#d\n#\n1 0 0\n0 1 0\n# e\n3 0 1 2#f"),
            triangle + "# C:\\a\\\n# b\n# c\n# d\n# e\n# f\n");
  EXPECT_THAT(warnings, IsEmpty());
}

TEST_F(Off, DoublesAndLargeFacesSurviveAWeld) {
  std::string vertices;
  for (int v = 0; v < 10; ++v) vertices += message("500000.{}1 4649776.1 10\n", v);
  EXPECT_EQ(welded("a.off", "OFF\n11 1 0\n" + vertices + "500000.01 4649776.1 10\n10 10 1 2 3 4 5 6 7 8 9\n"),
            "OFF\n10 1 0\n" + vertices + "10 0 1 2 3 4 5 6 7 8 9\n");
}

TEST_F(Off, AVertexHoldsWhatTheKeywordSays) {
  const std::string all = "STCNOFF\n1 0 0\n1 2 3 0 0 1 10 20 30 40 0.5 0.25\n";
  const Mesh mesh = read("a.off", all);
  EXPECT_THAT(numbers<double>(*find_column(mesh.attributes, Usage::normal)), ElementsAre(0, 0, 1));
  EXPECT_THAT(numbers<u8>(*find_column(mesh.attributes, Usage::color)), ElementsAre(10, 20, 30, 40));
  EXPECT_THAT(numbers<double>(*find_column(mesh.attributes, Usage::uv)), ElementsAre(0.5, 0.25));
  EXPECT_EQ(again(all), all);
  EXPECT_EQ(again("nOFF\n2\n1 0 0\n1 2\n"), "nOFF\n2\n1 0 0\n1 2\n");
  for (const std::string rest : {"0 0 1 10 20 30 255", "10 20 30 255 0 0 1"})
    EXPECT_EQ(again("NCOFF\n1 0 0\n1 2 3 " + rest), "CNOFF\n1 0 0\n1 2 3 0 0 1 10 20 30 255\n");
  EXPECT_THAT(warnings, IsEmpty());
  EXPECT_EQ(again("4OFF\n1 0 0\n2 4 6 2\n"), "OFF\n1 0 0\n1 2 3\n");
  EXPECT_THAT(warnings, HasSubstr("homogeneous"));
}

TEST_F(Off, FaceColoursComeBackInEachForm) {
  const auto with_colours = [&](const char* first, const char* second) {
    return message("OFF\n3 2 0\n{}3 0 1 2{}\n3 2 1 0{}\n", corners, first, second);
  };
  for (const std::string& off : {with_colours(" 255 0 0", " 0 0 1"), with_colours(" 0.5 1.0 0.0", " 0.1 0.2 0.3 0.4"),
                                 with_colours("", " 9 8 7"), with_colours(" 4", ""), with_colours(" 4", " 9 8 7 6")}) {
    EXPECT_EQ(again(off), off);
  }
  EXPECT_EQ(again(with_colours(" 1 0 0", " 0 1 0")), with_colours(" 1.0 0.0 0.0", " 0.0 1.0 0.0"));
  EXPECT_EQ(again(with_colours(" 255 0 0", " 0.5 0 1")), with_colours(" 1.0 0.0 0.0", " 0.5 0.0 1.0"));
  EXPECT_THAT(write(read("a.off", with_colours("", " 9 8 7")), "ply", {.encoding = Encoding::ascii}),
              AllOf(HasSubstr("uchar red"), HasSubstr("3 0 1 2 255 255 255\n3 2 1 0 9 8 7\n")));
  EXPECT_THAT(warnings, IsEmpty());
}

TEST_F(Off, FacesOfOneAndTwoCornersArePointsAndLines) {
  const std::string off = "OFF\n3 3 0\n" + corners + "3 0 1 2\n2 0 1 255 0 0\n1 2 0 255 0\n";
  EXPECT_THAT(read("a.off", off).lines.indices, ElementsAre(0, 1));
  EXPECT_EQ(welded("a.off", off), off);
}

TEST_F(Off, ABadFileIsRefusedWithItsLineAndCause) {
  const std::string start = "OFF\n3 2 0\n" + corners + "3 0 1 2\n";
  EXPECT_THAT(refusal("a.off", start + "3 1 2 3\n"), StartsWith("a.off:7: a face uses vertex 3,"));
  EXPECT_THAT(refusal("a.off", start + "3 1 2 -1\n"), StartsWith("a.off:7: '-1' is not a vertex number"));
  EXPECT_THAT(refusal("a.off", start + "3 1 2 0.5\n"), StartsWith("a.off:7: '0.5' is not"));
  EXPECT_THAT(refusal("a.off", start), StartsWith("a.off:6: the file is truncated after 1 of its 2 faces"));
  EXPECT_THAT(refusal("a.off", start + "999999999999 1 2"), StartsWith("a.off:7: the file is truncated"));
  EXPECT_THAT(refusal("a.off", "OFF\n3 2 0\n" + corners + "3 0 1\n2 0 1\n"),
              StartsWith("a.off:6: this face has too few"));
  EXPECT_THAT(refusal("a.off", "OFF\n4 1 0\n" + corners + "3 0 1 2\n3 0 1 2\n"),
              StartsWith("a.off:6: vertex 3 of 4 has 4 numbers"));
  EXPECT_THAT(refusal("a.off", "OFF\n300000000 1 0\n" + corners), StartsWith("a.off:2: the file is truncated"));
  EXPECT_THAT(refusal("a.off", "OFF\n"), HasSubstr("truncated"));
  EXPECT_THAT(refusal("a.off", "nOFF\n5\n0 0 0\n"), HasSubstr("5 dimensions"));
  EXPECT_THAT(refusal("a.off", "OFF BINARY\n" + raw(0, 0, 0)), HasSubstr("binary OFF"));
}

TEST_F(Off, WhatIsIgnoredOrDroppedIsALoss) {
  EXPECT_EQ(again(triangle + "3 2 1 0\n"), triangle);
  EXPECT_EQ(again("OFF\n3 1 0\n0 0 0 5\n1 0 0 5\n0 1 0 5\n3 0 1 2 5 5\n"), triangle);
  EXPECT_EQ(write(read("a.obj", "o lid\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n"), "off"), triangle);
  EXPECT_THAT(warnings, AllOf(HasSubstr("after the 1 faces"), HasSubstr("numbers of vertices"), HasSubstr("no colour"),
                              HasSubstr("cannot hold: object names")));
}

Column random_off_column(const char* name, Scalar type, u32 components, u64 rows, std::mt19937& random) {
  Column column = new_column(name, Scalar::float64, components, rows);
  for (double& value : column.values<double>()) {
    const double fraction = std::uniform_real_distribution<double>()(random);
    const int exponent = column.name == "color" ? 0 : static_cast<int>(random() % 200) - 100;
    value = type == Scalar::uint8 ? std::floor(2 + 254 * fraction) : std::ldexp(fraction, exponent);
  }
  return reshape_items(column, type);
}

Mesh random_off_mesh(unsigned seed) {
  std::mt19937 random(seed);
  const auto maybe = [&] { return random() % 2 == 0; };
  const auto colour_type = [&] { return maybe() ? Scalar::uint8 : Scalar::float64; };
  const u64 vertices = 1 + random() % 40;
  Mesh mesh{.positions = random_off_column("position", Scalar::float64, 3, vertices, random)};
  if (maybe()) mesh.attributes.push_back(random_off_column("normal", Scalar::float64, 3, vertices, random));
  if (maybe()) mesh.attributes.push_back(random_off_column("color", colour_type(), 4, vertices, random));
  if (maybe()) mesh.attributes.push_back(random_off_column("uv", Scalar::float64, 2, vertices, random));
  mesh.faces.offsets = {0};
  for (u64 faces = 1 + random() % 30; faces != 0; --faces) {
    for (u64 corners = 3 + random() % 12; corners != 0; --corners)
      mesh.faces.indices.push_back(static_cast<u32>(random() % vertices));
    mesh.faces.offsets.push_back(mesh.faces.indices.size());
  }
  if (maybe()) mesh.faces.attributes.push_back(random_off_column("color", colour_type(), 3, mesh.faces.size(), random));
  return mesh;
}

TEST_F(Off, RandomMeshesComeBackBitForBit) {
  const auto same_columns = [](const std::vector<Column>& a, const std::vector<Column>& b) {
    return std::ranges::equal(a, b, [](const Column& x, const Column& y) {
      return x.name == y.name && x.type == y.type && x.components == y.components && x.data == y.data;
    });
  };
  for (unsigned seed = 0; seed < 200; ++seed) {
    SCOPED_TRACE(seed);
    const Mesh mesh = random_off_mesh(seed);
    const std::string off = write(mesh, "off");
    const Mesh back = read("a.off", off);
    ASSERT_TRUE(same_columns({mesh.positions}, {back.positions}));
    ASSERT_TRUE(same_columns(mesh.attributes, back.attributes));
    ASSERT_TRUE(same_columns(mesh.faces.attributes, back.faces.attributes));
    ASSERT_EQ(back.faces.size(), mesh.faces.size());
    for (u64 f = 0; f < mesh.faces.size(); ++f)
      ASSERT_TRUE(std::ranges::equal(mesh.faces.view()[f], back.faces.view()[f]));
    ASSERT_EQ(write(back, "off"), off);
  }
  EXPECT_THAT(warnings, IsEmpty());
}

}  // namespace
}  // namespace meshweld::test
