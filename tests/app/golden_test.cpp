// Byte for byte against data/golden, whose list says how each file is made. `scripts/refresh-golden` rewrites them.
#include <iterator>

#include "../../app/options.hpp"
#include "platform/parallel.hpp"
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

/// The samples are smaller than a block, so the command would never split its work.
TEST_F(Golden, AllThreads) {
  ASSERT_EQ(sh("cp $DATA/*.* .").status, 0);
  const BlockSizeScope small_blocks(32);
  std::istringstream list(read_file(sample("golden/list.txt")));
  for (std::string line; std::getline(list, line);) {
    std::istringstream stream(line);
    const std::vector<std::string> words(std::istream_iterator<std::string>(stream), {});
    std::vector<const char*> arguments{"meshweld", "--device", "cpu", "-o"};
    for (const std::string& word : words) arguments.push_back(word.c_str());
    const app::Options options = app::parse_options(static_cast<int>(arguments.size()), arguments.data()).value();

    const std::string& name = options.output;
    on_threads(5, [&] { return weld_file(folder / options.inputs[0], folder / ("welded-" + name), options.weld); });
    EXPECT_TRUE(folder.get("welded-" + name) == read_file(sample("golden/" + name))) << name << " differs";
  }
  EXPECT_TRUE(folder.names().contains("welded-torus.ply"));
}

TEST_F(Golden, Gpu) {
  require_gpu();
  if (!IsSkipped() && !HasFatalFailure()) compare_all(" --device cuda");
}

}  // namespace
}  // namespace meshweld::test
