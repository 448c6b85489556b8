#include "meshweld/document.hpp"

#include "meshweld/compare.hpp"
#include "meshweld/inspect.hpp"
#include "meshweld/preview.hpp"
#include "meshweld/triangulate.hpp"
#include "platform/parallel.hpp"
#include "support/files.hpp"
#include "support/skinned.hpp"

namespace meshweld::test {
namespace {

using testing::AllOf;

constexpr std::string_view square_obj = "v 0 0 0\nv 3 0 0\nv 3 4 0\nv 0 4 0\nv 0 0 0\nf 5 2 3 4\n";

TEST(Document, KeepsASkinAndAnAnimationThroughAWeld) {
  Document document = Document::from_bytes(skinned_gltf());
  EXPECT_EQ(document.format(), "gltf");
  const DocumentReport report = document.weld();
  EXPECT_EQ(report.vertices.before, 6);
  EXPECT_EQ(report.vertices.after, 4);
  EXPECT_THAT(report.weld.remap, ElementsAre(0, 1, 2, 0, 2, 3));

  WriteReport written;
  const std::string glb = document.to_bytes({.format = "glb"}, &written);
  EXPECT_THAT(written.losses, IsEmpty());
  EXPECT_THAT(glb, AllOf(HasSubstr("\"skins\""), HasSubstr("wave"), HasSubstr(raw(0.F, 0.F, 5.F))));
  EXPECT_EQ(Document::from_bytes(glb).meshes()[0].vertex_count(), 4);
  EXPECT_EQ(document.to_bytes({.format = "glb"}), glb) << "saving leaves the document as it was";
}

TEST(Document, EditsOfItsMeshesAreSaved) {
  Document document = Document::from_bytes(skinned_gltf());
  Mesh& mesh = document.meshes()[0];
  EXPECT_EQ(usage_of(mesh.attributes[0]), Usage::skin_joints);
  mesh.positions.values<float>()[0] = -7;
  const std::vector<double> heat{1, 2, 3, 4, 5, 6};
  mesh.attributes.push_back(make_column("heat", view_of(heat.data(), 6, 1)));

  Document saved = Document::from_bytes(document.to_bytes());
  EXPECT_EQ(saved.meshes()[0].positions.values<float>()[0], -7);
  EXPECT_EQ(saved.meshes()[0].attributes.back().name, "_heat");
  EXPECT_THAT(numbers<float>(saved.meshes()[0].attributes.back()), ElementsAre(1, 2, 3, 4, 5, 6));

  mesh.faces.indices[0] = 99;
  EXPECT_THAT([&] { return document.to_bytes(); }, fails_with(ErrorCode::index_out_of_range, "99"));
}

TEST(Document, EachNewSetOfUvsGetsItsOwnSemantic) {
  Document document = Document::from_bytes(skinned_gltf());
  std::vector<Column>& attributes = document.meshes()[0].attributes;
  const std::vector<float> values(18, 0.5F);
  for (int set = 0; set < 2; ++set) attributes.push_back(make_column("uv", view_of(values.data(), 6, 2)));
  EXPECT_THAT(document.to_bytes(), AllOf(HasSubstr("TEXCOORD_0"), HasSubstr("TEXCOORD_1")));
  for (int copy = 0; copy < 2; ++copy) attributes.push_back(make_column("normal", view_of(values.data(), 6, 3)));
  EXPECT_THAT([&] { return document.to_bytes(); }, fails_with(ErrorCode::invalid_argument, "both be 'NORMAL'"));
}

TEST(Document, FlatteningIsALossOfTheCopyAlone) {
  Document document = Document::from_bytes(skinned_gltf(), "a.gltf");
  WriteReport written;
  EXPECT_THAT(document.to_bytes({.format = "obj"}, &written), HasSubstr("f 1 2 3"));
  ASSERT_THAT(written.losses, Not(IsEmpty()));
  EXPECT_EQ(written.losses[0].file, "a.gltf");
  EXPECT_THAT(written.losses[0].what, HasSubstr("animations"));
  EXPECT_EQ(document.flatten().vertex_count(), 6);
  EXPECT_THAT(document.losses(), IsEmpty());
}

TEST(Document, ALossOfReadingReachesTheReportOfWritingWithNoHandler) {
  const Folder folder;
  const std::string stl = read_file(sample("torus.stl"));
  const WriteReport report = write_mesh(read_mesh(folder.put("a.stl", stl + "tail")), folder / "b.stl");
  ASSERT_EQ(report.losses.size(), 1);
  EXPECT_THAT(report.losses[0].what, HasSubstr("4 bytes"));
  const auto [vertices, faces] = report;
  EXPECT_EQ(vertices, 864);
  EXPECT_EQ(faces, 288);
}

TEST(Document, SavesOverItsFileOnlyIfNothingElseHas) {
  const Folder folder;
  const Document document = Document::open(folder.put("a.obj", std::string(square_obj)));
  document.save(folder / "a.obj");
  document.save(folder / "a.obj");
  folder.put("a.obj", "v 1 2 3\n");
  EXPECT_THAT([&] { document.save(folder / "a.obj"); }, fails_with(ErrorCode::io_failure, "something else changed it"));
  EXPECT_EQ(folder.get("a.obj"), "v 1 2 3\n");
}

TEST(Document, ReadingAndWritingReportProgressAndCanBeCancelled) {
  const Folder folder;
  const BlockSizeScope small_blocks(32);
  std::vector<double> heard;
  const auto listen = [&](double done) {
    heard.push_back(done);
    return true;
  };
  const Mesh mesh = read_mesh(sample("cracked.stl"), {.threads = 1, .on_progress = listen});
  EXPECT_TRUE(std::ranges::is_sorted(heard));
  EXPECT_GT(heard.size(), 2);
  EXPECT_EQ(heard.back(), 1);

  const auto stop_midway = [](double done) { return done == 0; };
  EXPECT_THAT([&] { read_mesh(sample("cracked.stl"), {.threads = 1, .on_progress = stop_midway}); },
              fails_with(ErrorCode::cancelled, ""));
  folder.put("a.obj", "earlier");
  EXPECT_THAT([&] { write_mesh(mesh, folder / "a.obj", {.on_progress = [](double) { return false; }}); },
              fails_with(ErrorCode::cancelled, ""));
  EXPECT_EQ(folder.get("a.obj"), "earlier");
}

TEST(Document, AColumnIsWrittenByItsUsage) {
  Mesh mesh = Document::from_bytes("v 0 0 0\n").flatten();
  const std::array<float, 3> up{0, 0, 1};
  mesh.attributes.push_back(make_column("facing", view_of(up.data(), 1, 3)));
  mesh.attributes[0].usage = Usage::normal;
  const Document document(std::move(mesh));
  EXPECT_THAT(document.to_bytes({.format = "obj"}), HasSubstr("vn 0 0 1"));
  EXPECT_THAT(document.to_bytes({.format = "ply"}), HasSubstr("property float nz"));
}

TEST(Tolerance, IsADistanceAPercentageOrAutomatic) {
  const Mesh square = Document::from_bytes(square_obj).flatten();
  EXPECT_EQ(Tolerance::parse("0.25").distance_for(square.positions.view()), 0.25);
  EXPECT_EQ(Tolerance::parse("50%").distance_for(square.positions.view()), 2.5);
  for (const char* text : {"0.00005", "1.5%", "auto"}) EXPECT_EQ(Tolerance::parse(text).text(), text);
  for (const char* text : {"", "%", "-1", "nan", "1 mm"})
    EXPECT_THAT([&] { Tolerance::parse(text); }, fails_with(ErrorCode::invalid_argument, "`tolerance` takes"));

  Mesh cracked = read_mesh(sample("cracked.stl"));
  const double chosen = crack_tolerance(cracked.positions.view(), cracked.faces.view());
  EXPECT_EQ(weld_mesh(cracked, {.tolerance = Tolerance::automatic()}).tolerance, chosen);
  EXPECT_EQ(cracked.vertex_count(), 144);
}

TEST(MeshCalls, InspectPreviewAndTriangulate) {
  Mesh mesh = Document::from_bytes(square_obj).flatten();
  const MeshInfo info = inspect(mesh);
  EXPECT_EQ(info.duplicate_vertices, 1);
  EXPECT_EQ(info.unused_vertices, 1);
  EXPECT_EQ(info.merged.open_edges, 4);
  EXPECT_EQ(info.fingerprint, fingerprint(mesh));

  const Mesh before = mesh;
  EXPECT_THAT(triangles_of(mesh), ElementsAre(4, 1, 2, 4, 2, 3));
  EXPECT_EQ(triangulate(mesh), 0);
  EXPECT_EQ(mesh.faces.indices, triangles_of(before));
  EXPECT_TRUE(preview(before, mesh).starts_with("\x89PNG"));

  mesh.faces.indices[0] = 9;
  EXPECT_THAT([&] { return inspect(mesh); }, fails_with(ErrorCode::index_out_of_range, ""));
  EXPECT_THAT([&] { return preview(mesh); }, fails_with(ErrorCode::index_out_of_range, ""));
  EXPECT_THAT([&] { return triangulate(mesh); }, fails_with(ErrorCode::index_out_of_range, ""));
}

}  // namespace
}  // namespace meshweld::test
