// `--out-dir`, `--in-place`, `--check`, and joining with `-o`.
#include <nlohmann/json.hpp>

#include "meshweld/gtest.hpp"
#include "support/command.hpp"

namespace meshweld::test {
namespace {

using Json = nlohmann::json;
using testing::AllOf;
using testing::ElementsAre;
using testing::Not;

class Batch : public CommandTest {
 protected:
  std::string files_in(const std::string& name) const {
    return sh("cd " + name + " && find . -type f | LC_ALL=C sort | xargs").out;
  }

  /// A triangle at `x` whose material "skin" has a texture of its own.
  void put_tile(const std::string& name, int x) const {
    folder.put(name + "/" + name + ".obj", "mtllib look.mtl\nusemtl skin\nv " + std::to_string(x) +
                                               " 0 0\nv 0 1 0\nv 0 0 0\nv 0 0 0\nvt 0 0\nf 1/1 2/1 3/1\n");
    folder.put(name + "/look.mtl", "newmtl skin\nNs 7\nmap_Kd skin.png\n");
    folder.put(name + "/skin.png", "\x89PNG of " + name);
  }

  const std::string split = "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 0\nf 4 2 3\n";
};

TEST_F(Batch, AFolderIsMirroredAndABadFileStopsNothing) {
  for (const char* name : {"in/a.obj", "in/deep/er/c.OBJ", "in/.hidden/d.obj", "in/notes.txt"}) folder.put(name, split);
  folder.put("in/b.obj", "v 0 0 0\nf 1 2 3\n");
  const Outcome run = sh("gzip -c $DATA/torus.stl >in/e.stl.gz && meshweld in absent.ply --out-dir in/out");
  EXPECT_EQ(run.status, 2);
  EXPECT_THAT(run.err, AllOf(HasSubstr("in/a.obj -> in/out/a.obj: vertices 4 -> 3"),
                             HasSubstr("meshweld: in/b.obj:2: face uses"), HasSubstr("3 written, 2 failed")));
  EXPECT_EQ(files_in("in/out"), "./a.obj ./deep/er/c.OBJ ./e.stl.gz\n");
  EXPECT_EQ(sh("meshweld in/e.stl.gz -o e.stl.gz && cmp e.stl.gz in/out/e.stl.gz").status, 0);

  const Json again = Json::parse(sh("meshweld in --out-dir in/out --format ply --json").out);
  EXPECT_EQ(again["files"].size(), 4) << "the output folder is no input";
  EXPECT_EQ(again["files"][1],
            R"({"inputs": ["in/b.obj"], "error": "in/b.obj:2: face uses vertex 2, but there are 1"})"_json);
  EXPECT_EQ(again["files"][3]["output"], "in/out/e.ply");
  EXPECT_EQ(std::pair(again["files_changed"], again["files_failed"]), std::pair(Json(3), Json(1)));
}

TEST_F(Batch, ClashesAreRefusedBeforeAnyWork) {
  for (const char* name : {"x/a.obj", "y/a.obj", "x/0.obj", "y/a.ply"}) folder.put(name, split);
  EXPECT_THAT(error_of("meshweld x y --out-dir out"),
              HasSubstr("x/a.obj and y/a.obj would both be written to out/a.obj"));
  EXPECT_THAT(error_of("meshweld y --out-dir out --format stl"), HasSubstr("would both be written"));
  EXPECT_THAT(error_of("ln -s x/a.obj link.obj && meshweld x link.obj --in-place"), HasSubstr("would both be written"));
  EXPECT_THAT(error_of("meshweld x/a.obj --out-dir x"), HasSubstr("use --in-place"));
  EXPECT_THAT(error_of("mkdir empty && meshweld empty --check"), HasSubstr("there is no mesh file"));
  for (const char* flags : {"--check --in-place", "-o a.ply --out-dir out", "--check --format ply",
                            "--in-place --remap r.npy", "- --in-place", "--out-dir out --format xyz"})
    error_of("meshweld x " + std::string(flags));
  EXPECT_THAT(folder.names(), ElementsAre("empty", "link.obj", "x", "y"));
  EXPECT_EQ(folder.get("x/0.obj"), split);
}

TEST_F(Batch, CheckWritesNothingAndInPlaceTouchesOnlyWhatItNames) {
  const std::string tidy = "#  my   layout\r\nv 0.00 0 0\r\nv 1 0 0\r\nv 0 1 0\r\nf -3 -2 -1";
  folder.put("in/split.obj", split);
  folder.put("in/tidy.obj", tidy);
  const Outcome check = sh("meshweld in --check");
  EXPECT_EQ(check.status, 1);
  EXPECT_THAT(check.err, AllOf(HasSubstr("in/split.obj would change: vertices 4 -> 3"), Not(HasSubstr("tidy")),
                               HasSubstr("1 would change, 1 would not change")));
  EXPECT_EQ(folder.get("in/split.obj"), split);

  const Json report = Json::parse(sh("meshweld in --in-place --json").out);
  EXPECT_EQ(report["files"][0]["changed"], true);
  EXPECT_EQ(report["files"][1]["output"], nullptr);
  EXPECT_EQ(folder.get("in/split.obj"), "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n");
  EXPECT_EQ(folder.get("in/tidy.obj"), tidy);
  EXPECT_EQ(sh("meshweld in --check").status, 0);
  EXPECT_EQ(sh("meshweld - --check <in/tidy.obj").status, 0);
  EXPECT_EQ(sh("meshweld in absent.obj --check -t 5").status, 2);
}

TEST_F(Batch, CheckSeesEveryKindOfChangeAndPassesOnAWeldsOutput) {
  folder.put("uv.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nvt 0 0\nf 1/1 2/2 3/1\n");
  folder.put("quad.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 2 3\n");
  ASSERT_EQ(
      sh("cp $DATA/{cracked.stl,flat_cube.ply} . && meshweld cracked.stl -o a.glb && meshweld cracked.stl -o a.gltf")
          .status,
      0);
  for (const std::string job : {"uv.obj", "quad.obj", "cracked.stl -t auto", "flat_cube.ply --order sorted",
                                "flat_cube.ply --binary", "a.glb -t auto", "a.gltf -t auto"}) {
    EXPECT_EQ(sh("meshweld --check " + job).status, 1) << job;
    EXPECT_EQ(sh("meshweld --in-place " + job).status, 0) << job;
    EXPECT_EQ(sh("meshweld --check " + job).status, 0) << job;
  }
  EXPECT_EQ(sh("meshweld $DATA/torus.stl -o a.stl && meshweld a.stl --check").status, 0);
}

TEST_F(Batch, InPlaceKeepsTheFormatOfTheContentAndRefusesOneItCannotKeep) {
  folder.put("a.obj", split);
  EXPECT_EQ(sh("gzip -c a.obj >packed.ply && meshweld packed.ply --in-place && gzip -dc <packed.ply").out,
            "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n");
  folder.put("a.dae", "<COLLADA/>");
  EXPECT_THAT(error_of("meshweld a.dae --in-place"), HasSubstr("cannot write this format back whole"));
}

TEST_F(Batch, ABufferThatAnotherGltfUsesIsNotReplaced) {
  for (const auto& [make, twin] : {std::pair{"cp in/a.gltf in/twin.gltf", "in/twin.gltf"},
                                   {"gzip -c in/a.gltf >in/twin.gltf.gz", "in/twin.gltf.gz"},
                                   {"sed s,a.bin,in/a.bin, in/a.gltf >twin.gltf", "twin.gltf"}}) {
    const Outcome run = sh("rm -rf in; mkdir in && meshweld $DATA/cracked.stl -o in/a.gltf && " + std::string(make) +
                           " && meshweld in/a.gltf --in-place -t auto");
    EXPECT_THAT(run.err, HasSubstr("another file may use 'a.bin'"));
    EXPECT_THAT(read_mesh(folder / twin), SameMeshAs(read_mesh(sample("cracked.stl"))));
    EXPECT_EQ(read_mesh(folder / "in/a.gltf").vertex_count(), 144);
  }
}

TEST_F(Batch, ABufferOfItsOwnKeepsItsNameEvenThroughALink) {
  ASSERT_EQ(sh("mkdir in && meshweld $DATA/cracked.stl -o in/data.gltf && mv in/data.gltf in/a.gltf && ln -s in/a.gltf "
               "link.gltf && ln -s in/data.bin . &&"
               "meshweld link.gltf --in-place -t auto --allow-outside-references")
                .status,
            0);
  EXPECT_EQ(files_in("."), "./in/a.gltf ./in/data.bin\n");
  EXPECT_EQ(read_mesh(folder / "in/a.gltf").vertex_count(), 144);
}

TEST_F(Batch, InPlaceLeavesAFileThatWouldLoseSomething) {
  folder.put("a.obj", split + "unknown 3 4\n");
  EXPECT_THAT(error_of("meshweld a.obj --in-place"), HasSubstr("left as it is"));
  EXPECT_EQ(folder.get("a.obj"), split + "unknown 3 4\n");
  folder.put("b.off", "OFF 2 0 0\n5 5 5\n5 5 5\nthe summit\n");
  EXPECT_THAT(sh("meshweld b.off --check").err, HasSubstr("--in-place would refuse this file"));
}

TEST_F(Batch, SideFilesOfOneNameStayWithTheirModelsAndAreNamedAlikeEveryTime) {
  for (int k = 10; k < 40; ++k) put_tile("t" + std::to_string(k), k);
  ASSERT_EQ(
      sh("meshweld t*/*.obj --out-dir many && meshweld t*/*.obj --out-dir one --threads 1 && diff -r many one").status,
      0);
  EXPECT_THAT(folder.get("many/t39.obj"), HasSubstr("mtllib look-30.mtl"));
  EXPECT_THAT(folder.get("many/look-30.mtl"), HasSubstr("map_Kd skin-30.png"));
}

TEST_F(Batch, CopiedReferencesMakeAFolderThatStandsAlone) {
  put_tile("east", 1);
  put_tile("west", -1);
  folder.put("in/a.gltf", R"({"asset": {"version": "2.0"}, "images": [{"uri": "map.png"}, {"uri": "map.png"}]})");
  folder.put("in/map.png", "a map");
  ASSERT_EQ(sh("meshweld east/east.obj -o east/flat.ply && for run in 1 2; do meshweld east west in --out-dir out "
               "|| exit; done")
                .status,
            0);
  EXPECT_EQ(files_in("out"),
            "./a.gltf ./east.obj ./flat.ply ./look-2.mtl ./look.mtl ./map.png ./skin-2.png ./skin.png ./west.obj\n");
  EXPECT_EQ(sh("rm -r east west in; grep -ral '\\.\\./' out").out, "");
  EXPECT_EQ(sh("meshweld out/west.obj -o a.glb 2>&1 | grep warning").out, "");
  EXPECT_THAT(folder.get("a.glb"), HasSubstr("PNG of west"));
}

TEST_F(Batch, ALineSaysWhatWasDroppedOrKeptApart) {
  folder.put("a.obj", split + "f 1 4 2\n");
  EXPECT_THAT(sh("meshweld a.obj $DATA/flat_cube.ply --out-dir out").err,
              AllOf(HasSubstr("faces 2 -> 1 (dropped 1 degenerate)"), HasSubstr("16 kept apart by normal or color")));
}

TEST_F(Batch, GpuGivesTheSameFiles) {
  require_gpu();
  if (IsSkipped() || HasFatalFailure()) return;
  const Outcome run =
      sh("meshweld $DATA --out-dir gpu --device cuda -t auto --json && meshweld $DATA --out-dir cpu --device cpu -t "
         "auto && diff -r cpu gpu");
  ASSERT_EQ(run.status, 0) << run.err;
  const Json report = Json::parse(run.out);
  for (const Json& file : report["files"]) EXPECT_EQ(file["device"], "cuda:0");
  EXPECT_EQ(sh("meshweld diff $DATA/torus.stl $DATA/golden/torus_sorted.obj --device cuda -t 1e-4").status, 0);
}

using Join = Batch;

TEST_F(Join, TilesOfAnyFormatAreStitched) {
  folder.put("tiles/a.obj", "v 0 0 0\nv 0.1 0 0\nv 0.1 0.1 0\nf 1 2 3\n");
  folder.put("b.obj", "v 0 0 0\nv 0.1 0.1 0\nv 0 0.1 0\nf 1 2 3\n");
  for (int run = 0; run < 2; ++run) {
    const Json report =
        Json::parse(sh("meshweld b.obj -o tiles/b.stl && meshweld tiles -o tiles/all.obj --topology --json").out);
    EXPECT_THAT(report["inputs"], ElementsAre("tiles/a.obj", "tiles/b.stl"));
    EXPECT_EQ(report["topology"]["after"]["parts"], 1);
  }
  EXPECT_THAT(folder.get("tiles/all.obj"), HasSubstr("f 1 2 3\nv 0 0.1 0\nf 1 3 4\n"));
  EXPECT_THAT(sh("meshweld b.obj b.obj -o c.ply --per-object").err, HasSubstr("6 -> 6"));
  EXPECT_THAT(error_of("meshweld b.obj absent.obj -o d.ply"), HasSubstr("absent.obj: cannot open"));
  EXPECT_EQ(folder.names().count("d.ply"), 0);
}

TEST_F(Join, MaterialsOfOneNameAndTheirTexturesStayApart) {
  put_tile("east", 1);
  put_tile("west", -1);
  ASSERT_EQ(sh("meshweld east/east.obj west/west.obj west/west.obj -o all.obj").status, 0);
  EXPECT_THAT(sh("grep -E 'mtl|^f' all.obj | xargs").out,
              testing::ContainsRegex("^mtllib all.mtl usemtl skin f .* usemtl skin-2 f [^u]*$"));
  EXPECT_EQ(folder.get("all.mtl"),
            "newmtl skin\nNs 7\nmap_Kd east/skin.png\n\nnewmtl skin-2\nNs 7\nmap_Kd west/skin.png\n\n");
  ASSERT_EQ(sh("meshweld west/west.obj -o west/west.glb && meshweld east/east.obj west/west.glb -o all.glb").status, 0);
  EXPECT_THAT(folder.get("all.glb"), AllOf(HasSubstr("PNG of east"), HasSubstr("PNG of west"), HasSubstr("skin-2")));
}

TEST_F(Join, PlyTilesKeepTheirTextures) {
  put_tile("east", 1);
  put_tile("west", -1);
  ASSERT_EQ(sh("for t in east west; do meshweld $t/$t.obj -o $t/$t.ply --ascii; done; meshweld */*.ply -o all.ply && "
               "meshweld */*.ply -o all.obj")
                .status,
            0);
  EXPECT_THAT(folder.get("all.ply"), AllOf(HasSubstr("TextureFile east/skin.png\ncomment TextureFile west/skin.png"),
                                           HasSubstr("texnumber"), testing::EndsWith(" 1\n")));
  EXPECT_THAT(folder.get("all.mtl"), AllOf(HasSubstr("east/skin.png"), HasSubstr("west/skin.png")));
  EXPECT_THAT(sh("meshweld east/east.ply west/west.obj -o - --format ply --ascii").out,
              HasSubstr("TextureFile skin.png\ncomment TextureFile ../west/skin.png\n"));
}

}  // namespace
}  // namespace meshweld::test
