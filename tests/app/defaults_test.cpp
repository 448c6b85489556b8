// Conversions and joins that have to be right with no option.
#include <nlohmann/json.hpp>

#include "base/message.hpp"
#include "mesh/attributes.hpp"
#include "mesh/face_geometry.hpp"
#include "meshweld/bounds.hpp"
#include "meshweld/diagnosis.hpp"
#include "meshweld/document.hpp"
#include "support/command.hpp"
#include "support/solids.hpp"

namespace meshweld::test {
namespace {

class Defaults : public CommandTest {
 protected:
  /// Each piece follows a statement such as "o lid".
  void put_obj(const std::string& name, const std::vector<std::pair<std::string, Facets>>& pieces) const {
    std::string text;
    for (const auto& [statement, facets] : pieces) {
      text += statement + "\n";
      for (const Facet& facet : facets) {
        for (const Point3& corner : facet) text += message("v {} {} {}\n", corner.x, corner.y, corner.z);
        text += "f -3 -2 -1\n";
      }
    }
    folder.put(name, text);
  }

  void put_cloud(const std::string& name, const std::string& type, const std::vector<std::string>& properties,
                 const std::string& row) const {
    std::string text =
        "ply\nformat ascii 1.0\nelement vertex 1\nproperty float x\nproperty float y\nproperty float z\n";
    for (const std::string& property : properties) text += message("property {} {}\n", type, property);
    folder.put(name, text + "end_header\n" + row + "\n");
  }

  /// Returns what it says.
  std::string run(const std::string& arguments) const {  // NOLINT(modernize-use-nodiscard)
    const Outcome outcome = sh("meshweld " + arguments);
    EXPECT_EQ(outcome.status, 0) << arguments << ": " << outcome.err;
    return outcome.err;
  }

  [[nodiscard]] Mesh mesh_in(const std::string& name) const { return read_mesh(folder / name); }
  [[nodiscard]] double reach_of(const std::string& name) const { return bounds(mesh_in(name).positions.view()).max[0]; }

  /// Each has to be a solid.
  [[nodiscard]] std::vector<double> volumes_in(const std::string& name) const {
    std::vector<double> volumes;
    Document document = Document::open(folder / name);
    for (const Mesh& mesh : document.meshes()) {
      EXPECT_TRUE(topology(mesh).solid());
      volumes.push_back(std::round(topology(mesh).volume));
    }
    return volumes;
  }

  /// The least cosine between a corner's normal and what `expected(position, face's normal)` gives.
  template <class Expected>
  static double agreement_of_normals(const Mesh& mesh, const Expected& expected) {
    const CornerValues normals(mesh, Usage::normal);
    double least = 1;
    for (u64 corner = 0; corner < mesh.faces.indices.size(); ++corner) {
      const Point3 flat = face_normal(Positions(mesh.positions.view()), mesh.faces.view()[corner / 3]);
      const Point3 aim = expected(point_of(mesh, mesh.faces.indices[corner]), flat);
      if (aim != Point3{}) least = std::min(least, dot(normals.at(corner), unit_or_zero(aim)));
    }
    return least;
  }

  static Point3 of_face(const Point3& /*position*/, const Point3& flat) { return flat; }

  const Facets box = cube({}, 10);
  const Facets body{box.begin(), box.end() - 2};
  const Facets lid{box.end() - 2, box.end()};
};

TEST_F(Defaults, ASolidOfTwoMaterialsIsRepairedAndMeasuredAsOne) {
  put_obj("a.obj", {{"usemtl body", body}, {"usemtl lid", turned(lid)}});
  run("a.obj -o a.glb");
  EXPECT_THAT(run("a.glb -o b.glb --repair --require solid --scale 2"), testing::ContainsRegex("volume +8000\n"));
  EXPECT_EQ(sh("meshweld a.glb -o b.glb --repair --require solid --no-across-primitives").status, 1);
}

TEST_F(Defaults, PiecesAndCavitiesOfASolidAreOneObjectOfA3mf) {
  put_obj("a.obj", {{"o body", body},
                    {"o neighbour", cube({10, 0, 0}, 10)},
                    {"o pocket", turned(cube({1, 1, 1}, 2))},
                    {"o insert", cube({5, 5, 5}, 3)},
                    {"o lid", lid}});
  for (const std::string options : {"", "--repair", "-t 0.001"}) {
    EXPECT_THAT(run("a.obj -o a.3mf --require solid " + options), HasSubstr("names of objects that make one solid"));
    EXPECT_THAT(volumes_in("a.3mf"), testing::ElementsAre(992, 1000, 27)) << options;
  }
}

TEST_F(Defaults, PiecesThatOnlyARepairJoinsAreOneObjectToo) {
  Facets raised = lid;
  for (Facet& facet : raised) {
    for (Point3& corner : facet) corner.z += 0.0001;
  }
  put_obj("a.obj", {{"o body", body}, {"o lid", raised}});
  run("a.obj -o a.3mf --repair --require solid");
  EXPECT_THAT(volumes_in("a.3mf"), testing::ElementsAre(1000));
}

TEST_F(Defaults, A3mfHasTheDistancesOfItsBuildAndBecomesAnStlInMillimetres) {
  folder.put("a.model", R"(<model unit="inch" xmlns="http://schemas.microsoft.com/3dmanufacturing/core/2015/02">
    <resources><object id="1"><mesh><vertices><vertex x="0" y="0" z="0"/><vertex x="0.01" y="0" z="0"/>
    <vertex x="0" y="0.01" z="0"/></vertices><triangles><triangle v1="0" v2="1" v3="2"/></triangles></mesh></object>
    </resources><build><item objectid="1" transform="100 0 0 0 100 0 0 0 100 0 0 0"/></build></model>)");
  EXPECT_THAT(run("a.model -o a.3mf -t 0.1"), testing::ContainsRegex("faces +1 -> 1\n"));
  run("a.3mf -o a.stl");
  EXPECT_EQ(reach_of("a.stl"), 25.4F);
  run("diff a.3mf a.stl");
}

TEST_F(Defaults, AGltfFromAnStlTellsItsSizeUnlessItIsScaled) {
  write_mesh(soup_of(box), folder / "a.stl");
  EXPECT_THAT(run("a.stl -o a.glb"), HasSubstr("10 metres across; if it is in millimetres, add --scale 0.001"));
  EXPECT_THAT(run("a.stl -o a.glb --scale 0.001"), testing::Not(HasSubstr("across")));
}

TEST_F(Defaults, AnInputWithoutAUnitIsInTheOutputs) {
  write_mesh(soup_of(cube({100, 0, 0}, 10)), folder / "a.stl");
  write_mesh(soup_of(cube({}, 0.0625)), folder / "small.glb");
  write_mesh(soup_of(box), folder / "box.3mf");
  for (const std::string output : {"out.3mf", "out.stl"}) {
    run("small.glb a.stl -o " + output);
    EXPECT_EQ(reach_of(output), 110);
    EXPECT_NEAR(topology(mesh_in(output)).volume, 1000 + std::pow(62.5, 3), 1e-3);
  }
  run("a.stl box.3mf -o out.glb");
  EXPECT_NEAR(reach_of("out.glb"), 0.11, 1e-6);
}

TEST_F(Defaults, AnOutputFolderHasWhatItNeedsFromAnywhereInTheNamedOne) {
  folder.put("project/textures/wood.png", "\x89PNG wood");
  folder.put("secret.png", "\x89PNG secret");
  folder.put("project/models/a.mtl", "newmtl m\nmap_Kd ../textures/wood.png\nmap_Ke ../../secret.png\n");
  folder.put("project/models/a.obj", "mtllib a.mtl\nusemtl m\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nf 1/1 2/1 3/1\n");
  EXPECT_THAT(run("project --out-dir ship"), HasSubstr("not copied: '../../secret.png' is outside"));
  EXPECT_EQ(sh("cd ship/models && ls && cat a.mtl").out,
            "a.mtl\na.obj\nwood.png\nnewmtl m\nmap_Kd wood.png\nmap_Ke ../../secret.png\n");
  run("project --out-dir ship --format glb");
  EXPECT_THAT(folder.get("ship/models/a.glb"),
              testing::AllOf(HasSubstr("PNG wood"), testing::Not(HasSubstr("PNG secret"))));
}

TEST_F(Defaults, InAJoinEachInputIsShadedAsAViewerShadesIt) {
  Mesh smooth = welded(ball(4));
  smooth.attributes.push_back(make_column("normal", smooth.positions.view()));
  write_mesh(smooth, folder / "ball.ply");
  write_mesh(soup_of(cube({5, 0, 0})), folder / "box.stl");
  put_cloud("cloud.ply", "float", {"nx", "ny", "nz"}, "9 9 9 0 1 0");
  const auto expected = [](const Point3& position, const Point3& flat) { return position.x < 2 ? position : flat; };
  for (const std::string output : {"a.glb", "a.obj", "a.off", "a.ply"}) {
    run("ball.ply box.stl cloud.ply -o " + output);
    EXPECT_GT(agreement_of_normals(mesh_in(output), expected), 0.9999) << output;
  }
  EXPECT_THAT(folder.get("a.obj"), testing::Not(HasSubstr("vn 0 0 0\n")));
  put_cloud("bare.ply", "", {}, "8 8 8");
  EXPECT_THAT(sh("meshweld ball.ply bare.ply -o - --format obj").out, testing::Not(HasSubstr("vn 0 0 0\n")));
  EXPECT_THAT(folder.get("a.off"), HasSubstr("9 9 9 0 1 0\n"));
}

TEST_F(Defaults, SmoothingGroupsBecomeNormalsWhereThereAreNoGroups) {
  put_obj("a.obj", {{"s 1", ball(6)}, {"s off", cube({5, 0, 0})}});
  const auto expected = [](const Point3& position, const Point3& flat) { return position.x < 2 ? position : flat; };
  for (const std::string output : {"a.glb", "a.ply"}) {
    EXPECT_THAT(run("a.obj --require lossless -o " + output), testing::Not(HasSubstr("flat-shaded")));
    EXPECT_GT(agreement_of_normals(mesh_in(output), expected), 0.999) << output;
  }
  run("a.obj -o a.glb --normals 180 --require lossless");
  for (const std::string options : {"-o b.ply --normals drop", "-o b.ply --ignore normal"}) {
    run("a.obj " + options);
    EXPECT_TRUE(mesh_in("b.ply").attributes.empty()) << options;
  }
  run("a.obj -o b.obj");
  EXPECT_THAT(folder.get("b.obj"), testing::Not(HasSubstr("vn")));
}

TEST_F(Defaults, ColoursComeToOneScaleAndAsBytes) {
  const std::vector<std::string> channels{"red", "green", "blue"};
  put_cloud("bytes.ply", "uchar", channels, "0 0 0 200 100 50");
  put_cloud("floats.ply", "float", channels, "1 0 0 200 100 50");
  put_cloud("shorts.ply", "ushort", channels, "2 0 0 200 100 50");
  run("floats.ply bytes.ply shorts.ply -o a.ply");
  EXPECT_THAT(folder.get("a.ply"),
              HasSubstr("uchar blue\nend_header\n1 0 0 200 100 50\n0 0 0 200 100 50\n2 0 0 200 100 50\n"));
  run("shorts.ply -o a.glb");
  EXPECT_NEAR(vector_in(mesh_in("a.glb").attributes[0], 0).x, 0.578, 1e-3);
  folder.put("a.obj", "v 0 0 0 0.7843 0.3922 0.1961\n");
  run("a.obj -o b.ply --ascii");
  EXPECT_THAT(folder.get("b.ply"), HasSubstr("0 0 0 200 100 50\n"));
  run("diff a.obj b.ply");
}

TEST_F(Defaults, ClearColoursGetAMaterialThatBlends) {
  for (const auto& [alpha, blends] : {std::pair{"100", true}, {"255", false}, {"0", false}}) {
    folder.put("a.off", message("OFF\n3 1 0\n0 0 0\n1 0 0\n0 1 0\n3 0 1 2 0 0 255 {}\n", alpha));
    run("a.off -o a.glb");
    EXPECT_EQ(folder.get("a.glb").find("BLEND") != std::string::npos, blends) << alpha;
  }
}

TEST_F(Defaults, SolidsOfOneNameGetThoseOfTheirFiles) {
  const std::string facet =
      "facet normal 0 0 1\nouter loop\nvertex 0 0 0\nvertex 1 0 0\nvertex 0 1 0\nendloop\nendfacet\n";
  const auto solid = [&](const std::string& name) { return "solid " + name + "\n" + facet + "endsolid\n"; };
  folder.put("in let.stl", solid("Mesh"));
  folder.put("walls.stl", solid("Mesh") + solid("roof"));
  EXPECT_EQ(sh("meshweld 'in let.stl' walls.stl -o - | grep ^solid").out,
            "solid in_let\nsolid walls_Mesh\nsolid roof\n");
}

TEST_F(Defaults, CommentsAtTheEndsOfObjLinesAreKeptInPlace) {
  folder.put("a.obj", "mtllib a.mtl # paint\nv 0 0 0\nv 1 0 0 # east\nv 0 1 0\nv 0 0 0\nf 4 2 3 # floor\n");
  run("a.obj --in-place");
  EXPECT_EQ(folder.get("a.obj"), "# paint\nmtllib a.mtl\nv 0 0 0\n# east\nv 1 0 0\nv 0 1 0\n# floor\nf 1 2 3\n");
  run("a.obj --check");
}

TEST_F(Defaults, ACoordinateSystemReachesAnStl) {
  folder.put("a.obj", "# Made by a scanner. SPACE=RAS\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n");
  run("a.obj -o a.stl && meshweld a.stl -o b.stl --ascii");
  EXPECT_THAT(folder.get("a.stl"), testing::StartsWith("SPACE=RAS  "));
  EXPECT_THAT(folder.get("b.stl"), testing::StartsWith("solid SPACE=RAS\n"));

  std::string many_settings;
  for (int k = 0; k < 100; ++k) many_settings += message("# ID={}\n", k);
  folder.put("c.obj", folder.get("a.obj") + many_settings);
  EXPECT_THAT(run("c.obj -o c.stl"), testing::Not(HasSubstr("over 80 bytes")));
}

TEST_F(Defaults, AJoinFindsAFreeNameForEachSolid) {
  const Mesh mesh = soup_of(box);
  write_mesh(mesh, folder / "a.stl");
  write_mesh(mesh, folder / "a_3.stl");
  run("a_3.stl a.stl a.stl -o all.stl --ascii");
  EXPECT_EQ(sh("grep ^solid all.stl | xargs").out, "solid a_3 solid a solid a_4\n");
}

TEST_F(Defaults, TheChannelsOfAJoinedColourHaveOneType) {
  put_cloud("a.ply", "float", {"red", "green", "blue"}, "0 0 0 255 128 0");
  put_cloud("b.ply", "float", {"red", "green", "blue"}, "1 0 0 1 0.5 0");
  run("a.ply b.ply -o all.ply");
  EXPECT_EQ(sh("grep -aE ' (red|green|blue)$' all.ply | cut -d' ' -f2 | uniq -c | awk '{print $1}'").out, "3\n");
}

TEST_F(Defaults, AnOffFileMayBreakItsLinesAnywhere) {
  for (const char* text :
       {"OFF\n4 1 4\n0 0 0  1 0 0\n1 1 0  0 1 0\n4 0 1 2 3\n", "OFF 4 1 4 0 0\n0 1 0 0 1\n1\n0 0 1 0 4 0 1 2 3"}) {
    folder.put("a.off", text);
    EXPECT_EQ(sh("meshweld a.off -o - --format obj --require lossless").out,
              "v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\nf 1 2 3 4\n");
  }
}

TEST_F(Defaults, NormalsUnderLongNamesTurnAndKeepTheirNames) {
  for (const std::string stem : {"normal", "normal_", "Normal"}) {
    put_cloud("a.ply", "float", {stem + "x", stem + "y", stem + "z"}, "0 0 0 0 0 1");
    EXPECT_THAT(sh("meshweld a.ply -o - --up z:y").out, HasSubstr(stem + "z\nend_header\n0 0 0 0 1 0\n"));
  }
}

TEST_F(Defaults, ANeedleDoesNotBendAFlatSideAndEachSideOfASheetFacesOut) {
  const Point3 middle{4, 1e-6, 3e-7};
  put_obj(
      "needle.obj",
      {{"", {{{{0, 0, 0}, {10, 0, 0}, middle}}, {{{0, 0, 0}, middle, {5, 9, 0}}}, {{middle, {10, 0, 0}, {5, 9, 0}}}}}});
  run("needle.obj -o a.ply --normals 30");
  const auto of_large_face = [](const Point3& /*position*/, const Point3& flat) {
    return length(flat) > 1 ? flat : Point3{};
  };
  EXPECT_GT(agreement_of_normals(mesh_in("a.ply"), of_large_face), 0.999999);

  const Facets cloth = sheet({}, {1, 0, 0}, {0, 1, 0}, 2, 2) + sheet({1, 0, 0}, {1, 0, 0.2}, {0, 1, 0}, 2, 2);
  put_obj("cloth.obj", {{"", cloth + turned(cloth)}});
  run("cloth.obj -o a.ply --normals 180");
  EXPECT_GT(agreement_of_normals(mesh_in("a.ply"), of_face), 0.99);
}

TEST_F(Defaults, TangentsKeepNothingApartUnderNewNormalsAndStayRightAtCreases) {
  for (const auto& [facets, vertices] : {std::pair{ball(4), welded(ball(4)).vertex_count()}, {box, 24}}) {
    Mesh mesh = soup_of(facets);
    std::vector<float> tangents;
    const auto tangent_of = [](const Point3& normal) { return unit_or_zero(cross(Point3{1, 2, 3}, normal)); };
    for (u64 corner = 0; corner < mesh.vertex_count(); ++corner) {
      const auto [x, y, z] =
          vec3_cast<float>(tangent_of(face_normal(Positions(mesh.positions.view()), mesh.faces.view()[corner / 3])));
      tangents.insert(tangents.end(), {x, y, z, 1});
    }
    mesh.attributes.push_back(make_column("tangent", view_of(tangents.data(), mesh.vertex_count(), 4)));
    mesh.attributes[0].usage = Usage::tangent;
    weld_mesh(mesh, {.normals = Normals::smooth(60)});
    ASSERT_EQ(mesh.vertex_count(), vertices);
    EXPECT_TRUE(mesh.faces.corner_attributes.empty());
    for (u64 vertex = 0; vertices == 24 && vertex < vertices; ++vertex)
      EXPECT_GT(dot(vector_in(mesh.attributes[0], vertex), tangent_of(vector_in(mesh.attributes[1], vertex))), 0.9999);
  }
  run("$DATA/crate.obj -o a.glb --ignore tangent");
}

TEST_F(Defaults, NewNormalsUnderANormalMapGetAWarning) {
  folder.put("n.png", "\x89PNG normals");
  folder.put("a.mtl", "newmtl m\nnorm n.png\n");
  folder.put("a.obj", "mtllib a.mtl\nusemtl m\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nf 1/1 2/1 3/1\n");
  EXPECT_THAT(run("a.obj -o a.glb"), testing::Not(HasSubstr("normal map")));
  EXPECT_THAT(run("a.obj -o b.obj --normals 30"), HasSubstr("normal map"));
  EXPECT_THAT(run("a.glb -o b.glb --normals 30"), HasSubstr("normal map"));
}

TEST_F(Defaults, ALargePlaneIsNotCalledCurved) {
  write_mesh(welded(sheet({}, {1, 0, 0}, {0, 1, 0}, 110, 110)), folder / "plane.ply");
  write_mesh(welded(ball(45)), folder / "ball.ply");
  EXPECT_THAT(run("plane.ply -o a.glb"), testing::Not(HasSubstr("flat-shaded")));
  EXPECT_THAT(run("ball.ply -o a.glb"), HasSubstr("flat-shaded"));
}

}  // namespace
}  // namespace meshweld::test
