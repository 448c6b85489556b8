// Runs the programs of docs/examples.
#include "meshweld/bounds.hpp"
#include "meshweld/gtest.hpp"
#include "meshweld/io.hpp"
#include "support/command.hpp"
#include "support/solids.hpp"

namespace meshweld::test {
namespace {

using Example = CommandTest;

TEST_F(Example, Structs) { EXPECT_EQ(sh("example_structs").out, "4 vertices, 6 indices\n"); }
TEST_F(Example, C) { EXPECT_EQ(sh("example_c").out, "4 vertices; the last corner is vertex 2, at z = 0\n"); }
TEST_F(Example, Files) {
  EXPECT_EQ(sh("example_files $DATA/cracked.stl a.ply").out, "144 vertices\n");
  EXPECT_THAT(read_mesh(folder / "a.ply"), MatchesGolden(sample("golden/closed.ply")));
}

TEST_F(Example, WeldFileGivesTheCommandsBytes) {
  EXPECT_EQ(sh("example_weld_file $DATA/cracked.stl a.ply auto").out, "864 -> 144 vertices\n");
  EXPECT_EQ(sh("example_weld_file_c $DATA/cracked.stl b.ply").out, "144 vertices\n");
  EXPECT_EQ(sh("cmp a.ply $DATA/golden/closed.ply && cmp b.ply a.ply").status, 0);
  EXPECT_THAT(sh("example_weld_file $DATA/crate.obj a.stl").out, HasSubstr("a.stl: this format cannot hold: "));
}

TEST_F(Example, Document) {
  EXPECT_EQ(sh("meshweld $DATA/torus.stl -o a.glb && example_document a.glb b.glb").out, "144 vertices, 0 losses\n");
  const auto width = [&](const char* name) { return bounds(read_mesh(folder / name).positions.view()).max[0]; };
  EXPECT_EQ(width("b.glb"), 2 * width("a.glb"));
}

TEST_F(Example, GoldenTest) {
  EXPECT_THAT(sh("MESHWELD_UPDATE_GOLDEN=0 example_golden").out,
              testing::ContainsRegex("MESHWELD_UPDATE_GOLDEN=1 writes /.*/golden/part.ply"));
  EXPECT_EQ(sh("MESHWELD_UPDATE_GOLDEN=1 example_golden && MESHWELD_UPDATE_GOLDEN=0 example_golden").status, 0);
}

TEST_F(Example, TheHookChecksWhatIsStaged) {
  const std::string hook = "$DATA/../docs/examples/pre-commit";
  EXPECT_EQ(sh("git init -q . && cp $DATA/crate.obj 'a [1].OBJ' && touch notes && git add notes && " + hook).status, 0);
  EXPECT_EQ(sh("git add . && meshweld . --in-place && " + hook).status, 1);
  EXPECT_EQ(sh("meshweld $DATA/torus.stl -o b.gltf && git add . && " + hook).status, 0);
}

TEST_F(Example, Fortran) {
  if (sh("command -v example_fortran").status != 0) GTEST_SKIP() << "built without MESHWELD_FORTRAN";
  EXPECT_EQ(sh("example_fortran").out, "4 vertices; the highest is number 4\n");
}

TEST_F(Example, GpuGraph) {
  require_gpu();
  if (IsSkipped() || HasFatalFailure()) return;
  const Outcome run = sh("example_graph");
  EXPECT_EQ(run.status, 0) << run.err;
  EXPECT_THAT(run.out, testing::AllOf(HasSubstr("frame 0: 66049 vertices, 256 wide"),
                                      HasSubstr("frame 3: 65278 vertices, 253 wide")));
}

TEST_F(Example, GpuIsosurface) {
  require_gpu();
  if (IsSkipped() || HasFatalFailure()) return;
  EXPECT_EQ(sh("example_isosurface").out, "watertight: 1, parts: 1, outward: 1\n");
}

class RenderedNormals : public CommandTest {
 protected:
  /// The largest difference of a channel, of 255.
  [[nodiscard]] int difference(const std::string& model, const std::string& other) const {
    const std::string render = "LIBGL_ALWAYS_SOFTWARE=1 MESA_SHADER_CACHE_DISABLE=true example_renderer ";
    EXPECT_EQ(sh(render + model + " a.ppm && " + render + other + " b.ppm").status, 0);
    const std::string a = folder.get("a.ppm");
    const std::string b = folder.get("b.ppm");
    int largest = 0;
    for (std::size_t k = 0; k < a.size(); ++k)
      largest = std::max(largest, std::abs(static_cast<u8>(a[k]) - static_cast<u8>(b.at(k))));
    return largest;
  }
};

TEST_F(RenderedNormals, AFlatShadedSphereLooksAsItsAnalyticNormalsDo) {
  Mesh sphere = welded(ball(8));
  write_mesh(sphere, folder / "bare.obj");
  sphere.attributes.push_back(make_column("normal", sphere.positions.view()));
  write_mesh(sphere, folder / "analytic.obj");
  ASSERT_EQ(sh("meshweld bare.obj -o flat.obj --normals flat && meshweld flat.obj -o a.obj --normals 30").status, 0);
  EXPECT_GT(difference("flat.obj", "analytic.obj"), 20);
  EXPECT_LE(difference("a.obj", "analytic.obj"), 3);
}

TEST_F(RenderedNormals, ACubeIsUnchanged) {
  ASSERT_EQ(sh("meshweld $DATA/crate.obj -o a.obj --normals 30").status, 0);
  EXPECT_EQ(difference("a.obj", "$DATA/crate.obj"), 0);
}

TEST_F(Example, TheRendererDrawsTheSameImageWeldedAndUnwelded) {
  ASSERT_EQ(sh("meshweld $DATA/torus.stl -o torus.obj && meshweld $DATA/flat_cube.ply -o cube.obj").status, 0);
  for (const auto& [model, counts] : {std::pair{"$DATA/crate.obj", "36 corners, 24 vertices"},
                                      {"torus.obj", "864 corners, 144 vertices"},
                                      {"cube.obj", "36 corners, 24 vertices"}}) {
    const std::string render =
        "LIBGL_ALWAYS_SOFTWARE=1 MESA_SHADER_CACHE_DISABLE=true example_renderer " + std::string(model);
    const Outcome run = sh(render + " welded.ppm");
    ASSERT_EQ(run.status, 0) << run.err;
    ASSERT_EQ(sh(render + " soup.ppm --unwelded").status, 0);
    EXPECT_THAT(run.out, HasSubstr(counts));
    const std::string image = folder.get("welded.ppm");
    EXPECT_TRUE(image == folder.get("soup.ppm")) << model;

    // The model fills a good part of the picture, in many shades, and is not cut off at the top or the bottom.
    const std::string_view pixels = std::string_view(image).substr(image.find('\n') + 1);
    EXPECT_LT(std::ranges::count(pixels, '\0'), pixels.size() * 9 / 10);
    EXPECT_GT(std::set(pixels.begin(), pixels.end()).size(), 3);
    EXPECT_GT(pixels.find_first_not_of('\0'), 3 * 384);
    EXPECT_LT(pixels.find_last_not_of('\0'), pixels.size() - 3 * 384);
  }
}

}  // namespace
}  // namespace meshweld::test
