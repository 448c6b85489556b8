// Repairs from file to file, their reports and hints, and `--require`.
#include <nlohmann/json.hpp>

#include "support/command.hpp"

namespace meshweld::test {
namespace {

using testing::AllOf;
using testing::Not;

class RepairCommand : public CommandTest {
 protected:
  nlohmann::json report_of(const std::string& arguments) const {
    return nlohmann::json::parse(sh("meshweld " + arguments + " --json").out);
  }
};

constexpr const char* tetrahedra_at_one_point =
    "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\nf 1 3 2\nf 1 2 4\nf 2 3 4\nf 3 1 4\n"
    "v 0 0 0\nv -1 0 0\nv 0 -1 0\nv 0 0 -1\nf 5 6 7\nf 5 8 6\nf 6 8 7\nf 7 8 5\n";

TEST_F(RepairCommand, TheSampleBecomesThreeSolidsInEachIndexedFormat) {
  for (const std::string name : {"a.ply", "a.obj", "a.3mf", "a.off", "a.glb"}) {
    ASSERT_EQ(sh("meshweld $DATA/broken.stl --repair --require solid -o " + name).status, 0) << name;
    const nlohmann::json stored = report_of("info " + name)["topology"]["stored"];
    EXPECT_EQ(stored["solid"], true) << name;
    EXPECT_EQ(stored["parts"], 3) << name;
    EXPECT_EQ(sh("meshweld --repair --check " + name).status, 0) << name;
  }
  EXPECT_NEAR(report_of("info a.ply")["topology"]["stored"]["volume"], 40 * 24 * 16 + 12 * 12 * 12 + 8 * 8 * 8, 4);
}

TEST_F(RepairCommand, ASolidStaysOneAsStl) {
  for (const std::string encoding : {"--binary", "--ascii"}) {
    ASSERT_EQ(sh("meshweld $DATA/broken.stl -o a.stl --repair --require clean " + encoding).status, 0);
    EXPECT_EQ(report_of("info a.stl")["topology"]["merged"]["parts"], 3);
    EXPECT_EQ(sh("meshweld info a.stl --require clean && meshweld a.stl --check --repair").status, 0);
  }
}

TEST_F(RepairCommand, TheSummaryNamesTheOptionThatFillsAndWhatItFilled) {
  folder.put("a.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 9\nf 1 2 4\nf 2 3 4\nf 3 1 4\n");
  EXPECT_THAT(sh("meshweld a.obj -o b.obj --repair").err,
              AllOf(HasSubstr("and 1.41 wide"), HasSubstr("--fill-holes auto would")));
  EXPECT_THAT(sh("meshweld a.obj -o b.obj --fill-holes auto").err,
              AllOf(HasSubstr("1 hole, 1.41 wide, with 1 face"), HasSubstr("solid      no -> yes")));
  EXPECT_EQ(report_of("info a.obj")["diagnosis"]["remedy_fill_holes"], "auto");
}

TEST_F(RepairCommand, AHoleBetweenPrimitivesIsFilled) {
  folder.put("a.mtl", "newmtl oak\nKd 1 0 0\nnewmtl iron\nKd 0 0 1\n");
  folder.put("a.obj",
             "mtllib a.mtl\nv 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\nv 0 0 1\nvt 0 0\nvt 1 0\nvt 0 1\n"
             "usemtl oak\nf 1/1 2/2 5/3\nf 2/2 3/1 5/3\nusemtl iron\nf 3 4 5\nf 4 1 5\n");
  ASSERT_EQ(sh("meshweld a.obj -o a.glb && meshweld a.glb -o b.glb --fill-holes all --require clean").status, 0);
  const nlohmann::json info = report_of("info b.glb");
  EXPECT_NEAR(info["topology"]["merged"]["volume"], 1.0 / 3, 1e-6);
  EXPECT_EQ(info["materials"].size(), 2);
}

TEST_F(RepairCommand, SelfIntersectionsAreCountedAndGated) {
  folder.put("a.obj",
             "v 0 0 0\nv 4 0 0\nv 0 4 0\nv 0 0 4\nf 1 3 2\nf 1 2 4\nf 2 3 4\nf 3 1 4\n"
             "v 1 1 1\nv 5 1 1\nv 1 5 1\nv 1 1 5\nf 5 7 6\nf 5 6 8\nf 6 7 8\nf 7 5 8\n");
  EXPECT_EQ(report_of("info a.obj")["self_intersections"], 4);
  EXPECT_EQ(report_of("a.obj -o b.ply --repair")["self_intersections"], nullptr);
  const Outcome solid = sh("meshweld a.obj -o b.ply --require solid");
  EXPECT_EQ(solid.status, 0);
  EXPECT_THAT(solid.err, HasSubstr("4 self-intersecting faces, first at"));
  EXPECT_EQ(sh("meshweld a.obj -o b.ply --require clean").status, 1);
  EXPECT_THAT(sh("meshweld info a.obj -q --require clean").err, HasSubstr("not clean: 4 self-intersecting faces"));
}

TEST_F(RepairCommand, AnObjIsJudgedByItsIndicesAndARepairClosesThem) {
  ASSERT_EQ(sh("meshweld $DATA/spacer.stl -o flat.ply --normals flat").status, 0);
  EXPECT_EQ(sh("meshweld flat.ply -o a.obj --require solid").status, 1);
  EXPECT_EQ(sh("meshweld flat.ply -o a.obj --repair --require solid").status, 0);
  EXPECT_EQ(report_of("info a.obj")["topology"]["stored"]["solid"], true);
  EXPECT_EQ(sh("meshweld diff flat.ply a.obj").status, 0);
}

TEST_F(RepairCommand, AFolderRunEndsWithWhatIsNotSolid) {
  ASSERT_EQ(sh("mkdir in && cp $DATA/broken.stl in").status, 0);
  folder.put("in/open.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n");
  EXPECT_THAT(sh("meshweld in --in-place --repair").err,
              HasSubstr("1 of 2 results are solid\n  in/open.obj: not solid: 1 hole"));
  EXPECT_EQ(report_of("in --check --repair")["files_solid"], 1);
}

TEST_F(RepairCommand, InfoListsNoDefectOfSolidsThatAreStoredApart) {
  folder.put("two.obj", tetrahedra_at_one_point);
  EXPECT_THAT(sh("meshweld info two.obj").out, AllOf(HasSubstr("watertight, solid"), Not(HasSubstr("defects"))));
}

TEST_F(RepairCommand, ObjectsThatAFormatStoresApartAreJudgedApart) {
  for (const std::string name : {"a.glb", "a.gltf"}) {
    const std::string weld = "$DATA/crate.obj --require solid -o " + name;
    const Outcome run = sh("meshweld " + weld);
    EXPECT_EQ(run.status, 1) << name;
    EXPECT_THAT(run.err, HasSubstr("which this format stores apart")) << name;
    const nlohmann::json report = report_of(weld);
    EXPECT_EQ(report["surface_spans_objects"], true) << name;
    EXPECT_EQ(report["topology"]["after"]["open_edges"], 8) << name;  // The rim of the box, and that of the lid.
    EXPECT_EQ(report["diagnosis"], report_of("info --require solid " + name)["stored_diagnosis"]) << name;
  }
  for (const std::string name : {"a.3mf", "a.obj", "a.off", "a.ply", "a.stl"}) {
    EXPECT_EQ(sh("meshweld $DATA/crate.obj --require solid -o " + name).status, 0) << name;
    EXPECT_EQ(sh("meshweld info --require solid " + name).status, 0) << name;
  }
  EXPECT_THAT(sh("meshweld info a.3mf --require solid").out, testing::ContainsRegex("required +solid: yes"));
}

TEST_F(RepairCommand, GroupsPartAGltfButNotA3mfAndMaterialsPartNeither) {
  const auto tetrahedron_with = [](const std::string& statement) {
    return "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\nf 1 3 2\nf 1 2 4\n" + statement + "\nf 2 3 4\nf 3 1 4\n";
  };
  folder.put("groups.obj", tetrahedron_with("g half"));
  folder.put("materials.obj", tetrahedron_with("usemtl iron"));
  for (const auto& [input, output, status] :
       {std::tuple("groups.obj", "a.glb", 1), std::tuple("groups.obj", "a.3mf", 0),
        std::tuple("materials.obj", "a.glb", 0), std::tuple("materials.obj", "a.3mf", 0)}) {
    const std::string weld = std::string("meshweld --require solid ") + input + " -o " + output;
    EXPECT_EQ(sh(weld).status, status) << weld;
    EXPECT_EQ(sh(std::string("meshweld info --require solid ") + output).status, status) << weld;
  }
}

TEST_F(RepairCommand, PolygonsAreJudgedAsTheTrianglesThatAreWritten) {
  // Two quads share the corners 1, 2 and 3, and each is cut from 1 to 3.
  folder.put("a.obj", "v 0 0 0\nv 1 -1 0\nv 2 0 0\nv 1 1 1\nv 1 1 -1\nf 1 2 3 4\nf 3 2 1 5\nf 1 4 5\nf 3 5 4\n");
  for (const auto& [name, status] : {std::pair("b.obj", 0), {"b.3mf", 0}, {"b.glb", 1}, {"b.stl", 1}}) {
    EXPECT_EQ(sh(std::string("meshweld a.obj --require manifold -o ") + name).status, status) << name;
    EXPECT_EQ(sh(std::string("meshweld info --require manifold ") + name).status, status) << name;
    EXPECT_EQ(sh(std::string("meshweld a.obj --manifold --require manifold -o ") + name).status, 0) << name;
  }
}

TEST_F(RepairCommand, InfoGatesOnDefectsAlone) {
  ASSERT_EQ(sh("mkdir in && cp $DATA/torus.stl $DATA/flat_cube.ply in").status, 0);
  ASSERT_EQ(sh("meshweld $DATA/broken.stl -o in/touching.3mf --repair").status, 0);
  ASSERT_EQ(sh("meshweld $DATA/broken.stl -o in/creased.glb --repair --normals 30").status, 0);
  EXPECT_EQ(sh("meshweld in --check").status, 0);
  folder.put("in/spare.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\nv 0 0 1\nf 1 3 2\nf 1 2 4\nf 2 3 4\nf 1 4 3\n");
  EXPECT_EQ(sh("meshweld in --check").status, 1);
  EXPECT_EQ(sh("meshweld info in --require solid").status, 0);

  ASSERT_EQ(sh("cp $DATA/cracked.stl in").status, 0);
  const Outcome run = sh("meshweld info in --require watertight --quiet");
  EXPECT_EQ(run.status, 1);
  EXPECT_EQ(run.out, "");
  EXPECT_THAT(run.err, AllOf(HasSubstr("cracked.stl: not watertight: "), Not(HasSubstr("torus"))));
  EXPECT_EQ(report_of("info in --require watertight")["files_unmet"], 1);
  EXPECT_EQ(report_of("info in/cracked.stl")["requirement_met"], nullptr);
  EXPECT_EQ(sh("meshweld info in absent.ply --require solid").status, 2);
}

TEST_F(RepairCommand, InfoRequiresWhatTheIndicesSay) {
  const Outcome unwelded = sh("meshweld info $DATA/crate.obj --require watertight");
  EXPECT_EQ(unwelded.status, 1);
  EXPECT_THAT(unwelded.err, HasSubstr("with equal positions merged, it would be"));
  EXPECT_EQ(sh("meshweld info $DATA/crate.obj --require manifold").status, 0);
}

TEST_F(RepairCommand, CreasesDoNotReadAsDamage) {
  const std::string weld = "$DATA/spacer.stl -o a.glb --repair --normals 30";
  EXPECT_THAT(sh("meshweld " + weld).err,
              AllOf(HasSubstr("open 0 -> 0,"), HasSubstr("seams      192 edges"), HasSubstr("parts      1 -> 1\n"),
                    HasSubstr("solid      yes -> yes\n")));
  EXPECT_THAT(sh("meshweld $DATA/spacer.stl --out-dir out --format glb --repair --normals 30").err,
              HasSubstr("open edges 0 -> 0"));
  EXPECT_EQ(report_of(weld)["topology"]["after"]["open_edges"], 192);
}

TEST_F(RepairCommand, AGapThatNothingUsesGetsAWarning) {
  const std::string weld = "meshweld $DATA/cracked.stl -o a.ply --max-gap 0.5";
  EXPECT_THAT(sh(weld).err, HasSubstr("--max-gap changes nothing without --stitch"));
  for (const char* user : {" --stitch", " --repair", " --topology"})
    EXPECT_THAT(sh(weld + user).err, Not(HasSubstr("warning"))) << user;
}

TEST_F(RepairCommand, AutoSaysWhenItLeavesEdgesOpen) {
  folder.put("open.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n");
  EXPECT_THAT(sh("meshweld open.obj -o a.obj -t auto").err, AllOf(HasSubstr("auto chose 0"), HasSubstr("--max-gap")));
  for (const std::string closed : {"torus.stl", "flat_cube.ply", "crate.obj"})
    EXPECT_THAT(sh("meshweld -o a.glb -t auto $DATA/" + closed).err, Not(HasSubstr("auto chose 0"))) << closed;
}

TEST_F(RepairCommand, ATipThatAStitchCutsAwayIsMergedAndNotLeftUnused) {
  // The last face fills a sharp notch. Its tip is far nearer to the notch's sides than to the notch's own tip.
  folder.put("a.obj",
             "v 0.008 0 0\nv 1 0.2 0\nv 0 1 0\nv -1 0 0\nv 0 -1 0\nv 1 -0.205 0\nv 0 0 0\nv 1 -0.2 0\n"
             "f 1 2 3\nf 1 3 4\nf 1 4 5\nf 1 5 6\nf 7 8 2\n");
  ASSERT_EQ(sh("meshweld a.obj -o b.obj --stitch --max-gap 0.01 --remap r.npy").status, 0);
  const nlohmann::json info = report_of("info b.obj");
  EXPECT_EQ(info["topology"]["stored"]["open_edges"], 5);
  EXPECT_EQ(info["vertices"]["unused"], 0);
  EXPECT_EQ(sh("tail -c 32 r.npy | od -An -tu4 -w32 | xargs").out, "0 1 2 3 4 5 0 5\n");
}

TEST_F(RepairCommand, SeamsDoNotOpenA3mf) {
  ASSERT_EQ(sh("meshweld $DATA/flat_cube.ply -o a.3mf --repair").status, 0);
  EXPECT_EQ(report_of("info a.3mf")["topology"]["stored"]["solid"], true);
  EXPECT_EQ(report_of("info a.3mf")["attributes"][0]["name"], "color");
}

TEST_F(RepairCommand, CreasesDoNotJoinWhatWasSplit) {
  const nlohmann::json report = report_of("$DATA/broken.stl -o a.glb --repair --normals 30 --require solid");
  EXPECT_EQ(report["requirement_met"], true);
  EXPECT_EQ(report["diagnosis"]["topology"]["parts"], 3);
  EXPECT_THAT(sh("meshweld $DATA/broken.stl -o a.ply --repair -q && meshweld a.ply -o b.ply --require solid").err,
              HasSubstr("add --manifold"));
  EXPECT_EQ(sh("meshweld a.ply --check --require solid").status, 0);
  EXPECT_EQ(sh("meshweld a.ply --check --manifold --require solid").status, 0);
}

TEST_F(RepairCommand, RequireGatesAFolder) {
  ASSERT_EQ(sh("mkdir in && cp $DATA/torus.stl $DATA/broken.stl in").status, 0);
  const Outcome run = sh("meshweld in --check --require solid --quiet");
  EXPECT_EQ(run.status, 1);
  EXPECT_THAT(run.err, AllOf(HasSubstr("broken.stl: not solid"), Not(HasSubstr("torus"))));
  EXPECT_EQ(report_of("in --check --require watertight")["files_unmet"], 1);
  EXPECT_EQ(sh("meshweld in --out-dir out --format 3mf --repair --require solid").status, 0);
}

TEST_F(RepairCommand, InfoTakesSeveralFilesAndGoesOnAfterABadOne) {
  EXPECT_THAT(error_of("meshweld info $DATA/torus.stl absent.ply"), HasSubstr("absent.ply"));
  const nlohmann::json batch = report_of("info absent.ply $DATA/broken.stl");
  EXPECT_EQ(batch["files_failed"], 1);
  EXPECT_EQ(batch["files"][1]["diagnosis"]["real_holes"], 0);
  EXPECT_THAT(sh("meshweld info $DATA/broken.stl").out, AllOf(HasSubstr("T-junctions"), HasSubstr("--repair would")));
}

TEST_F(RepairCommand, APlainWeldSaysWhenItPinchesAndAHoleGetsNoHint) {
  folder.put("two.obj", tetrahedra_at_one_point);
  EXPECT_THAT(sh("meshweld two.obj -o a.obj").err, HasSubstr("--manifold keeps them apart"));
  EXPECT_EQ(report_of("two.obj -o a.obj --topology")["defects"],
            R"([{"kind": "non_manifold_vertex", "position": [0, 0, 0], "size": 0}])"_json);
  EXPECT_EQ(report_of("two.obj -o a.obj --manifold")["topology"]["after"]["solid"], true);

  folder.put("open.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n");
  EXPECT_THAT(sh("meshweld open.obj -o a.obj --topology").err, AllOf(HasSubstr("1 hole at"), Not(HasSubstr("--"))));
}

TEST_F(RepairCommand, AutoDoesNotMakeABowTie) {
  // A crack of 0.001 between two pairs of triangles, and a third pair whose tip comes as near to them.
  folder.put("a.obj",
             "v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\nf 1 2 3\nf 1 3 4\n"
             "v 1.001 0 0\nv 2 0 0\nv 2 1 0\nv 1.001 1 0\nf 5 6 7\nf 5 7 8\n"
             "v 0 0 0.001\nv -1 0 1\nv -1 -1 1\nv 0 -1 1\nf 9 10 11\nf 9 11 12\n");
  EXPECT_EQ(report_of("a.obj -o b.obj -t auto")["tolerance"], 0);
  const nlohmann::json stitched = report_of("a.obj -o b.obj --stitch")["topology"]["after"];
  EXPECT_EQ(stitched["parts"], 2);
  EXPECT_EQ(stitched["non_manifold_vertices"], 0);
}

TEST_F(RepairCommand, PolygonsGroupsMaterialsAndTheRemapComeThrough) {
  folder.put("a.mtl", "newmtl oak\nnewmtl iron\n");
  folder.put("a.obj",
             "mtllib a.mtl\nv 0 0 0\nv 2 0 0\nv 2 1 0\nv 0 1 0\nv 1 0 0\nv 1 -1 0\nv 0 0 0\n"
             "vt 0 0\nvt 1 0\nvt 1 1\nvt 0 1\n"
             "g top\nusemtl oak\nf 1/1 2/2 3/3 4/4\ng under\nusemtl iron\nf 5 7 6\nf 2 5 6\n");
  ASSERT_EQ(sh("meshweld a.obj -o b.obj --repair --remap r.npy").status, 0);
  EXPECT_THAT(folder.get("b.obj"),
              AllOf(HasSubstr("vt 0.5 0\n"), HasSubstr("g top\nusemtl oak\n"), HasSubstr("f 1/1 2/5 3/2 4/3 5/4\n"),
                    HasSubstr("g under\nusemtl iron\nf 2 1 6\nf 3 2 6\n")));
  EXPECT_EQ(sh("tail -c 28 r.npy | od -An -tu4 -w28 | xargs").out, "0 2 3 4 1 5 0\n");
}

TEST_F(RepairCommand, CracksBetweenPrimitivesCloseUnlessThatIsSwitchedOff) {
  folder.put("a.mtl", "newmtl oak\nKd 1 0 0\nnewmtl iron\nKd 0 0 1\n");
  folder.put("a.obj",
             "mtllib a.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\nv 1.0005 0 0\nv 0 1 0\nv 0 0 1\n"
             "usemtl oak\nf 1 3 2\nf 1 2 4\nf 3 1 4\nusemtl iron\nf 5 6 7\n");
  ASSERT_EQ(sh("meshweld a.obj -o a.glb").status, 0);
  const Outcome apart = sh("meshweld a.glb -o b.glb --stitch --require solid --no-across-primitives");
  EXPECT_EQ(apart.status, 1);
  EXPECT_THAT(apart.err, HasSubstr("which --no-across-primitives leaves open"));
  for (const std::string how : {"--stitch", "-t 0.001 --across-primitives"}) {
    ASSERT_EQ(sh("meshweld a.glb -o b.glb --require solid " + how).status, 0) << how;
    const nlohmann::json info = report_of("info b.glb");
    EXPECT_EQ(info["topology"]["merged"]["solid"], true);
    EXPECT_EQ(info["materials"].size(), 2);
  }
}

TEST_F(RepairCommand, BadValuesAreRefused) {
  for (const std::string option :
       {"--max-gap wide", "--max-gap -1", "--require closed", "--fill-holes some", "--view 1,2", "--view 0,0,0"})
    EXPECT_THAT(error_of("meshweld $DATA/torus.stl -o a.ply --repair --preview a.png " + option),
                HasSubstr(option.substr(0, option.find(' '))));
  EXPECT_THAT(folder.names(), testing::IsEmpty());
}

}  // namespace
}  // namespace meshweld::test
