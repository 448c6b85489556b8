// `info`, `diff` and `--preview`.
#include <nlohmann/json.hpp>

#include "support/command.hpp"
#include "support/images.hpp"

namespace meshweld::test {
namespace {

using Json = nlohmann::json;
using testing::AllOf;
using Info = CommandTest;
using Diff = CommandTest;

// Two triangles, a repeat, a fin on their shared edge and a flat face; and an object of one point.
constexpr const char* untidy =
    "o fan\nv 0 0 0\nv 2 0 0\nv 0 3 0\nv 2 0 0\nv 0 -3 0\nv 0 0 4\nv nan 0 0\n"
    "f 1 2 3\nf 4 1 5\nf 3 1 4\nf 1 2 6\nf 2 4 3\no dot\nv 9 9 9\n";

TEST_F(Info, CountsEverything) {
  folder.put("a.obj", untidy);
  Json info = Json::parse(sh("meshweld info a.obj --json").out);
  EXPECT_EQ(info["vertices"], R"({"count": 8, "unused": 2, "not_finite": 1, "duplicate": 1, "mergeable": 1})"_json);
  EXPECT_EQ(info["faces"], R"({"count": 5, "triangles": 5, "degenerate": 1, "duplicate": 1})"_json);
  EXPECT_EQ(info["bounds"]["centroid"][2], 13.0 / 7);
  info["bounds"].erase("centroid");
  EXPECT_EQ(info["bounds"],
            R"({"min": [0, -3, 0], "max": [9, 9, 9], "min_index": [0, 4, 0], "max_index": [7, 7, 7]})"_json);
  EXPECT_EQ(info["objects"], R"([{"name": "fan", "faces": 5, "bounds": {"min": [0, -3, 0], "max": [2, 3, 4]}},
                                 {"name": "dot", "faces": 0, "bounds": {"min": [9, 9, 9], "max": [9, 9, 9]}}])"_json);
  const Json merged = R"({"open_edges": 4, "non_manifold_edges": 1, "parts": 1, "watertight": false})"_json;
  for (const auto& [key, value] : merged.items()) EXPECT_EQ(info["topology"]["merged"][key], value) << key;
}

TEST_F(Info, PredictsTheWeld) {
  const Json cube = Json::parse(sh("gzip -c $DATA/flat_cube.ply | meshweld info - --json").out);
  EXPECT_EQ(cube["format"], "ply");
  EXPECT_EQ(cube["vertices"]["duplicate"], 16);
  EXPECT_EQ(cube["vertices"]["mergeable"], 0);
  EXPECT_EQ(cube["attributes"][1], R"({"name": "color", "on": "vertex", "type": "uint8", "components": 3})"_json);
  EXPECT_EQ(Json::parse(sh("meshweld info $DATA/cracked.stl --json").out)["auto_tolerance"],
            Json::parse(sh("meshweld $DATA/cracked.stl -o a.ply -t auto --json").out)["tolerance"]);
}

TEST_F(Info, TheTextGoesToStandardOutputAndStaysText) {
  folder.put("a.obj", "o \xC2\x9BJ\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n");
  const Outcome run = sh("meshweld info a.obj --verbose");
  EXPECT_THAT(run.out, AllOf(HasSubstr("\\xc2\\x9bJ: 1 face"), HasSubstr("x spans 1, from vertex 0 to vertex 1"),
                             HasSubstr("3 open and 0 non-manifold"), HasSubstr("mw1-")));
  EXPECT_THAT(run.err, HasSubstr("(read "));
  folder.put("none.obj", "# nothing\no a\n");
  EXPECT_THAT(sh("meshweld info none.obj --preview a.png").out, HasSubstr("bounds     empty"));
}

TEST_F(Diff, AFileEqualsItsWeldInAnyOrderAndFormat) {
  for (const std::string name : {"torus.stl", "cracked.stl", "crate.obj", "flat_cube.ply"}) {
    for (const std::string output : {"a.obj", "a.ply --order sorted", "a.glb"}) {
      const std::string both = "$DATA/" + name + " " + output.substr(0, 5);
      const Outcome run =
          sh(("meshweld $DATA/" + name).append(" -o ").append(output).append(" && meshweld diff ").append(both));
      EXPECT_EQ(run.status, 0) << run.out;
      EXPECT_THAT(run.out, HasSubstr("are the same mesh"));
    }
  }
}

TEST_F(Diff, AMovedVertexAFlippedFaceAndAChangedUvAreEachExplained) {
  ASSERT_EQ(sh("cp $DATA/crate.* . && meshweld crate.obj -o a.obj").status, 0);
  for (const auto& [edit, count, explanation] :
       {std::tuple{"s/^v 1 1 1$/v 1 1.25 1/", "3 of 6",
                   "face 1 of a.obj, at (1, 1, 1), moved by 0.25 from face 1 of b.obj"},
        {"s|^f 1/1/1 2/2/1 3/3/1 4/4/1|f 4/4/1 3/3/1 2/2/1 1/1/1|", "1 of 6",
         "face 0 of a.obj, at (0, 0, 1), is flipped"},
        {"s|^f 1/1/1 2/2/1|f 1/1/1 2/1/1|", "1 of 6", "face 0 of a.obj, at (0, 1, 1), differs in uv by 1 "}}) {
    const Outcome run = sh("sed '" + std::string(edit) + "' a.obj >b.obj && meshweld diff a.obj b.obj");
    EXPECT_EQ(run.status, 1);
    EXPECT_THAT(run.out, AllOf(HasSubstr(std::string("faces that differ: ") + count), HasSubstr(explanation)));
  }
  EXPECT_EQ(sh("meshweld diff a.obj b.obj --ignore uv").status, 0);
  EXPECT_EQ(sh("meshweld diff a.obj b.obj --attribute-tolerance uv=1").status, 0);
  EXPECT_EQ(
      Json::parse(sh("meshweld diff a.obj b.obj --json").out)["mismatches"],
      R"([{"element": "face", "kind": "attribute", "index_a": 0, "index_b": 0, "position": [0, 1, 1], "deviation": 1, "attribute": "uv"}])"_json);
}

TEST_F(Diff, Tolerances) {
  EXPECT_THAT(sh("meshweld diff $DATA/torus.stl $DATA/cracked.stl").out,
              HasSubstr("largest deviation: position 0.001"));
  EXPECT_EQ(sh("meshweld diff $DATA/torus.stl $DATA/cracked.stl -t 0.002").status, 0);
  EXPECT_EQ(sh("meshweld diff $DATA/torus.stl - -t 0.02% <$DATA/cracked.stl").status, 0);
  folder.put("huge.obj", "v 1e300 0 0\nv -1e300 1e300 0\n");
  EXPECT_EQ(sh("meshweld diff huge.obj huge.obj -t 1%").status, 0);
  const Outcome quiet = sh("meshweld diff -q $DATA/torus.stl $DATA/cracked.stl -t 0.001%");
  EXPECT_EQ(std::tuple(quiet.status, quiet.out, quiet.err), std::tuple(1, "", ""));
}

TEST_F(Diff, AnAttributeOnOneSideIsADifferenceAndTroubleIsStatusTwo) {
  const Outcome run = sh("meshweld -q $DATA/crate.obj -o a.stl; meshweld diff $DATA/crate.obj a.stl");
  EXPECT_EQ(run.status, 1);
  EXPECT_THAT(run.err, HasSubstr("--ignore normal,uv compares the rest"));
  EXPECT_THAT(error_of("meshweld diff a.stl absent.ply"), HasSubstr("absent.ply: cannot open"));
  EXPECT_THAT(error_of("meshweld diff a.stl"), HasSubstr("two files"));
  EXPECT_THAT(error_of("meshweld diff - -"), HasSubstr("only one input"));
  EXPECT_THAT(error_of("meshweld diff a.stl a.stl -t auto"), HasSubstr("or a percentage"));
}

class Preview : public CommandTest {
 protected:
  /// How many pixels of the left or the right view have just this colour.
  int count(int panel, std::array<int, 3> colour) const {
    const Image image = decode_image(folder.get("a.png"));
    int found = 0;
    for (int p = 40 * image.width; p < 520 * image.width; ++p)
      found += 2 * (p % image.width) / image.width == panel && image.pixels.at(p) == colour ? 1 : 0;
    return found;
  }

  static constexpr std::array red{225, 20, 20}, blue{0, 90, 255}, white{255, 255, 255};
  static constexpr std::array green{0, 150, 60}, orange{240, 130, 0}, purple{170, 0, 200};
};

TEST_F(Preview, CracksAreRedBeforeAndGoneAfter) {
  for (const std::string job : {"$DATA/cracked.stl -o b.ply", "a.glb -o b.glb"}) {
    ASSERT_EQ(sh("meshweld $DATA/cracked.stl -o a.glb && meshweld -t auto --preview a.png " + job).status, 0);
    EXPECT_GT(count(0, red), 1000);
    EXPECT_EQ(count(1, red) + count(1, blue), 0);
    EXPECT_LT(count(1, white), 512 * 480 * 3 / 4);
  }
  EXPECT_EQ(sh("meshweld a.glb -o b.glb -t auto --threads 1 --preview - | cmp - a.png").status, 0);
}

TEST_F(Preview, UnderAToleranceAnStlShowsOnlyItsCracks) {
  ASSERT_EQ(sh("meshweld $DATA/torus.stl -o b.ply -t auto --preview a.png").status, 0);
  EXPECT_EQ(count(0, red), 0);
}

TEST_F(Preview, NonManifoldEdgesAreBlue) {
  folder.put("a.obj",
             "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\nv 0 -1 0\nv 0 0 0\nv nan 1 1\nf 1 2 3\nf 1 2 4\nf 6 2 5\nf 7 7 7\n");
  ASSERT_EQ(sh("meshweld info a.obj --preview a.png").status, 0);
  EXPECT_EQ(count(0, blue), 0);
  EXPECT_GT(count(1, blue), 50);
}

TEST_F(Preview, EachKindOfDefectIsMarkedUntilItIsRepaired) {
  ASSERT_EQ(sh("meshweld $DATA/broken.stl -o b.ply --repair --preview a.png").status, 0);
  for (const auto& colour : {red, blue, green, orange, purple}) {
    EXPECT_GT(count(0, colour), 0);
    EXPECT_EQ(count(1, colour), 0);
  }
}

TEST_F(Preview, ATinyHoleShowsFromItsSide) {
  // A tetrahedron of 100 mm whose tip, 0.01 mm wide, is missing.
  folder.put("a.obj",
             "v 100 0 0\nv 0 100 0\nv 0 0 100\nv 0.01 0 0\nv 0 0.01 0\nv 0 0 0.01\n"
             "f 1 2 3\nf 2 1 4 5\nf 3 2 5 6\nf 1 3 6 4\n");
  ASSERT_EQ(sh("meshweld info a.obj --preview a.png --view -1,-1,-1").status, 0);
  EXPECT_GT(count(1, red), 30);
  ASSERT_EQ(sh("meshweld info a.obj --preview a.png --view 1,1,1").status, 0);
  EXPECT_EQ(count(1, red), 0);
}

TEST_F(Preview, ItShowsStoredColoursAndNormals) {
  // A green triangle whose normals point at the light, and away from it.
  for (const auto& [normal, shade] : {std::pair{"-0.3 0.5 0.81", 255}, {"0.3 -0.5 -0.81", 102}}) {
    folder.put("a.obj",
               std::string("v 0 0 0 0 1 0\nv 1 0 0 0 1 0\nv 0 1 0 0 1 0\nvn ") + normal + "\nf 1//1 2//1 3//1\n");
    ASSERT_EQ(sh("meshweld a.obj -o b.obj --preview a.png --view 0,0,1").status, 0);
    EXPECT_GT(count(1, {0, shade, 0}), 50000);
  }
}

TEST_F(Preview, TheCreasesOfNewNormalsAreNotMarked) {
  ASSERT_EQ(sh("meshweld $DATA/broken.stl -o b.ply --repair --normals 30 --preview a.png").status, 0);
  EXPECT_EQ(count(1, red) + count(1, blue), 0);
}

TEST_F(Preview, NeverOverwritesAMeshAndFailsWithIt) {
  EXPECT_THAT(error_of("cp $DATA/torus.stl a.png && meshweld info a.png --preview ./a.png"),
              HasSubstr("would overwrite a mesh"));
  EXPECT_THAT(error_of("meshweld a.png -o b.ply --preview other.stl"), HasSubstr("end in .png"));
  EXPECT_THAT(error_of("meshweld a.png -o b.ply --preview absent/b.png"), HasSubstr("cannot write"));
  EXPECT_THAT(folder.names(), testing::ElementsAre("a.png"));
}

using OtherFiles = CommandTest;

TEST_F(OtherFiles, TheDescriptionOfOur3mfComesBackAsComments) {
  folder.put("a.obj", "# nuts & <bolts>\n# second line\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n");
  EXPECT_EQ(sh("meshweld a.obj -o a.3mf -q && meshweld info a.3mf").err, "");
  EXPECT_THAT(sh("meshweld a.3mf -o b.obj").err, testing::Not(HasSubstr("leaves out")));
  EXPECT_THAT(folder.get("b.obj"), HasSubstr("# nuts & <bolts>\n# second line\n"));
}

TEST_F(OtherFiles, ADescriptionMayBeEmptyOrInTheDeclaredEncoding) {
  folder.put("a.model",
             "<?xml version='1.0' encoding='ISO-8859-1'?>"
             "<model xmlns='http://schemas.microsoft.com/3dmanufacturing/core/2015/02'>"
             "<metadata name='Description'/><metadata name='Description'>5 \xB5m</metadata>"
             "<resources><object id='1'><mesh><vertices><vertex x='0' y='0' z='0'/><vertex x='1' y='0' z='0'/>"
             "<vertex x='0' y='1' z='0'/></vertices><triangles><triangle v1='0' v2='1' v3='2'/></triangles></mesh>"
             "</object></resources><build><item objectid='1'/></build></model>");
  ASSERT_EQ(sh("meshweld a.model -o a.obj").status, 0);
  EXPECT_THAT(folder.get("a.obj"), testing::StartsWith("# 5 \xC2\xB5m\n"));
}

TEST_F(OtherFiles, AStepModelIsCalledOneButAnIfcIsNot) {
  const auto with_schema = [](const std::string& schema) {
    return "ISO-10303-21;\nHEADER;\nFILE_SCHEMA(('" + schema + "'));\nENDSEC;\n";
  };
  for (const std::string name : {"a.step", "a.stp", "a.stl"}) {
    folder.put(name, with_schema("AUTOMOTIVE_DESIGN"));
    EXPECT_THAT(error_of("meshweld info " + name), HasSubstr("this is a STEP model")) << name;
  }
  folder.put("a.ifc", with_schema("IFC2X3"));
  EXPECT_THAT(error_of("meshweld info a.ifc"), testing::Not(HasSubstr("STEP model")));
}

}  // namespace
}  // namespace meshweld::test
