#pragma once

#include <sys/wait.h>

#include "support/engines.hpp"
#include "support/files.hpp"

namespace meshweld::test {

using testing::HasSubstr;

struct Outcome {
  int status;
  std::string out;
  std::string err;
};

/// Runs the real executable, in a fresh folder.
class CommandTest : public testing::Test {
 protected:
  /// A shell command, in which `meshweld` is the program under test and `$DATA` holds the samples.
  Outcome sh(const std::string& command) const {
    const Folder streams;
    const std::string script = "cd '" + (folder / "").string() + "'\nunset ${!GTEST_@}\nexport PATH='" +
                               fs::read_symlink("/proc/self/exe").parent_path().string() + "':$PATH DATA='" +
                               sample("").string() + "'\n" + command + "\n";
    const std::string line = "bash " + streams.put("script", script).string() + " >" + (streams / "out").string() +
                             " 2>" + (streams / "err").string();
    const int status = std::system(line.c_str());
    return {WEXITSTATUS(status), streams.get("out"), streams.get("err")};
  }

  /// The message of a command that has to fail.
  std::string error_of(const std::string& command) const {
    const Outcome outcome = sh(command);
    EXPECT_EQ(outcome.status, 2) << command;
    return outcome.err;
  }

  Folder folder;
};

}  // namespace meshweld::test
