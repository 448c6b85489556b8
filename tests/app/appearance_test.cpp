// `--normals`, `--merge`, `--scale` and `--up`, colour spaces, and the hints about them.
#include <nlohmann/json.hpp>

#include "formats/gltf/uri.hpp"
#include "mesh/attributes.hpp"
#include "meshweld/bounds.hpp"
#include "meshweld/io.hpp"
#include "support/command.hpp"
#include "support/skinned.hpp"
#include "support/solids.hpp"

namespace meshweld::test {
namespace {

using testing::AllOf;

class Appearance : public CommandTest {
 protected:
  /// Runs the command, and reads what it wrote.
  [[nodiscard]] Mesh result_of(const std::string& arguments, const std::string& output) const {
    const Outcome run = sh("meshweld " + arguments + " -o " + output);
    EXPECT_EQ(run.status, 0) << run.err;
    return read_mesh(folder / output);
  }

  static void expect_near(const Point3& found, const Point3& expected) {
    EXPECT_LT(length(found - expected), 1e-6) << found.x << " " << found.y << " " << found.z;
  }

  static Point3 first_normal(const Mesh& mesh) { return CornerValues(mesh, Usage::normal).at(0); }
  static Point3 first_colour(const Mesh& mesh) { return CornerValues(mesh, Usage::color).at(0); }

  /// Two faces that meet at a right angle along a ridge, which starts at the first corner.
  void put_roof(const std::string& first_lines, const std::string& second_lines) const {
    folder.put("a.mtl", "newmtl red\nKd 1 0 0\nnewmtl blue\nKd 0 0 1\n");
    folder.put("roof.obj", "mtllib a.mtl\nv 0 0 1\nv 1 0 0\nv 0 1 1\nv -1 0 0\nvt 0 0\nvt 1 1\n" + first_lines +
                               "\nf 1/1 2/1 3/1\n" + second_lines + "\nf 1/2 3/2 4/2\n");
  }

  static constexpr Point3 ridge{0, 0, 1};
  static constexpr Point3 slope{std::numbers::sqrt2 / 2, 0, std::numbers::sqrt2 / 2};
};

TEST_F(Appearance, EachFormatGetsNormalsInItsOwnWayAndASecondRunChangesNothing) {
  for (const auto& [name, vertices] : {std::pair{"a.obj", 8}, {"a.ply", 24}, {"a.off", 24}, {"a.glb", 24}}) {
    const Mesh cube = result_of("$DATA/flat_cube.ply --ignore color --normals 30", name);
    EXPECT_EQ(cube.vertex_count(), vertices) << name;
    expect_near(first_normal(cube), {-1, 0, 0});
    EXPECT_EQ(sh(std::string("meshweld --normals 30 --check ") + name).status, 0) << name;
    EXPECT_TRUE(CornerValues(result_of(std::string("--normals drop ") + name, name), Usage::normal).empty());
  }
  EXPECT_THAT(error_of("meshweld $DATA/torus.stl -o a.3mf --normals flat"), HasSubstr("holds no vertex normals"));
}

TEST_F(Appearance, SeamsOfUvsAndMaterialsAreSmooth) {
  put_roof("usemtl red", "usemtl blue");
  expect_near(first_normal(result_of("roof.obj --normals 100", "a.obj")), ridge);
  ASSERT_EQ(sh("meshweld roof.obj -o a.glb").status, 0);
  expect_near(first_normal(result_of("a.glb --normals 100", "b.glb")), ridge);
  const Mesh flat = result_of("b.glb --normals flat", "c.glb");
  expect_near(first_normal(flat), slope);
  EXPECT_EQ(sh("meshweld diff a.glb c.glb --ignore normal").status, 0);
}

TEST_F(Appearance, SmoothingGroupsCountIfAFileHasAny) {
  for (const auto& [first, second, normal] :
       {std::tuple{"s 1", "s 2", slope}, {"s 1", "s off", slope}, {"s 1", "g other", ridge}, {"s off", "s 0", ridge}}) {
    put_roof(first, second);
    expect_near(first_normal(result_of("roof.obj --normals 180", "a.obj")), normal);
  }
}

TEST_F(Appearance, TangentsAndMorphTargetsFollowTheNewNormals) {
  // A triangle whose tangents lean out of its plane, and a target that turns it by 45 degrees.
  const std::string buffer = raw(0.F, 0.F, 0.F, 1.F, 0.F, 0.F, 0.F, 1.F, 0.F) +
                             raw(0.F, 0.F, 0.F, 0.F, 0.F, 1.F, 0.F, 0.F, 0.F) + std::string(36, '\0') +
                             raw(.6F, 0.F, .8F, -1.F, .6F, 0.F, .8F, -1.F, .6F, 0.F, .8F, -1.F);
  folder.put("a.gltf", R"({"asset": {"version": "2.0"}, "scenes": [{"nodes": [0]}], "nodes": [{"mesh": 0}],
    "meshes": [{"primitives": [{"attributes": {"POSITION": 0, "TANGENT": 3}, "targets": [{"POSITION": 1, "TANGENT": 2}]}]}],
    "accessors": [{"bufferView": 0, "componentType": 5126, "type": "VEC3", "count": 3},
                  {"bufferView": 0, "byteOffset": 36, "componentType": 5126, "type": "VEC3", "count": 3},
                  {"bufferView": 0, "byteOffset": 72, "componentType": 5126, "type": "VEC3", "count": 3},
                  {"bufferView": 0, "byteOffset": 108, "componentType": 5126, "type": "VEC4", "count": 3}],
    "bufferViews": [{"buffer": 0, "byteLength": 156}], "buffers": [{"byteLength": 156, "uri": ")" +
                           io::encode_data_uri(buffer) + R"("}]})");
  ASSERT_EQ(sh("meshweld a.gltf -o b.glb --normals 30 && meshweld b.glb --normals 30 --check").status, 0);
  Document document = Document::open(folder / "b.glb");
  const auto first = [&](const char* name) {
    return vector_in(*find_column(document.meshes()[0].attributes, name), 0);
  };
  expect_near(first("normal"), {0, 0, 1});
  expect_near(first("tangent"), {1, 0, 0});
  expect_near(first("normal") + first("target_0_normal"), {-slope.x, 0, slope.z});
  expect_near(first("tangent") + first("target_0_tangent"), slope);

  std::erase_if(document.meshes()[0].attributes,
                [](const Column& column) { return column.name == "target_0_position"; });
  document.weld({.normals = Normals::drop()});
  const auto target =
      nlohmann::json::parse(document.to_bytes({.format = "gltf"}))["meshes"][0]["primitives"][0]["targets"][0];
  EXPECT_TRUE(target.contains("POSITION"));
  EXPECT_THAT(document.to_bytes({.format = "gltf"}), AllOf(Not(HasSubstr("NORMAL")), Not(HasSubstr("TANGENT"))));
}

TEST_F(Appearance, MeansLeaveLabelsAloneAndComeBeforeARepair) {
  folder.put("a.ply", std::string("ply\nformat ascii 1.0\nelement vertex 2\n") + ply_xyz +
                          "property uchar red\nproperty uchar green\nproperty uchar blue\nproperty int flags\n"
                          "property float scalar_Classification\nproperty float intensity\nend_header\n"
                          "0 0 0 0 10 255 1 2 1\n1 0 0 255 20 255 4 6 2\n");
  ASSERT_EQ(sh("meshweld a.ply -o b.ply -t 2 --ignore all --merge mean").status, 0);
  EXPECT_THAT(folder.get("b.ply"), testing::EndsWith("end_header\n0.5 0 0 128 15 255 1 2 1.5\n"));

  folder.put("a.obj", "v 0 0 0\nv 9 0 0\nv 0 9 0\nv 1 0 0\nv 9 0 0\nv 0 -9 0\nf 1 2 3\nf 4 5 6\n");
  expect_near(point_of(result_of("a.obj -t 2 --merge mean --repair", "b.obj"), 0), {0.5, 0, 0});
}

TEST_F(Appearance, EveryByteOfAColourSurvivesAGltf) {
  Mesh ramp = soup_of(sheet({}, {1, 0, 0}, {0, 1, 0}, 43, 1));
  std::vector<u8> colours;
  for (u32 v = 0; v < ramp.vertex_count(); ++v) colours.insert(colours.end(), {u8(200 + v), 128, 50, u8(v)});
  ramp.attributes.push_back(make_column("color", view_of(colours.data(), ramp.vertex_count(), 4)));
  write_mesh(ramp, folder / "a.ply");
  expect_near(first_colour(result_of("a.ply", "a.glb")), {0.5775804, 0.2158605, 0.0318960});
  EXPECT_EQ(result_of("a.glb", "b.ply").attributes.at(0).data, result_of("a.ply", "c.ply").attributes.at(0).data);
  EXPECT_EQ(sh("meshweld diff a.ply a.glb && meshweld diff a.glb b.ply").status, 0);
  for (const char* joined : {"d.ply", "d.glb"}) {
    expect_near(first_colour(result_of("a.glb a.ply --precision float", joined)),
                joined[2] == 'p' ? Point3{200, 128, 50} : first_colour(read_mesh(folder / "a.glb")));
  }

  folder.put("a.obj", "v 0 0 0 0.5 0.123456789 0.01\nv 1 0 0 1 1 1\nv 0 1 0 0 0 0\nf 1 2 3\n");
  EXPECT_EQ(sh("meshweld a.obj -o e.glb && meshweld e.glb -o e.obj && meshweld diff a.obj e.glb").status, 0);
  EXPECT_THAT(folder.get("e.obj"), HasSubstr("v 0 0 0 0.5 0.12345"));
}

TEST_F(Appearance, ScaleAndUpTurnNormalsAndKeepSolidsFacingOut) {
  const Mesh mirrored = result_of("$DATA/crate.obj --scale -2 --up x:y --require solid", "a.obj");
  expect_near(first_normal(mirrored), {0, 1, 0});
  EXPECT_DOUBLE_EQ(topology(mirrored).volume, 8);
  EXPECT_EQ(sh("meshweld a.obj -o b.obj --up y:x && meshweld b.obj -o c.obj --scale -0.5 --allow-outside-references &&"
               "meshweld diff c.obj $DATA/crate.obj")
                .status,
            0);
}

TEST_F(Appearance, ASceneMovesAsAWholeAndIsNotConvertedTwice) {
  folder.put("post.obj", "v 0 0 0\nv 1000 0 0\nv 0 0 3000\nf 1 2 3\n");
  ASSERT_EQ(sh("meshweld post.obj -o post.3mf && meshweld post.obj -o post.glb").status, 0);
  for (const auto& [input, output] :
       {std::pair{"post.3mf", "a.3mf"}, {"post.3mf", "a.glb"}, {"post.glb", "b.glb"}, {"post.glb", "b.3mf"}}) {
    const Mesh moved = result_of(std::string("--scale 0.001 --up z:y ") + input, output);
    EXPECT_THAT(bounds(moved.positions.view()).max, ElementsAre(1, 3, 0)) << output;
  }
  folder.put("skin.gltf", skinned_gltf());
  EXPECT_EQ(bounds(result_of("skin.gltf --scale 2", "c.gltf").positions.view()).max[0], 2);
  EXPECT_THAT(folder.get("c.gltf"), HasSubstr("wave"));
}

TEST_F(Appearance, HintsSpoilNothing) {
  const std::string flat = sh("meshweld $DATA/flat_cube.ply -o a.ply").err;
  EXPECT_THAT(flat, AllOf(Not(HasSubstr("--normals 30")), Not(HasSubstr("--ignore normal")), HasSubstr("blurs")));
  write_mesh(welded(ball(8), {.normals = Normals::flat()}), folder / "ball.ply");
  EXPECT_THAT(sh("meshweld ball.ply -o a.ply").err, HasSubstr("flat-shaded; --normals 30"));
  EXPECT_THAT(sh("meshweld ball.ply -o a.stl -q && meshweld a.stl -o a.glb").err, HasSubstr("--normals 30"));
  EXPECT_THAT(sh("meshweld $DATA/torus.stl -o b.glb --normals 60 --scale 0.001 && meshweld b.glb -o c.glb").err,
              Not(HasSubstr("--")));
  put_roof("", "");
  EXPECT_THAT(sh("meshweld roof.obj -o a.glb && meshweld a.glb -o b.glb").err,
              HasSubstr("--ignore uv merges them, but smears"));
  EXPECT_THAT(sh("meshweld $DATA/torus.stl -o a.ply --normal-angle 30").err,
              HasSubstr("--normal-angle changes nothing"));
}

TEST_F(Appearance, TheSummaryHasSizesAndTheDigitsOfMapCoordinates) {
  folder.put("map.obj", "v 512345.125 5412345.25 100\nv 512346.5 5412345.375 101\n");
  EXPECT_THAT(sh("meshweld map.obj -o a.obj").err,
              AllOf(HasSubstr("(512345.125, 5412345.25, 100) to (512346.5, 5412345.375, 101)"),
                    HasSubstr("55 bytes -> 55 bytes")));
  const auto bytes = nlohmann::json::parse(sh("meshweld $DATA/torus.stl -o a.gltf --json").out)["bytes"];
  EXPECT_EQ(bytes["after"], folder.get("a.gltf").size() + folder.get("a.bin").size());
  EXPECT_EQ(nlohmann::json::parse(sh("meshweld a.gltf -o a.ply --json").out)["bytes"]["before"], bytes["after"]);
}

TEST_F(Appearance, BadValuesAreRefused) {
  for (const std::string option : {"--normals round", "--normals 181", "--normals nan", "--merge last", "--scale 0",
                                   "--scale inf", "--up z", "--up z:w"})
    EXPECT_THAT(error_of("meshweld $DATA/torus.stl -o a.ply " + option), HasSubstr(option.substr(0, option.find(' '))));
}

}  // namespace
}  // namespace meshweld::test
