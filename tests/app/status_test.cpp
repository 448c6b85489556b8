// Status 0 means that all was done, and that no other file was harmed.
#include <nlohmann/json.hpp>

#include "support/command.hpp"

namespace meshweld::test {
namespace {

using testing::AllOf;
using testing::Not;

class Status : public CommandTest {
 protected:
  static constexpr const char* split_square =
      "v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 0 0\nv 1 1 0\nv 0 1 0\nf 1 2 3\nf 4 5 6\n";

  /// A glTF of one triangle in m.bin, with these further members in its primitive and at its top.
  void put_gltf(const std::string& in_primitive, const std::string& at_top = "") const {
    const std::array<float, 9> corners{0, 0, 0, 1, 0, 0, 0, 1, 0};
    folder.put("m.bin", {reinterpret_cast<const char*>(corners.data()), sizeof corners});
    folder.put("m.gltf", R"({"asset": {"version": "2.0"}, "scenes": [{"nodes": [0]}], "nodes": [{"mesh": 0}],
        "accessors": [{"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3"}],
        "bufferViews": [{"buffer": 0, "byteLength": 36}], "buffers": [{"uri": "m.bin", "byteLength": 36}],)" +
                             at_top + R"("meshes": [{"primitives": [{)" + in_primitive +
                             R"("attributes": {"POSITION": 0}}]}]})");
  }

  static constexpr const char* outlined = R"("extensions": {"CESIUM_primitive_outline": {}},)";
};

TEST_F(Status, AnInputIsNotOverwrittenWithALoss) {
  const std::string lossy = std::string(split_square) + "crease 4 5\n";
  folder.put("a.obj", lossy);
  folder.put("b.obj", split_square);
  ASSERT_EQ(sh("ln -s a.obj link.obj").status, 0);
  for (const std::string run : {"a.obj -o ./a.obj", "a.obj -o link.obj", "- -o a.obj <a.obj", "b.obj a.obj -o a.obj",
                                "a.obj -o a.obj --memory-limit 1K"}) {
    EXPECT_THAT(error_of("meshweld " + run), HasSubstr("left as it is, since something would be lost")) << run;
    EXPECT_EQ(folder.get("a.obj"), lossy);
  }
  EXPECT_EQ(sh("meshweld a.obj -o c.obj && meshweld b.obj -o b.obj").status, 0);
}

TEST_F(Status, NoFileThatAnInputNamesIsOverwritten) {
  put_gltf(
      "",
      R"("images": [{"uri": "coat%20a.png"}], "extensions": {"EXT_structural_metadata": {"schemaUri": "s.json"}},)");
  folder.put("o.obj", std::string("mtllib lib/o.mtl\n") + split_square);
  folder.put("lib/o.mtl", "newmtl a\nmap_Ks -bm 2 shine.png\n");
  folder.put("models/up.obj", std::string("mtllib ../lib/o.mtl\n") + split_square);
  folder.put("p.ply",
             "ply\nformat ascii 1.0\ncomment TextureFile skin.png\nelement vertex 0\n"
             "property float x\nproperty float y\nproperty float z\nend_header\n");
  for (const char* name : {"coat a.png", "s.json", "lib/shine.png", "skin.png"}) folder.put(name, "mine");
  for (const std::string run :
       {"m.gltf -o x.ply --preview 'coat a.png'", "m.gltf -o x.glb --remap m.bin", "m.gltf -o s.json --format ply",
        "info m.gltf --preview 'coat a.png'", "o.obj -o x.ply --remap lib/o.mtl",
        "o.obj -o x.ply --preview lib/shine.png", "models/up.obj -o x.ply --preview lib/shine.png",
        "o.obj p.ply -o x.ply --preview skin.png", "o.obj -o x.ply --remap lib/o.mtl --memory-limit 1K"})
    EXPECT_THAT(error_of("meshweld " + run), AllOf(HasSubstr("would overwrite"), HasSubstr(" needs"))) << run;
  EXPECT_EQ(sh("cat 'coat a.png' s.json lib/shine.png skin.png").out, "minemineminemine");
  EXPECT_EQ(sh("touch x.png && meshweld m.gltf -o x.ply --preview x.png").status, 0);
}

TEST_F(Status, ALossCountsThoughTheFileIsLeftAsItIs) {
  folder.put("a.off", "OFF 1 0 0\n5 5 5\nthe summit\n");
  EXPECT_EQ(sh("meshweld a.off --check").status, 0);
  EXPECT_EQ(sh("meshweld a.off --check --require lossless").status, 1);
}

TEST_F(Status, NoSceneIsScaledBeyondFloats) {
  folder.put("a.obj", "v 0 0 0\nv 9 0 0\nv 0 9 0\nf 1 2 3\n");
  for (const std::string name : {"a.glb", "a.3mf"}) {
    ASSERT_EQ(sh("meshweld a.obj -o " + name).status, 0);
    EXPECT_THAT(error_of("meshweld --in-place --scale 1e38 " + name), HasSubstr("too large for a float"));
  }
}

TEST_F(Status, CommentsThatA3mfReaderWouldRefuseAreALoss) {
  folder.put("a.obj", "# kept\n# " + std::string(70000, 'a') + "\n" + split_square);
  EXPECT_THAT(sh("meshweld a.obj -o a.3mf").err, HasSubstr("comments beyond their first 60,000 bytes"));
  EXPECT_THAT(sh("meshweld a.3mf -o - --format obj").out, AllOf(HasSubstr("# kept"), Not(HasSubstr("aaaa"))));
}

TEST_F(Status, ADescriptorIsWrittenWhereItStands) {
  folder.put("a.obj", "v 1 2 3\n");
  for (const std::string path : {"/dev/fd/5", "/proc/self/fd/5", "link"}) {
    const Outcome run =
        sh("ln -sf /dev/fd/5 link; echo before >log; exec 5>>log 6<log; rm log;"
           "meshweld a.obj -q -o " +
           path + " && cat <&6");
    EXPECT_EQ(run.out, "before\nv 1 2 3\n") << path;
    EXPECT_THAT(folder.names(), testing::ElementsAre("a.obj", "link"));
  }
}

TEST_F(Status, PipesThatDoNotBlockAreWaitedFor) {
  const std::string unblock = "dd iflag=nonblock oflag=nonblock count=0 status=none";
  const Outcome run = sh("(sleep 0.2; seq 50000 | sed 's/.*/v & 0 0/') | (" + unblock +
                         "; meshweld - -o - -q) |"
                         "(sleep 0.5; wc -l)");
  EXPECT_EQ(run.out, "50000\n") << run.err;
}

TEST_F(Status, AnInputThatShrinksIsNamed) {
  // The run maps its input, and then waits for a reader of its output.
  const Outcome run =
      sh("seq 50000 | sed 's/.*/v & 0 0/' >a.obj; mkfifo pipe; meshweld a.obj -o pipe --format ply --json &"
         "until grep -qs a.obj /proc/$!/maps; do sleep 0.01; done; truncate -s 0 a.obj; cat pipe; wait $!");
  EXPECT_EQ(run.status, 2);
  EXPECT_EQ(nlohmann::json::parse(run.out)["error"], "a.obj: it shrank or became unreadable while it was read");
}

TEST_F(Status, WhatCannotBeDoneEverywhereIsAnError) {
  put_gltf(outlined);
  for (const std::string option :
       {"--normals 30", "--repair", "-t 0.1", "--drop-unused", "--require solid", "--topology"}) {
    EXPECT_THAT(error_of("meshweld m.gltf -o a.glb " + option),
                AllOf(HasSubstr("cannot be carried out"), HasSubstr("CESIUM")))
        << option;
  }
  EXPECT_EQ(sh("meshweld m.gltf -o a.glb --scale 2").status, 0);

  put_gltf(R"("mode": 5,)");
  EXPECT_THAT(error_of("meshweld m.gltf -o a.glb --normals 30"),
              HasSubstr("--normals cannot be carried out on triangle strips"));
  EXPECT_THAT(error_of("meshweld m.gltf -o a.glb --require manifold"), HasSubstr("triangle strips"));
  EXPECT_EQ(sh("meshweld m.gltf -o a.glb -t 0.1 && meshweld m.gltf -o a.ply --normals 30").status, 0);
  EXPECT_THAT(error_of("echo 'v 0 0 0' | meshweld - -o a.ply --normals 30"), HasSubstr("there are no faces"));
}

TEST_F(Status, CurvesAndCreasesKeepTheirVerticesOrAreRefused) {
  folder.put("split.obj", std::string(split_square) + "t crease 2/1/0 4 5 2.0\n");
  folder.put("whole.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\ncurv 0 1 1 2\n");
  for (const std::string limit : {"", " --memory-limit 1K"}) {
    EXPECT_THAT(error_of("meshweld split.obj -o a.obj" + limit), HasSubstr("the 't' lines go by vertex numbers"));
    EXPECT_EQ(sh("meshweld whole.obj -o a.obj --scale 2 --require lossless" + limit).status, 0);
  }
}

TEST_F(Status, AScaleThatOverflowsIsRefused) {
  for (const std::string scale : {"1e39", "1e38", "1e-46"})
    EXPECT_THAT(error_of("meshweld $DATA/broken.stl -o a.stl --scale " + scale), HasSubstr("for a float")) << scale;
  EXPECT_THAT(error_of("echo 'v 1e300 0 0' | meshweld - -o a.obj --scale 1e20"), HasSubstr("too large for a double"));
}

TEST_F(Status, AFolderRunSaysWhatItSkips) {
  folder.put("in/a.obj", split_square);
  for (const char* name : {"in/b.dae", "in/deep/c.3ds", "in/notes.txt", "in/.hidden.obj"}) folder.put(name, "");
  ASSERT_EQ(sh("ln -s a.obj in/d.obj; ln -s deep in/e").status, 0);
  const Outcome run = sh("meshweld in --in-place");
  EXPECT_EQ(run.status, 0);
  EXPECT_THAT(run.err,
              AllOf(HasSubstr("in/b.dae: skipped, since meshweld cannot write this format back whole; --format"),
                    HasSubstr("in/deep/c.3ds: skipped"), HasSubstr("in/d.obj: skipped, since it is a link"),
                    HasSubstr("in/e: skipped"), HasSubstr("1 changed; 4 more skipped"), Not(HasSubstr("notes")),
                    Not(HasSubstr("hidden"))));
  EXPECT_EQ(nlohmann::json::parse(sh("meshweld in --check --json").out)["skipped"][0]["file"], "in/b.dae");
  EXPECT_THAT(sh("rm in/b.dae; meshweld in -o all.ply").err, HasSubstr("c.3ds: skipped"));
  EXPECT_THAT(sh("meshweld info in").err, HasSubstr("c.3ds: skipped"));
  EXPECT_THAT(error_of("meshweld in/deep --check"), HasSubstr("c.3ds is skipped, since"));
}

TEST_F(Status, RequireLosslessFailsOnALossAndOnWhatIsPassedThrough) {
  EXPECT_EQ(sh("meshweld $DATA/torus.stl -o a.stl --require lossless --require solid").status, 0);
  const Outcome lossy = sh("meshweld $DATA/crate.obj -o a.stl --require lossless,solid -q");
  EXPECT_EQ(lossy.status, 1);
  EXPECT_THAT(lossy.err, AllOf(HasSubstr("a.stl: not lossless: this format cannot hold"), Not(HasSubstr("not solid"))));
  EXPECT_THAT(
      sh("meshweld $DATA/cracked.stl -o a.stl --require manifold --require watertight --require lossless -q").err,
      AllOf(HasSubstr("a.stl: not watertight:"), Not(HasSubstr("lossless"))));

  put_gltf(outlined);
  const Outcome passed = sh("meshweld m.gltf --check --require lossless --json");
  EXPECT_EQ(passed.status, 1);
  EXPECT_EQ(nlohmann::json::parse(passed.out)["files"][0]["passed_through"].size(), 1);

  folder.put("b.obj", std::string(split_square) + "unknown 4 5\n");
  EXPECT_THAT(sh("meshweld b.obj --check --require lossless").err, HasSubstr("not lossless: the 'unknown' lines"));
  EXPECT_THAT(error_of("meshweld info b.obj --require lossless"), HasSubstr("goes with a weld"));
}

}  // namespace
}  // namespace meshweld::test
