// The real meshweld-mpi, under mpirun.
#include "support/command.hpp"

namespace meshweld::test {
namespace {

class MpiCommand : public CommandTest {
 protected:
  static std::string on_ranks(int count) {
    return "$DATA/../tests/lib/bindings/mpi/run-ranks " + std::to_string(count) + " meshweld-mpi ";
  }

  static std::string compare_with_the_command(int ranks, const std::string& arguments, const std::string& format) {
    const std::string alone = "meshweld " + arguments + " -q --remap a.npy -o a." + format;
    const std::string together = on_ranks(ranks) + arguments + " --remap b.npy -o b." + format;
    return alone + " && " + together + " && cmp a.npy b.npy && cmp {a,b}." + format;
  }
};

TEST_F(MpiCommand, WritesTheBytesOfTheCommand) {
  const std::vector<std::tuple<int, std::string, std::string>> jobs{
      {1, "$DATA/torus.stl", "ply"},
      {2, "$DATA/cracked.stl -t 0.01 --ascii", "stl"},
      {3, "$DATA/torus.stl $DATA/cracked.stl $DATA/flat_cube.ply -t 0.1% --drop-duplicate-faces --normals drop", "obj"},
      {5, "$DATA/torus.stl --memory-limit 4K", "ply"}};
  for (const auto& [ranks, arguments, format] : jobs) {
    const Outcome run = sh(compare_with_the_command(ranks, arguments, format));
    EXPECT_EQ(run.status, 0) << arguments << run.err << run.out;
    EXPECT_EQ(run.err.find("  device "), run.err.rfind("  device ")) << "only one rank speaks";
    EXPECT_THAT(run.err, HasSubstr("in parts"));
  }
}

TEST_F(MpiCommand, AColonInTheOutputsPathIsPartOfItsName) {
  EXPECT_EQ(sh(compare_with_the_command(2, "$DATA/torus.stl", "12:30.ply")).status, 0);
}

TEST_F(MpiCommand, ABadFileOnOneRankEndsAllWithOneMessage) {
  folder.put("out.ply", "earlier");
  folder.put("z.obj", "v 0 0 0\nf 1 1 90\n");
  EXPECT_EQ(error_of(on_ranks(3) + "$DATA/torus.stl $DATA/torus.stl z.obj -o out.ply"),
            "meshweld: z.obj:2: face uses vertex 90, but there are 1\n");
  EXPECT_THAT(error_of(on_ranks(2) + "$DATA/torus.stl -o out.ply --repair"),
              HasSubstr("--repair cannot work in parts"));
  EXPECT_EQ(folder.names(), (std::set<std::string>{"out.ply", "z.obj"}));
  EXPECT_EQ(folder.get("out.ply"), "earlier");
}

}  // namespace
}  // namespace meshweld::test
