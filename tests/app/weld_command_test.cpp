#include <nlohmann/json.hpp>

#include "support/command.hpp"

namespace meshweld::test {
namespace {

using Command = CommandTest;
using Json = nlohmann::json;
using testing::AllOf;

TEST_F(Command, TheSummaryGoesToStandardError) {
  const Outcome run = sh("meshweld $DATA/torus.stl -o a.ply --verbose");
  EXPECT_EQ(run.status, 0);
  EXPECT_EQ(run.out, "");
  EXPECT_THAT(run.err, AllOf(HasSubstr("vertices   864 -> 144"), HasSubstr("faces      288 -> 288"),
                             HasSubstr("bounds     (-4, -4, -1) to (4, 4, 1)"), HasSubstr("device     cpu"),
                             HasSubstr("(read ")));
  EXPECT_EQ(sh("meshweld $DATA/crate.obj -o a.stl --quiet").err, "");
}

TEST_F(Command, ASoupThatStaysOneGetsAHint) {
  EXPECT_THAT(sh("meshweld $DATA/cracked.stl -o a.ply").err, HasSubstr("positions differ slightly, and -t auto"));
  EXPECT_THAT(sh("meshweld $DATA/torus.stl -o a.ply").err, testing::Not(HasSubstr("-t auto")));
}

TEST_F(Command, HelpAndVersion) {
  EXPECT_THAT(sh("meshweld --help").out, AllOf(HasSubstr("--tolerance"), HasSubstr("Examples:")));
  EXPECT_EQ(sh("meshweld --version").out, std::string("meshweld ") + version() + "\n");
}

TEST_F(Command, AutoReportsAToleranceThatRepeatsTheRun) {
  const Json report = Json::parse(sh("meshweld $DATA/cracked.stl -o a.ply -t auto --topology --json").out);
  EXPECT_EQ(report["vertices"]["after"], 144);
  EXPECT_EQ(report["topology"]["before"]["open_edges"], 864);
  EXPECT_EQ(report["topology"]["after"]["watertight"], true);
  EXPECT_LE(report["largest_move"], report["tolerance"]);
  EXPECT_EQ(sh("meshweld $DATA/cracked.stl -o b.ply -t " + report["tolerance"].dump() + " && cmp a.ply b.ply").status,
            0);
}

TEST_F(Command, APercentageIsOfTheDiagonalAndALargeOneWarns) {
  folder.put("a.obj", "v 0 0 0\nv 30 40 0\nv 1 0 0\nf 1 2 3\n");
  EXPECT_THAT(sh("meshweld a.obj -o b.obj -t 2%").err,
              AllOf(HasSubstr("tolerance  1; the largest move was 1"), HasSubstr("collapsed 1 of 1 faces")));
}

TEST_F(Command, SaysWhyVerticesStayedApart) {
  EXPECT_THAT(sh("meshweld $DATA/flat_cube.ply -o a.ply").err,
              HasSubstr("16 more vertices share a position but differ in normal or color; hard edges need that"));
  EXPECT_THAT(sh("meshweld --ignore normal,color $DATA/flat_cube.ply -o a.ply").err, HasSubstr("24 -> 8"));
  EXPECT_THAT(sh("meshweld $DATA/flat_cube.ply -o a.ply --normal-angle 90 --attribute-tolerance color=500").err,
              HasSubstr("24 -> 8"));
  EXPECT_THAT(error_of("meshweld $DATA/flat_cube.ply -o a.ply --ignore norml"),
              HasSubstr("flat_cube.ply: there is no attribute 'norml'; this mesh has normal"));
}

TEST_F(Command, GltfIsWeldedPrimitiveByPrimitive) {
  EXPECT_THAT(sh("meshweld -q $DATA/crate.obj -o a.gltf && meshweld a.gltf -o b.glb --ignore NORMAL,texcoord_0").err,
              HasSubstr("24 -> 12"));
  EXPECT_THAT(error_of("meshweld a.gltf -o c.glb --ignore bones"), HasSubstr("no attribute 'bones'"));
  EXPECT_EQ(sh("meshweld a.gltf -o c.glb -t 100 --ignore all --drop-unused && meshweld c.glb -o c.obj").status, 0);
  EXPECT_EQ(
      sh("cp a.bin before && mv a.gltf z.gltf && meshweld z.gltf -o a.gltf --ignore all && cmp a.bin before").status,
      0);
}

TEST_F(Command, SideFilesNeverReplaceAnotherModels) {
  folder.put("a.bin", "mine");
  folder.put("a.mtl", "mine");
  EXPECT_EQ(
      sh("meshweld $DATA/torus.stl -o a.gltf && meshweld $DATA/crate.obj -o a.gltf && meshweld a.gltf -o a.obj").status,
      0);
  EXPECT_EQ(folder.get("a.bin") + folder.get("a.mtl"), "minemine");
  EXPECT_THAT(folder.names(), testing::ElementsAre("a-2.bin", "a-2.mtl", "a.bin", "a.gltf", "a.mtl", "a.obj"));
}

TEST_F(Command, OptionsThatCannotDoTheirJobSaySo) {
  EXPECT_THAT(error_of("meshweld $DATA/crate.obj -o a.glb --remap r.npy"), HasSubstr("--remap would not match"));
  EXPECT_THAT(sh("meshweld $DATA/crate.obj -o a.obj --normal-angle 10").err,
              HasSubstr("--normal-angle changes nothing"));
}

TEST_F(Command, FacesThatWereFlatAlreadyAreNotBlamedOnTheTolerance) {
  folder.put("a.obj", "v 0 0 0\nv 0 0 0\nv 1 0 0\nv 1.01 0 0\nf 1 2 3\n");
  EXPECT_THAT(sh("meshweld a.obj -o b.obj -t 0.1").err,
              AllOf(HasSubstr("dropped 1 degenerate"), testing::Not(HasSubstr("too large"))));
}

TEST_F(Command, TheRemapIsANumpyArray) {
  folder.put("a.obj", "v 5 0 0\nv 1 0 0\nv 5 0 0\n");
  sh("meshweld a.obj -o b.obj --order sorted --remap r.npy");
  const std::string npy = folder.get("r.npy");
  EXPECT_THAT(npy, testing::StartsWith(std::string("\x93NUMPY\1\0\x76\0", 10) +
                                       "{'descr': '<u4', 'fortran_order': False, 'shape': (3,), }"));
  EXPECT_EQ(npy.substr(127), std::string("\n\1\0\0\0\0\0\0\0\1\0\0\0", 13));
}

TEST_F(Command, PipesAndGzip) {
  EXPECT_EQ(sh("meshweld $DATA/torus.stl -o a.obj.gz && gzip -c $DATA/torus.stl | meshweld - -o - --format obj | cmp - "
               "<(gzip -dc a.obj.gz)")
                .status,
            0);
  EXPECT_EQ(sh("printf 'v 1 2 3\\nv 1 2 3\\n' | meshweld - -o -").out, "v 1 2 3\n");
}

TEST_F(Command, BadOptionsAreNamed) {
  for (const auto& [options, message] :
       std::vector<std::pair<std::string, std::string>>{{"-t -1", "--tolerance takes"},
                                                        {"-t nan", "--tolerance takes"},
                                                        {"-t inf%", "--tolerance takes"},
                                                        {"-t 1mm", "not '1mm'"},
                                                        {"--order last", "first or sorted"},
                                                        {"--threads -2", "--threads takes"},
                                                        {"--ascii --binary", "excludes"},
                                                        {"--attribute-tolerance uv", "NAME=D"},
                                                        {"--device cuda:99", "no usable CUDA GPU"},
                                                        {"--format xyz", "cannot write .xyz"},
                                                        {"--remap ./a.ply", "would overwrite"},
                                                        {"--remap - --json", "standard output"},
                                                        {"--frobnicate", "--frobnicate"}}) {
    EXPECT_THAT(error_of("meshweld $DATA/torus.stl -o a.ply " + options), HasSubstr(message));
  }
  EXPECT_THAT(error_of("meshweld"), HasSubstr("no input"));
  EXPECT_THAT(error_of("meshweld absent.stl -o a.ply"), HasSubstr("absent.stl: cannot open: No such file"));
  EXPECT_THAT(folder.names(), testing::IsEmpty());
}

TEST_F(Command, NamesStayTextInJsonAndOnATerminal) {
  folder.put("\x1B[2J\"\xFF.obj", "v nan 0 0\n");
  const Json report = Json::parse(sh("meshweld *.obj -o a.ply --json").out);
  EXPECT_EQ(report["inputs"][0], "\x1B[2J\"\uFFFD.obj");
  EXPECT_TRUE(report["bounds"].is_null());
  EXPECT_THAT(sh("meshweld *.obj -o a.ply").err, testing::StartsWith("\\x1b[2J\"\\xff.obj -> a.ply"));
}

}  // namespace
}  // namespace meshweld::test
