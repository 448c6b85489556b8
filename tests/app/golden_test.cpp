// Byte for byte against data/golden, whose list says how each file is made. `scripts/refresh-golden` rewrites them.
#include "support/command.hpp"

namespace meshweld::test {
namespace {

class Golden : public CommandTest {
 protected:
  void compare_all(const std::string& device) {
    std::istringstream list(read_file(sample("golden/list.txt")));
    int compared = 0;
    for (std::string name, arguments; list >> name && std::getline(list, arguments); ++compared) {
      std::string command = "cd $DATA && meshweld -o - --format " + fs::path(name).extension().string().substr(1);
      const Outcome run = sh(command.append(arguments).append(device));
      EXPECT_EQ(run.status, 0) << run.err;
      EXPECT_TRUE(run.out == read_file(sample("golden/" + name))) << name << " differs";
    }
    EXPECT_GT(compared, 5);
  }
};

TEST_F(Golden, OneThread) { compare_all(" --device cpu --threads 1"); }
TEST_F(Golden, AllThreads) { compare_all(""); }

TEST_F(Golden, Gpu) {
  require_gpu();
  if (!IsSkipped() && !HasFatalFailure()) compare_all(" --device cuda");
}

}  // namespace
}  // namespace meshweld::test
