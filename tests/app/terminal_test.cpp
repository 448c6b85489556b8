// What a person at a terminal meets.
#include <nlohmann/json.hpp>
#include <regex>

#include "support/command.hpp"

namespace meshweld::test {
namespace {

using testing::AllOf;
using testing::Not;

class Terminal : public CommandTest {
 protected:
  /// All that a command shows on a pseudo-terminal.
  std::string shown(const std::string& command, const std::string& variables = "NO_COLOR=") const {
    folder.put("command", command);
    return sh("TERM=xterm " + variables + " script -qc 'bash command' /dev/null </dev/null").out;
  }

  std::string completions(const std::string& words) const {
    return sh("source $(dirname $(command -v meshweld))/../share/meshweld.bash; COMP_WORDS=(meshweld " + words +
              "); COMP_CWORD=$((${#COMP_WORDS[@]} - 1)); _meshweld meshweld \"${COMP_WORDS[-1]}\" "
              "\"${COMP_WORDS[-2]}\"; echo ${COMPREPLY[@]}")
        .out;
  }
};

TEST_F(Terminal, ALongRunGetsABarThatLeavesNoTrace) {
  // The input is more than a pipe holds, so the program has started before the pause does.
  const std::string slow = "(yes 'v 0 0 0' | head -n 40000; sleep 1.1) | meshweld - ";
  const std::string all =
      shown(slow + "-o a.ply & " + slow + "-o b.ply 2>log & " + slow + "-o c.ply -q; wait", "NO_COLOR=1");
  EXPECT_TRUE(std::regex_search(all, std::regex(R"(^\[[#-]{24}\] \d+% \w+)"))) << all;
  EXPECT_THAT(all, AllOf(HasSubstr("   \rstandard input -> a.ply"), Not(HasSubstr("\x1B"))));
  EXPECT_THAT(folder.get("log"), testing::StartsWith("standard input -> b.ply"));
}

TEST_F(Terminal, ColourIsForTerminalsThatWantIt) {
  EXPECT_THAT(shown("meshweld absent.obj -o a.ply"), testing::StartsWith("\x1B[1;31mmeshweld:\x1B[0m absent.obj"));
  for (const char* variables : {"NO_COLOR=1", "TERM=dumb"})
    EXPECT_THAT(shown("meshweld absent.obj -o a.ply", variables), testing::StartsWith("meshweld: absent.obj"));
}

TEST_F(Terminal, SlipsGetASuggestion) {
  for (const auto& [typed, meant] : {std::pair{"a --tolerence 1", "did you mean --tolerance?"},
                                     {"a --outdir=b", "did you mean --out-dir?"},
                                     {"a --inplace", "did you mean --in-place?"},
                                     {"a --tol 1", "did you mean --tolerance?"},
                                     {"diff a b --ingore uv", "did you mean --ignore?"},
                                     {"info a --order first", "see meshweld info --help"},
                                     {"a --frobnicate", "see meshweld --help"},
                                     {"dif a b", "did you mean 'meshweld diff'?"},
                                     {"weld a -o b.ply", "leave out 'weld'"},
                                     {"-v info a", "'info' goes first"}}) {
    EXPECT_THAT(error_of(std::string("meshweld ") + typed), HasSubstr(meant));
  }
  EXPECT_EQ(sh("cp $DATA/torus.stl ./-odd && cp ./-odd info && meshweld --check -- -odd ./info").status, 0);
}

TEST_F(Terminal, EveryCommandGivesValidJsonForAnyNameNumberOrFailure) {
  folder.put("\"\xFF\n.obj", "o \xFE\\\"\nv 1e308 -1e308 0\nv 1e308 1e308 inf\nv 1e308 1e308 0\nf 1 2 3\n");
  for (const std::string command : {"*.obj -o a.ply", "*.obj --check", "*.obj absent --out-dir out", "info *.obj",
                                    "diff *.obj $DATA/crate.obj", "diff *.obj *.obj"}) {
    const nlohmann::json report = nlohmann::json::parse(sh("meshweld " + command + " --json").out);
    EXPECT_TRUE(report.contains("seconds")) << command;
  }
  for (const std::string command : {"$'\\xff' -o a.ply", "info absent", "diff a", "--nonsense"}) {
    EXPECT_TRUE(nlohmann::json::parse(sh("meshweld " + command + " --json").out).at("error").is_string()) << command;
  }
}

TEST_F(Terminal, BashCompletes) {
  folder.put("input.obj", "");
  EXPECT_EQ(completions("in"), "input.obj info\n");
  EXPECT_EQ(completions("a --o"), "--output --out-dir --order --orient\n");
  EXPECT_EQ(completions("a --precision ''"), "keep float double\n");
  EXPECT_EQ(completions("a --device c"), "cpu cuda\n");
  EXPECT_EQ(completions("info --p"), "--preview\n");
  EXPECT_EQ(completions("diff a in"), "input.obj\n");
}

TEST_F(Terminal, TheManPageRendersWithoutAWarning) {
  const Outcome page = sh("groff -man -ww -Tascii -P-cbou $(dirname $(command -v meshweld))/../share/meshweld.1");
  EXPECT_EQ(page.err, "");
  EXPECT_THAT(page.out, AllOf(HasSubstr("--out-dir DIR"), HasSubstr("meshweld diff before.obj after.ply"),
                              HasSubstr("NO_COLOR")));
}

}  // namespace
}  // namespace meshweld::test
