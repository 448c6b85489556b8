// Whole meshes, written as small files because those read best.
#include "mesh/attribute_matcher.hpp"
#include "support/meshes.hpp"

namespace meshweld::test {
namespace {

using WeldMesh = MeshTest;

/// Four vertices at one place, with the properties and values given.
std::string cloud(const std::string& properties, const std::array<const char*, 4>& values) {
  std::string text = std::string("ply\nformat ascii 1.0\nelement vertex 4\n") + ply_xyz + properties + "end_header\n";
  for (const char* row : values) text += std::string("0 0 0 ") + row + "\n";
  return text;
}

TEST_F(WeldMesh, SaysWhichAttributesKeptVerticesApart) {
  const std::string file = cloud("property uchar red\nproperty uchar alpha\nproperty float depth\nproperty int same\n",
                                 {"1 1 0.5 7", "1 2 0.5 7", "1 1 0.75 7", "1 1 0.5 7"});
  welded("a.ply", file);
  EXPECT_EQ(report.kept_apart, 2);
  EXPECT_THAT(report.kept_apart_by, ElementsAre("color", "depth"));
  welded("a.ply", file, {.ignore = {"ALPHA"}});
  EXPECT_THAT(report.remap, ElementsAre(0, 0, 1, 0));
  welded("a.ply", file, {.attribute_tolerances = {{"depth", 0.25}}});
  EXPECT_THAT(report.remap, ElementsAre(0, 1, 0, 0));
  EXPECT_THAT(welded("a.ply", file, {.ignore = {"all"}}), testing::EndsWith("end_header\n0 0 0 1 1 0.5 7\n"));
  EXPECT_THAT(
      [&] { welded("a.ply", file, {.ignore = {"dept"}}); },
      fails_with(ErrorCode::invalid_argument, "no attribute 'dept'; this mesh has color, red, alpha, depth, same"));
}

TEST_F(WeldMesh, SeveralMeshesShareTheirAttributeNames) {
  const Mesh warm = read("a.ply", cloud("property float heat\n", {"1", "1", "1", "1"}));
  const Mesh tinted = read("b.ply", cloud("property uchar red\n", {"1", "1", "1", "1"}));
  EXPECT_TRUE(has_attribute(tinted, "Red") && has_attribute(tinted, "colour"));
  EXPECT_FALSE(has_attribute(tinted, "heat") || has_attribute(warm, "color"));

  KnownAttributes known(warm);
  known.add(tinted);
  known.accept("material");
  const MeshWeldOptions options{.ignore = {"heat", "red", "material"}};
  AttributeMatcher(options).check_names(known);
  EXPECT_THAT(without_unknown_names(options, warm).ignore, ElementsAre("heat"));
  EXPECT_THAT([&] { known.check("hat", "these meshes have"); },
              fails_with(ErrorCode::invalid_argument, "'hat'; these meshes have heat, color, red"));
}

TEST_F(WeldMesh, ListsAreComparedAndSorted) {
  const std::string file = cloud("property list uchar float k\n", {"2 1 2", "1 1", "2 1 2.25", "2 1 2"});
  welded("a.ply", file, {.weld = {.order = Order::sorted}});
  EXPECT_THAT(report.remap, ElementsAre(1, 0, 2, 1));
  welded("a.ply", file, {.attribute_tolerances = {{"k", 1}}});
  EXPECT_THAT(report.remap, ElementsAre(0, 1, 0, 0));
}

TEST_F(WeldMesh, ASeamStaysSplitButLandsOnOnePosition) {
  EXPECT_EQ(welded("a.obj", "v 0 0 0 1 0 0\nv 0.003 0.004 0 0 1 0\nv 1 0 0 1 0 0\nf 1 2 3\nl 1 2\n", {{0.01}}),
            "v 0 0 0 1 0 0\nv 0 0 0 0 1 0\nv 1 0 0 1 0 0\nl 1 2\n");
  EXPECT_DOUBLE_EQ(report.largest_move, 0.005);
  EXPECT_EQ(report.degenerate_faces, 1);
}

TEST_F(WeldMesh, ADeformableFaceCollapsesOnlyWhenItsVerticesMerge) {
  welded("a.obj", "v 0 0 0 1 0 0\nv 0 0 0 0 1 0\nv 1 0 0 1 0 0\nf 1 2 3\nf 1 1 3\n", {.deformable = true});
  EXPECT_THAT(report.face_sources, ElementsAre(0));
}

TEST_F(WeldMesh, CornersKeepTheirValuesWhenAFaceShrinks) {
  EXPECT_EQ(
      welded(
          "a.obj",
          "v 0 0 0\nv 1 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nvt 1 0\nvt 5 5\nvt 0 0\ng a\nf 1 1 2\ng b\nf 1/1 2/2 3/3 4/4\n"),
      "v 0 0 0\nv 1 0 0\nv 0 1 0\ng a\ng b\nvt 0 0\nvt 1 0\nvt 5 5\nf 1/1 2/2 3/1\n");
}

TEST_F(WeldMesh, SortedOutputHasOneSpellingOfZero) {
  EXPECT_EQ(welded("a.obj", "v 1 -0 0\nv -0 0 0\n"), "v 1 -0 0\nv -0 0 0\n");
  EXPECT_EQ(welded("a.obj", "v 1 -0 0\nv -0 0 0\n", {.weld = {.order = Order::sorted}}), "v 0 0 0\nv 1 0 0\n");
}

TEST_F(WeldMesh, UnusedVerticesGoOnlyOnRequest) {
  const std::string file = "v 9 9 9\nv 0 0 0\nv 0 0 0\nv 1 0 0\np 3\nl 4 2\n";
  EXPECT_THAT(welded("a.obj", file), HasSubstr("v 9 9 9"));
  EXPECT_EQ(welded("a.obj", file, {.drop_unused = true}), "v 0 0 0\nv 1 0 0\nl 2 1\np 1\n");
  EXPECT_THAT(report.remap, ElementsAre(no_index, 0, 0, 1));
}

TEST_F(WeldMesh, ObjectsGoByUseAndByStatement) {
  const std::string file = "v 0 0 0\nv 0 0 0\nv 0 0 0\nv 0 0 0\no a\np 1\ng x\np 3\no a\np 2 4\n";
  welded("a.obj", file, {.per_object = true});
  EXPECT_THAT(report.remap, ElementsAre(0, 1, 0, 1));
}

TEST_F(WeldMesh, BoundaryOnlyLeavesClosedPartsAlone) {
  const std::string tetrahedron =
      "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\nf -4 -2 -3\nf -4 -3 -1\nf -3 -2 -1\nf -2 -4 -1\n";
  const std::string triangle = "v 0 0 0\nv 1 0 0\nv 0 -1 0\nf -3 -2 -1\n";
  welded("a.obj", tetrahedron + triangle + triangle + "o b\n" + triangle, {.per_object = true, .boundary_only = true});
  EXPECT_THAT(report.remap, ElementsAre(0, 1, 2, 3, 4, 5, 6, 4, 5, 6, 7, 8, 9));
}

TEST_F(WeldMesh, DroppingAFaceCanChangeTheScopeOfASecondWeld) {
  // The first object uses the second vertex only in a face that collapses.
  const std::string objects = "v 0 0 0\nv 0 0 0\nv 1 0 0\no a\nf 2 2 3\no b\np 1 2\n";
  const std::string once = welded("a.obj", objects, {.per_object = true});
  EXPECT_THAT(report.remap, ElementsAre(0, 1, 2));
  welded("a.obj", once, {.per_object = true});
  EXPECT_THAT(report.remap, ElementsAre(0, 0, 1));

  // No edge of a doubled triangle is open until one copy has gone.
  const std::string doubled = "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 0\nv 2 0 0\nv 0 2 0\nf 1 2 3\nf 1 2 3\nf 4 5 6\n";
  const MeshWeldOptions options{.boundary_only = true, .drop_duplicate_faces = true};
  const std::string single = welded("a.obj", doubled, options);
  EXPECT_THAT(report.remap, ElementsAre(0, 1, 2, 3, 4, 5));
  welded("a.obj", single, options);
  EXPECT_THAT(report.remap, ElementsAre(0, 1, 2, 0, 3, 4));
}

TEST_F(WeldMesh, AMeshThatACallerBuiltIsChecked) {
  Mesh mesh = read("a.obj", "v 0 0 0\nv 0 0 0\nv 0 1 0\nf 1 2 3\n");
  mesh.faces.indices[2] = 3;
  EXPECT_THAT([&] { weld_mesh(mesh); }, fails_with(ErrorCode::index_out_of_range, "is 3"));
  mesh.faces.indices[2] = 2;
  const float one = 1;
  mesh.attributes.push_back(make_column("heat", view_of(&one, 1, 1)));
  EXPECT_THAT([&] { weld_mesh(mesh); }, fails_with(ErrorCode::invalid_argument, "'heat' has 1 rows, not 3"));
  EXPECT_EQ(mesh.vertex_count(), 3);
}

}  // namespace
}  // namespace meshweld::test
