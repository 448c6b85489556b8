#include "meshweld/weld_file.hpp"

#include <sys/xattr.h>
#include <unistd.h>

#include "base/message.hpp"
#include "meshweld/diff.hpp"
#include "meshweld/meshweld_files.h"
#include "support/command.hpp"
#include "support/skinned.hpp"

namespace meshweld::test {
namespace {

class WeldFile : public CommandTest {
 protected:
  static constexpr const char* loose_obj = "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 0\nf 4 2 3\n";

  fs::path put_gltf_and_buffer(const std::string& stem) const {
    folder.put(stem + ".bin", skinned_buffer());
    return folder.put(stem + ".gltf", skinned_gltf(stem + ".bin"));
  }

  [[nodiscard]] std::uint64_t vertices_in(const std::string& name) const {
    return read_mesh(folder / name).vertex_count();
  }
};

TEST_F(WeldFile, GivesTheCommandsBytesForASkinnedModel) {
  const FileReport report = weld_file(folder.put("a.gltf", skinned_gltf()), folder / "library.glb");
  ASSERT_EQ(sh("meshweld a.gltf -o command.glb").status, 0);
  EXPECT_EQ(folder.get("library.glb"), folder.get("command.glb"));
  EXPECT_THAT(folder.get("library.glb"), HasSubstr("wave"));
  EXPECT_EQ(report.written.vertices, 4);
  EXPECT_THAT(report.losses, IsEmpty());
}

TEST_F(WeldFile, TakesTheOptionsOfTheWeldAlone) {
  const fs::path a = folder.put("a.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 1e-5 0 0\nf 4 2 3\n");
  EXPECT_EQ(weld_file(a, folder / "b.ply", {.tolerance = 1e-4}).vertices.after, 3);
  EXPECT_EQ(weld_file({a, a}, folder / "b.ply", {.tolerance = 1e-4}).vertices.after, 3);
  EXPECT_EQ(weld_file(a, folder / "b.ply", {}).vertices.after, 4);
}

TEST_F(WeldFile, JoinsChecksAndReplaces) {
  const fs::path a = folder.put("a.obj", loose_obj);
  const FileReport joined = weld_file({a, a}, folder / "both.ply", {.topology = true});
  EXPECT_EQ(joined.vertices.before, 8);
  EXPECT_EQ(joined.vertices.after, 3);
  EXPECT_EQ(joined.topology.value().after.open_edges, 0);

  EXPECT_EQ(weld_file(a, FileDestination::check()).changed, true);
  EXPECT_EQ(folder.get("a.obj"), loose_obj);
  EXPECT_EQ(weld_file(a, FileDestination::in_place()).output, a.string());
  EXPECT_EQ(vertices_in("a.obj"), 3);
  EXPECT_EQ(weld_file(a, FileDestination::check()).changed, false);
  EXPECT_THAT([&] { weld_file({a, a}, FileDestination::check()); }, fails_with(ErrorCode::invalid_argument, "joined"));
  EXPECT_TRUE(diff_files(a, folder.put("b.obj", loose_obj)).same());
}

TEST_F(WeldFile, TheTopologyBeforeIsTheInputsWhateverTheWeldDoes) {
  ASSERT_EQ(sh("meshweld $DATA/broken.stl -o broken.ply && meshweld $DATA/cracked.stl -o cracked.ply").status, 0);
  const auto counts = [](const MeshTopology& t) { return std::tuple(t.edges, t.open_edges, t.parts, t.volume); };
  for (const std::string name : {"broken", "cracked"}) {
    const MeshTopology expected = topology(read_mesh(folder / (name + ".ply")));
    for (const MeshWeldOptions& options : {MeshWeldOptions{}, {.tolerance = 2.0}, {.repair = true}}) {
      for (const fs::path& input : {sample(name + ".stl"), folder / (name + ".ply")}) {
        for (const char* output : {"b.ply", "b.stl"}) {
          const FileReport report = weld_file(input, folder / output, {.mesh = options, .topology = true});
          EXPECT_EQ(counts(report.topology.value().before), counts(expected)) << input << " to " << output;
        }
      }
    }
  }
}

TEST_F(WeldFile, AJoinBringsDeclaredUnitsTogether) {
  const fs::path obj = folder.put("a.obj", loose_obj);
  weld_file(obj, folder / "metres.glb");
  weld_file(folder / "metres.glb", folder / "millimetres.3mf");
  const FileReport joined = weld_file({folder / "metres.glb", folder / "millimetres.3mf"}, folder / "both.ply",
                                      {.mesh = {.tolerance = 1e-6}});
  EXPECT_EQ(joined.vertices.after, 3);
}

TEST_F(WeldFile, ErrorsNameOptionsAndTheCommandNamesFlags) {
  const fs::path a = folder.put("a.obj", loose_obj);
  EXPECT_THAT([&] { weld_file(a, folder / "b.obj", {.remap = a}); },
              fails_with(ErrorCode::invalid_argument, "`remap` would overwrite a mesh"));
  EXPECT_EQ(error_of("meshweld a.obj -o b.obj --remap a.obj"), "meshweld: --remap would overwrite a mesh\n");
}

TEST_F(WeldFile, AnyLossOfReadingRefusesAWeldInPlace) {
  const std::string ply = std::string("ply\nformat ascii 1.0\nelement vertex 2\n") + ply_xyz + "end_header\n";
  std::string stl = read_file(sample("cracked.stl"));
  stl[80] = static_cast<char>(stl[80] - 1);
  for (const auto& [name, bytes] : {std::pair{"a.ply", ply + "0 0 0\n0 0 0\n1 2 3\n"}, {"a.stl", stl}}) {
    const fs::path path = folder.put(name, bytes);
    const FileWeldOptions options{.mesh = {.tolerance = 0.01}};
    EXPECT_THAT([&] { weld_file(path, FileDestination::in_place(), options); },
                fails_with(ErrorCode::unsupported, "left as it is"));
    EXPECT_EQ(folder.get(name), bytes);
    EXPECT_EQ(weld_file(path, folder / "out.ply", options).losses.size(), 1);
  }
}

TEST_F(WeldFile, AFileOrBufferThatChangesMeanwhileIsLeftAlone) {
  for (const std::string changing : {"a.gltf", "a.bin"}) {
    const fs::path gltf = put_gltf_and_buffer("a");
    const std::string newer = folder.get(changing) + "    ";
    const auto meddle = [&](std::string_view stage) {
      if (stage == "weld") folder.put(changing, newer);
    };
    EXPECT_THAT([&] { weld_file(gltf, FileDestination::in_place(), {.on_stage = meddle}); },
                fails_with(ErrorCode::io_failure, "something else changed"));
    EXPECT_EQ(folder.get(changing), newer);
    EXPECT_EQ(vertices_in("a.gltf"), 6);
  }
}

TEST_F(WeldFile, ExtendedAttributesAndAccessListsStay) {
  const fs::path a = folder.put("a.obj", loose_obj);
  if (setxattr(a.c_str(), "user.tag", "red", 3, 0) != 0) GTEST_SKIP() << "this file system has no extended attributes";
  // Version 2, and entries of a kind, permissions and an id: the owner, user 1234, the group, the mask and the others.
  const auto entry = [](u16 kind, u16 permissions, u32 id = no_index) { return raw(kind, permissions, id); };
  const std::string list = raw(u32{2}) + entry(1, 6) + entry(2, 6, 1234) + entry(4, 4) + entry(16, 6) + entry(32, 0);
  const bool has_list = setxattr(a.c_str(), "system.posix_acl_access", list.data(), list.size(), 0) == 0;

  weld_file(a, FileDestination::in_place());
  const auto attribute = [&](const char* name) {
    std::string value(256, '\0');
    value.resize(std::max<ssize_t>(getxattr(a.c_str(), name, value.data(), value.size()), 0));
    return value;
  };
  EXPECT_EQ(vertices_in("a.obj"), 3);
  EXPECT_EQ(attribute("user.tag"), "red");
  EXPECT_EQ(attribute("system.posix_acl_access"), has_list ? list : "");
}

TEST_F(WeldFile, NoOutputTakesThePlaceOfAClosedStream) {
  const fs::path a = folder.put("a.obj", loose_obj);
  const int saved = dup(STDERR_FILENO);
  close(STDERR_FILENO);
  const auto log = [](std::string_view stage) {
    static_cast<void>(write(STDERR_FILENO, stage.data(), stage.size()) < 0);
  };
  weld_file(a, folder / "b.obj", {.on_stage = log});
  dup2(saved, STDERR_FILENO);
  close(saved);
  EXPECT_EQ(folder.get("b.obj"), "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n");
  EXPECT_EQ(sh("meshweld a.obj -v -o c.obj 2>&- <&- && cmp b.obj c.obj").status, 0);
  EXPECT_EQ(sh("meshweld a.obj -o - >&-").status, 2);
}

TEST_F(WeldFile, ABufferThatAnotherModelNamesInAnySpellingStays) {
  for (const std::string spelling : {"m\\u00f6bel.bin", "m%C3%B6bel.bin", ".\\/m\u00f6bel.bin"}) {
    const fs::path own = put_gltf_and_buffer("m\u00f6bel");
    folder.put("other.gltf", skinned_gltf(spelling));
    weld_file(own, FileDestination::in_place());
    EXPECT_EQ(folder.get("m\u00f6bel.bin"), skinned_buffer()) << spelling;
    EXPECT_EQ(vertices_in("m\u00f6bel.gltf"), 4);
  }
}

TEST_F(WeldFile, BytesAfterABuffersLengthAreALoss) {
  const fs::path gltf = put_gltf_and_buffer("a");
  folder.put("a.bin", skinned_buffer() + "tail");
  EXPECT_THAT([&] { weld_file(gltf, FileDestination::in_place()); }, fails_with(ErrorCode::unsupported, "4 bytes"));
  EXPECT_EQ(folder.get("a.bin"), skinned_buffer() + "tail");
}

TEST_F(WeldFile, AJoinLeavesTheBufferOfAnInput) {
  const fs::path earlier_output = put_gltf_and_buffer("out");
  const fs::path input = folder.put("below/a.gltf", skinned_gltf("../out.bin"));
  weld_file({input, folder.put("b.obj", loose_obj)}, earlier_output, {.allow_outside_references = true});
  EXPECT_EQ(folder.get("out.bin"), skinned_buffer());
}

TEST_F(WeldFile, APreviewNeverReplacesATextureAndAMissingOneIsALoss) {
  const fs::path obj =
      folder.put("a.obj", "mtllib a.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nusemtl m\nf 1/1 2/1 3/1\n");
  folder.put("a.mtl", "newmtl m\nmap_Kd a.png\n");
  for (const char* output : {"b.glb", "b.3mf"}) {
    EXPECT_THAT(weld_file(obj, folder / output).losses,
                testing::Contains(testing::Field(&Loss::what, HasSubstr("'a.png' is missing"))));
  }
  folder.put("a.png", "paint");
  EXPECT_THAT(error_of("meshweld a.obj -o b.obj --preview a.png"),
              HasSubstr("would overwrite a.png, which a.obj needs"));
  EXPECT_THAT(error_of("meshweld info a.obj --preview a.png"), HasSubstr("would overwrite a.png, which a.obj needs"));
  EXPECT_EQ(folder.get("a.png"), "paint");
}

/// strace fails the rename with that number, or kills the program as it starts.
TEST_F(WeldFile, AModelAndItsBufferAreOldOrNewWhereverTheRenamesStop) {
  if (sh("strace -o /dev/null true").status != 0) GTEST_SKIP() << "strace is missing, or may not trace here";
  for (const char* fault : {"error=EIO", "signal=KILL"}) {
    std::vector<std::uint64_t> vertices;
    for (int rename = 1; rename <= 4; ++rename) {
      put_gltf_and_buffer("a");
      const Outcome run =
          sh(message("ASAN_OPTIONS=detect_leaks=0 strace -f -o /dev/null -e 'inject=/^rename:{}:when={}' "
                     "meshweld a.gltf --in-place",
                     fault, rename));
      EXPECT_EQ(run.status == 0, rename == 4) << run.err;
      const Mesh mesh = read_mesh(folder / "a.gltf");
      vertices.push_back(mesh.vertex_count());
      EXPECT_TRUE(compare_meshes(mesh, Document::from_bytes(skinned_gltf()).flatten()).same()) << fault << rename;
    }
    EXPECT_THAT(vertices, ElementsAre(6, 4, 4, 4));
    EXPECT_THAT(folder.get("a.gltf"), HasSubstr("\"a.bin\""));
  }
}

TEST_F(WeldFile, AReplacedInputIsSyncedBeforeItsRename) {
  if (sh("strace -o /dev/null true").status != 0) GTEST_SKIP() << "strace is missing, or may not trace here";
  const auto calls_of = [&](const std::string& arguments) {
    folder.put("a.obj", loose_obj);
    return sh("ASAN_OPTIONS=detect_leaks=0 strace -f -o log -e 'trace=fsync,/^rename' meshweld a.obj " + arguments +
              " && grep -oE 'fsync|rename' log | xargs")
        .out;
  };
  EXPECT_EQ(calls_of("--in-place"), "fsync rename fsync\n");
  EXPECT_EQ(calls_of("-o ./a.obj"), "fsync rename fsync\n");
  EXPECT_EQ(calls_of("-o b.obj"), "rename\n");
}

TEST_F(WeldFile, ABatchGoesOnAfterABadFileAndTellsOfEachInOrder) {
  std::vector<std::string> names;
  for (char letter = 'a'; letter <= 'z'; ++letter) {
    const std::string stem = std::string("in/") + letter;
    folder.put(stem + ".bin", skinned_buffer());
    names.push_back(folder.put(stem + ".gltf", letter == 'c' ? "{" : skinned_gltf(stem.substr(3) + ".bin")));
  }
  std::vector<std::string> heard;
  const std::vector<fs::path> inputs{folder / "in"};
  const auto on_file = [&](const FileReport& file) { heard.push_back(file.inputs[0]); };
  const BatchReport report =
      on_threads(5, [&] { return weld_batch(inputs, FileDestination::in_place(), {}, on_file); });
  EXPECT_EQ(heard, names);
  EXPECT_EQ(report.changed, 25);
  EXPECT_EQ(report.failed, 1);
  EXPECT_THAT(report.files[2].error, HasSubstr("c.gltf:1: truncated"));
  EXPECT_EQ(vertices_in("in/z.gltf"), 4);

  FileWeldOptions cancelling;
  cancelling.mesh.weld.execution.on_progress = [](double /*done*/) { return false; };
  EXPECT_THAT([&] { on_threads(5, [&] { return weld_batch(inputs, folder / "out", cancelling); }); },
              fails_with(ErrorCode::cancelled, ""));
  EXPECT_THROW(weld_batch(inputs, FileDestination::check(), {}, [](const FileReport&) { throw std::logic_error(""); }),
               std::logic_error);
}

TEST_F(WeldFile, FromC) {
  const std::string input = sample("flat_cube.ply");
  const std::string output = folder / "a.ply";
  const std::array inputs{input.c_str()};
  const std::array ignore{"color"};
  const double angle = 90;
  meshweld_file_options options = MESHWELD_FILE_OPTIONS_INIT;
  options.ignore = ignore.data();
  options.ignore_count = ignore.size();
  options.normal_angle = &angle;
  meshweld_file_report* report = nullptr;
  ASSERT_EQ(meshweld_weld_file(inputs.data(), 1, output.c_str(), &options, &report), MESHWELD_OK);
  EXPECT_EQ(folder.get("a.ply"), read_file(sample("golden/smooth_cube.ply")));
  EXPECT_EQ(report->vertices_after, 8);
  EXPECT_THAT(report->json, HasSubstr("\"losses\": []"));
  meshweld_file_report_destroy(report);

  const std::string broken = sample("broken.stl");
  const std::array broken_inputs{broken.c_str()};
  meshweld_file_options repair = MESHWELD_FILE_OPTIONS_INIT;
  repair.repair_steps = MESHWELD_STEP_REPAIR;
  repair.require = MESHWELD_REQUIRE_SOLID;
  ASSERT_EQ(meshweld_weld_file(broken_inputs.data(), 1, output.c_str(), &repair, &report), MESHWELD_OK);
  EXPECT_EQ(folder.get("a.ply"), read_file(sample("golden/repaired.ply")));
  EXPECT_EQ(report->requirement_met, 1);
  meshweld_file_report_destroy(report);

  options.mode = MESHWELD_MODE_CHECK;
  EXPECT_EQ(meshweld_weld_file(inputs.data(), 1, output.c_str(), &options, &report), MESHWELD_INVALID_ARGUMENT);
  EXPECT_EQ(report, nullptr);
  const std::array absent{"absent.obj"};
  EXPECT_EQ(meshweld_weld_file(absent.data(), 1, output.c_str(), nullptr, nullptr), MESHWELD_IO_FAILURE);
  EXPECT_THAT(meshweld_last_error(), HasSubstr("absent.obj: cannot open"));
}

}  // namespace
}  // namespace meshweld::test
