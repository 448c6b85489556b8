#include "mesh/changes.hpp"

#include "support/repair.hpp"

namespace meshweld::test {
namespace {

/// Two triangles of two materials, with a height on each vertex and a label on each face.
Mesh two_triangles() {
  Mesh mesh = welded(sheet({}, along_x, along_y));
  mesh.attributes.push_back(make_column("height", view_of(std::array{0.0F, 10.0F, 20.0F, 30.0F})));
  mesh.faces.attributes.push_back(make_column("label", view_of(std::array{7, 8})));
  mesh.parts = {{.material = "a"}, {.material = "b", .first_face = 1}};
  return mesh;
}

TEST(Changes, AFaceWithNoSourceFollowsTheFaceBeforeIt) {
  Mesh mesh = two_triangles();
  const Changes done =
      apply_changes(mesh, {.vertices = Sources<u32>{4, {0, 1, 2, 3, 4}, {{1, 3, 0.25, no_index}}},
                           .faces = NewFaces{.sources = {0, no_source, 1}, .corners = {6, {0, 1, 2, 1, 0, 0, 3, 4, 5}}},
                           .indices = {0, 1, 2, 1, 0, 4, 0, 2, 3}});
  EXPECT_THAT(mesh.attributes[0].values<float>(), ElementsAre(0, 10, 20, 30, 15));
  EXPECT_EQ(point_of(mesh, 4), (Point3{0.75, 0.25, 0}));
  EXPECT_THAT(mesh.faces.attributes[0].values<int>(), ElementsAre(7, 7, 8));
  EXPECT_EQ(mesh.parts[1].first_face, 2);
  EXPECT_THAT(done.faces.value_or(NewFaces()).sources, ElementsAre(0, no_source, 1));
}

TEST(Changes, TwoComposedDoWhatBothDoInTurn) {
  const Changes drop_first_face{
      .faces = NewFaces{.sources = {1}, .corners = {6, {3, 4, 5}}}, .indices = {0, 2, 3}, .degenerate_faces = 1};
  const Changes drop_vertex{.remap = {0, no_index, 1, 2}, .vertices = Sources<u32>{4, {0, 2, 3}}, .unused_vertices = 1};
  Mesh in_turn = two_triangles();
  apply_changes(in_turn, drop_first_face);
  apply_changes(in_turn, drop_vertex);
  Mesh at_once = two_triangles();
  const Changes done = apply_changes(at_once, compose(drop_first_face, drop_vertex));
  for (const Mesh& mesh : {in_turn, at_once}) {
    EXPECT_THAT(mesh.faces.indices, ElementsAre(0, 1, 2));
    EXPECT_THAT(mesh.attributes[0].values<float>(), ElementsAre(0, 20, 30));
    EXPECT_THAT(mesh.faces.attributes[0].values<int>(), ElementsAre(8));
  }
  EXPECT_THAT(done.remap, ElementsAre(0, no_index, 1, 2));
  EXPECT_EQ(done.degenerate_faces + done.unused_vertices, 2);
}

}  // namespace
}  // namespace meshweld::test
