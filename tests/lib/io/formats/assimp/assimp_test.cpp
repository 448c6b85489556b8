// Assimp as an independent reader of our files, and as the route to other formats.
#include <assimp/postprocess.h>
#include <assimp/scene.h>
#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <assimp/Exporter.hpp>
#include <assimp/Importer.hpp>
#include <csignal>
#include <thread>

#include "formats/assimp/isolate.hpp"
#include "meshweld/bounds.hpp"
#include "meshweld/gtest.hpp"
#include "meshweld/weld_file.hpp"
#include "support/files.hpp"
#include "support/meshes.hpp"
#include "system/child_process.hpp"

namespace meshweld::test {
namespace {

class Scene : public MeshTest {
 protected:
  static Mesh welded_sample(const std::string& name) {
    Mesh mesh = read_mesh(sample(name));
    weld_mesh(mesh);
    return mesh;
  }

  /// The positions of all corners, as Assimp reads them.
  std::vector<aiVector3D> corners_in(const std::string& bytes, const char* extension) {
    const aiScene* scene =
        importer.ReadFileFromMemory(bytes.data(), bytes.size(), aiProcess_ValidateDataStructure, extension);
    if (scene == nullptr) throw std::runtime_error(importer.GetErrorString());
    std::vector<aiVector3D> corners;
    const aiMesh& mesh = *scene->mMeshes[0];
    for (const aiFace& face : std::span(mesh.mFaces, mesh.mNumFaces)) {
      for (const unsigned index : std::span(face.mIndices, face.mNumIndices)) corners.push_back(mesh.mVertices[index]);
    }
    return corners;
  }

  Assimp::Importer importer;
};

TEST_F(Scene, AssimpReadsOurPlyAndGlb) {
  const auto expected = corners_in(read_file(sample("torus.stl")), "stl");
  for (const char* format : {"ply", "glb"}) {
    EXPECT_TRUE(corners_in(write(welded_sample("torus.stl"), format), format) == expected) << format;
    EXPECT_EQ(importer.GetScene()->mMeshes[0]->mNumVertices, 144);
  }
  EXPECT_EQ(corners_in(write(welded_sample("torus.stl"), "ply", {.encoding = Encoding::ascii}), "ply").size(),
            expected.size());
}

TEST_F(Scene, TransformsNamesAndMaterialsComeThrough) {
  const Folder folder;
  ASSERT_NE(importer.ReadFile(sample("crate.obj"), aiProcess_Triangulate), nullptr);
  const std::unique_ptr<aiScene> scene(importer.GetOrphanedScene());
  for (aiNode* node : std::span(scene->mRootNode->mChildren, scene->mRootNode->mNumChildren))
    node->mTransformation.a4 = 10;
  for (const auto& [id, name] : {std::pair{"collada", "a.dae"}, {"fbxa", "a.fbx"}, {"3mf", "a.3mf"}}) {
    ASSERT_EQ(Assimp::Exporter().Export(scene.get(), id, folder / name), aiReturn_SUCCESS);
    Mesh mesh = read_mesh(folder / name);
    weld_mesh(mesh, {.ignore = {"all"}});
    EXPECT_EQ(mesh.vertex_count(), 8) << name;
    EXPECT_EQ(mesh.faces.size(), 12) << name;
    if (std::string(id) == "3mf") continue;  // Its exporter writes neither transforms nor names.
    EXPECT_EQ(bounds(mesh.positions.view()).min[0], 10) << name;
    EXPECT_THAT(write(mesh, "obj"), testing::AllOf(HasSubstr("o lid"), HasSubstr("usemtl iron"))) << name;
  }
}

TEST_F(Scene, TheWeldSurvivesInDae) {
  const std::string dae = write(welded_sample("torus.stl"), "dae");
  EXPECT_THAT(dae, testing::ContainsRegex("positions-array\" count=\"432\""));
  EXPECT_THAT(dae, HasSubstr("<created>2000-01-01T00:00:00</created>"));
  const auto expected = corners_in(read_file(sample("torus.stl")), "stl");
  const auto corners = corners_in(dae, "dae");
  ASSERT_EQ(corners.size(), expected.size());
  for (std::size_t c = 0; c < corners.size(); ++c) ASSERT_TRUE(corners[c].Equal(expected[c], 1e-6F));
}

/// A DAE whose geometry "g" has a triangle for each "0 1 2" in `corners`.
std::string dae_file(const std::string& asset, const std::string& nodes, const std::string& library = "",
                     const std::string& corners = "0 1 2") {
  return message(R"(<?xml version="1.0"?>
<COLLADA xmlns="http://www.collada.org/2005/11/COLLADASchema" version="1.4.1"><asset>{}</asset>
<library_geometries><geometry id="g"><mesh><source id="p">
<float_array id="a" count="9">100 200 300 0 0 0 100 0 0</float_array>
<technique_common><accessor source="#a" count="3" stride="3"><param name="X" type="float"/>
<param name="Y" type="float"/><param name="Z" type="float"/></accessor></technique_common></source>
<vertices id="v"><input semantic="POSITION" source="#p"/></vertices>
<triangles count="{}"><input semantic="VERTEX" source="#v" offset="0"/><p>{}</p></triangles></mesh></geometry>
</library_geometries><library_nodes>{}</library_nodes>
<library_visual_scenes><visual_scene id="s"><node id="top">{}</node></visual_scene></library_visual_scenes>
<scene><instance_visual_scene url="#s"/></scene></COLLADA>)",
                 asset, std::ranges::count(corners, '0'), corners, library, nodes);
}

constexpr const char* dae_triangle = R"(<instance_geometry url="#g"/>)";

TEST_F(Scene, DaeKeepsItsNumbersAndSaysWhatTheyMean) {
  const Mesh mesh = read("a.dae", dae_file(R"(<unit meter="0.01"/><up_axis>Z_UP</up_axis>)", dae_triangle));
  EXPECT_THAT(numbers<float>(mesh.positions), ElementsAre(100, 200, 300, 0, 0, 0, 100, 0, 0));
  EXPECT_THAT(numbers<float>(read("a.glb", write(mesh, "glb")).positions), ElementsAre(1, 3, -2, 0, 0, 0, 1, 0, 0));
  const std::string dae = write(mesh, "dae");
  EXPECT_THAT(dae, testing::AllOf(HasSubstr("meter=\"0.01\""), HasSubstr("Z_UP"), HasSubstr("100 200 300"),
                                  Not(HasSubstr("Assimp"))));
  const Mesh plain = read("a.dae", dae_file("", dae_triangle));
  EXPECT_THAT(write(plain, "dae"), testing::AllOf(Not(HasSubstr("<unit")), Not(HasSubstr("<up_axis"))));

  const Mesh torus = welded_sample("torus.stl");
  EXPECT_THAT(read("a.dae", write(torus, "dae")), SameMeshAs(torus, {.ignore = {"material"}}));
}

TEST_F(Scene, FbxAnd3dsKeepTheirNumbersAndSayWhatTheyMean) {
  const Folder folder;
  const std::string dae = dae_file("", dae_triangle);
  const aiScene* scene = importer.ReadFileFromMemory(dae.data(), dae.size(), 0, "dae");
  ASSERT_EQ(Assimp::Exporter().Export(scene, "fbxa", folder / "a.fbx"), aiReturn_SUCCESS);
  ASSERT_EQ(Assimp::Exporter().Export(scene, "3ds", folder / "a.3ds"), aiReturn_SUCCESS);
  const Mesh fbx = read_mesh(folder / "a.fbx");
  const Mesh studio = read_mesh(folder / "a.3ds");
  for (const Mesh* mesh : {&fbx, &studio}) EXPECT_THAT(bounds(mesh->positions.view()).max, ElementsAre(100, 200, 300));
  EXPECT_EQ(origin_of(fbx).frame.metres_per_unit, 0.01);
  EXPECT_EQ(origin_of(fbx).frame.up, UpAxis::y);
  EXPECT_EQ(origin_of(studio).frame.up, UpAxis::z);
}

TEST_F(Scene, NothingIsMadeUpOrDroppedInSilence) {
  EXPECT_THAT(refusal("a.dae", dae_file("", "<node><translate>0 1 0</translate><node/></node>")),
              HasSubstr("a.dae: Assimp finds no geometry"));
  read("a.dae", dae_file("", std::string(dae_triangle) + R"(<instance_geometry url="#absent"/>)"));
  EXPECT_THAT(warnings, testing::ContainsRegex("Assimp says: .*absent"));
}

TEST_F(Scene, ABadFileIsOnlyAnError) {
  EXPECT_THAT(refusal("a.fbx", "not a scene"), HasSubstr("a.fbx: Assimp cannot read it"));
  const std::string inside_itself = R"(<instance_node url="#n"/>)";
  EXPECT_THAT(refusal("a.dae", dae_file("", inside_itself, "<node id=\"n\">" + inside_itself + "</node>")),
              testing::StartsWith("a.dae: Assimp"));
  std::string corners;
  std::string instances;
  for (int k = 0; k < 10'000; ++k) corners += "0 1 2 ";
  for (int k = 0; k < 2'000; ++k) instances += message("<node>{}</node>", dae_triangle);
  EXPECT_THAT(refusal("a.dae", dae_file("", instances, "", corners)),
              testing::ContainsRegex("2000 instances .* more than the limit"));
}

TEST_F(Scene, ManyThreadsReadAtOnce) {
  std::vector<std::jthread> threads;
  threads.reserve(4);
  for (int t = 0; t < 4; ++t) {
    threads.emplace_back([dae = dae_file("", dae_triangle)] {
      for (int k = 0; k < 3; ++k) EXPECT_EQ(io::read_whole({"a.dae", dae}).faces.size(), 1);
    });
  }
}

TEST_F(Scene, APreviewReplacesNoMapOfAnyKind) {
  aiScene* scene = nullptr;
  const std::string obj = write(welded_sample("torus.stl"), "obj");
  aiCopyScene(importer.ReadFileFromMemory(obj.data(), obj.size(), 0, "obj"), &scene);
  const aiString shine(std::string("shine.png"));
  scene->mMaterials[scene->mMeshes[0]->mMaterialIndex]->AddProperty(&shine, AI_MATKEY_TEXTURE_SPECULAR(0));
  const Folder folder;
  Assimp::Exporter().Export(scene, "collada", folder / "a.dae");
  aiFreeScene(scene);
  const fs::path map = folder.put("shine.png", "mine");
  EXPECT_THAT([&] { weld_file(folder / "a.dae", folder / "a.ply", {.preview = map}); },
              fails_with(ErrorCode::invalid_argument, "would overwrite"));
}

TEST(Wire, ADamagedMeshIsRefused) {
  const auto receive = [](u32 last_corner, std::size_t cut) {
    const std::array<float, 3> point{1, 2, 3};
    const std::string mesh = io::encode_mesh({make_column("position", view_of(point, 3)), {}, {{0, 0, last_corner}}});
    const std::string bytes = raw(u64{mesh.size() - cut}) + mesh;
    return io::WireReader("a.dae", "Assimp", Array<char>(bytes.begin(), bytes.end())).get_mesh().faces.size();
  };
  EXPECT_EQ(receive(0, 0), 1);
  EXPECT_THROW(receive(1, 0), Error);
  for (std::size_t cut = 1; cut <= 28; ++cut) EXPECT_THROW(receive(0, cut), Error);
}

constexpr ChildLimits small_limits{u64{64} << 20, std::chrono::seconds(60)};

ChildEnd end_of(Callback<> work, const ChildLimits& limits = small_limits) {
  return run_in_child("a", limits, [&](ChildReply& /*reply*/) { work(); }).end;
}

[[noreturn]] void sleep_for_ever() {
  while (true) pause();
}

TEST(Child, EachEndIsTold) {
  for (const auto on_child_end : {SIG_IGN, SIG_DFL}) {
    std::signal(SIGCHLD, on_child_end);
    const std::string long_reply(1 << 20, 'x');
    const ChildResult result = run_in_child("a", small_limits, [&](ChildReply& reply) { reply.write(long_reply); });
    EXPECT_EQ(result.end, ChildEnd::finished);
    EXPECT_EQ(result.reply.size(), long_reply.size());
    EXPECT_EQ(end_of([] { std::abort(); }), ChildEnd::crashed);
    EXPECT_EQ(end_of([] { throw std::runtime_error("thrown"); }), ChildEnd::crashed);
    EXPECT_EQ(end_of([] { sleep_for_ever(); }, {small_limits.memory, std::chrono::milliseconds(1)}),
              ChildEnd::out_of_time);
    const auto fill_memory = [] {
      std::vector<std::string> blocks;
      while (true) blocks.emplace_back(std::size_t{1} << 12, 'x');
    };
    EXPECT_NE(end_of(fill_memory), ChildEnd::finished);
    EXPECT_EQ(end_of([] { const Array<char> block(std::size_t{1} << 31); }), ChildEnd::out_of_memory);
  }
}

TEST(Child, NothingOfTheHostRunsOrStaysOpenInIt) {
  static fs::path mark;
  const Folder folder;
  mark = folder / "mark";
  const auto leave_mark = [] {
    if (!mark.empty()) close(creat(mark.c_str(), 0600));
  };
  const auto on_signal = [](int /*signal*/) { close(creat(mark.c_str(), 0600)); };
  std::atexit(leave_mark);
  const auto old_terminate = std::set_terminate(leave_mark);
  const auto old_abort = std::signal(SIGABRT, on_signal);
  const auto old_interrupt = std::signal(SIGINT, on_signal);
  const int descriptor = open("/dev/null", O_RDONLY);
  EXPECT_EQ(end_of([] { std::exit(0); }), ChildEnd::crashed);
  EXPECT_EQ(end_of([] { std::terminate(); }), ChildEnd::crashed);
  EXPECT_EQ(end_of([] { std::abort(); }), ChildEnd::crashed);
  EXPECT_EQ(end_of([] { std::raise(SIGINT); }), ChildEnd::finished);
  const auto abort_if_open = [&] {
    if (fcntl(descriptor, F_GETFD) != -1) std::abort();
  };
  EXPECT_EQ(end_of(abort_if_open), ChildEnd::finished);
  EXPECT_FALSE(fs::exists(mark));
  close(descriptor);
  std::signal(SIGINT, old_interrupt);
  std::signal(SIGABRT, old_abort);
  std::set_terminate(old_terminate);
  mark.clear();
}

TEST(Child, CancellingEndsIt) {
  const ProgressHandler cancel = [](double /*done*/) { return false; };
  const ProgressScope scope(cancel);
  EXPECT_THROW(end_of([] { sleep_for_ever(); }), Error);
  EXPECT_EQ(waitpid(-1, nullptr, WNOHANG), -1);
}

TEST(Child, OneThatInheritsAHeldLockIsReplaced) {
  bool locked = true;
  const ProgressHandler unlock = [&](double /*done*/) {
    locked = false;
    return true;
  };
  const ProgressScope scope(unlock);
  const auto wait_for_lock = [&] {
    if (locked) sleep_for_ever();
  };
  EXPECT_EQ(end_of(wait_for_lock), ChildEnd::finished);
}

}  // namespace
}  // namespace meshweld::test
