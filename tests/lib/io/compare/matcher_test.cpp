#include "meshweld/gtest.hpp"
#include "support/files.hpp"
#include "support/meshes.hpp"

namespace meshweld::test {
namespace {

class GoldenMatcher : public MeshTest {
 protected:
  /// What a failing EXPECT_THAT would explain, or nothing.
  static std::string complaint(const Mesh& mesh, const fs::path& file, bool update = false) {
    setenv("MESHWELD_UPDATE_GOLDEN", update ? "1" : "0", 1);
    testing::StringMatchResultListener listener;
    const bool matches = testing::ExplainMatchResult(MatchesGolden(file), mesh, &listener);
    unsetenv("MESHWELD_UPDATE_GOLDEN");
    return matches ? "" : listener.str();
  }

  Folder folder;
  Mesh crate = read_mesh(sample("crate.obj"));
};

TEST_F(GoldenMatcher, AMissingFileFailsUntilItIsWritten) {
  EXPECT_THAT(complaint(crate, folder / "new/a.ply"),
              testing::AllOf(HasSubstr("a.ply: cannot open"), HasSubstr("MESHWELD_UPDATE_GOLDEN=1")));
  EXPECT_THAT(folder.names(), IsEmpty());
  EXPECT_EQ(complaint(crate, folder / "new/a.ply", true), "");
  EXPECT_EQ(complaint(crate, folder / "new/a.ply"), "");
}

TEST_F(GoldenMatcher, ADifferenceIsExplainedAndAnUpdateTouchesOnlyWhatDiffers) {
  write_mesh(crate, folder / "a.ply", {.encoding = Encoding::ascii});
  const std::string before = folder.get("a.ply");
  weld_mesh(crate, {.weld = {.order = Order::sorted}});
  EXPECT_EQ(complaint(crate, folder / "a.ply", true), "");
  EXPECT_EQ(folder.get("a.ply"), before);

  crate.positions.values<double>()[0] = -0.5;
  EXPECT_THAT(complaint(crate, folder / "a.ply"),
              testing::AllOf(HasSubstr("faces that differ: 3 of 6 in the mesh, 3 of 6 in a.ply"),
                             HasSubstr("at (-0.5, 0, 0), moved by 0.5")));
  EXPECT_EQ(complaint(crate, folder / "a.ply", true), "");
  EXPECT_TRUE(folder.get("a.ply").starts_with("ply\nformat ascii")) << "a golden file keeps its encoding";
  EXPECT_EQ(testing::PrintToString(crate), "a mesh of 8 vertices and 6 faces");
}

TEST_F(GoldenMatcher, AFormatThatLosesPartOfTheMeshDoesNotPass) {
  EXPECT_THAT(complaint(crate, folder / "a.stl", true),
              testing::AllOf(HasSubstr("only the mesh has: "), HasSubstr("cannot hold this mesh")));
}

}  // namespace
}  // namespace meshweld::test
