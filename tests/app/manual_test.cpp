// The manual against the product: its code is code that the tests build or run, its commands work, and it lists every
// option and JSON key.
#include <nlohmann/json.hpp>

#include "support/command.hpp"

namespace meshweld::test {
namespace {

class Manual : public CommandTest {
 protected:
  /// The lines of all code blocks in one of these languages.
  static std::vector<std::string> lines_in(const std::set<std::string>& languages) {
    std::vector<fs::path> pages{sample("../README.md")};
    for (const auto& entry : fs::directory_iterator(sample("../docs"))) {
      if (entry.path().extension() == ".md") pages.push_back(entry.path());
    }
    std::vector<std::string> lines;
    for (const fs::path& page : pages) {
      std::istringstream text(read_file(page));
      bool inside = false;
      for (std::string line; std::getline(text, line);) {
        if (line.starts_with("```")) {
          inside = languages.contains(line.substr(3));
        } else if (inside && !line.empty()) {
          lines.push_back(line);
        }
      }
    }
    EXPECT_GT(lines.size(), 10);
    return lines;
  }

  void expect_keys(const nlohmann::json& json) const {
    if (!json.is_structured()) return;
    for (const auto& [key, value] : json.items()) {
      if (json.is_object()) {
        EXPECT_THAT(json_page_, HasSubstr("`" + key + "`"));
      }
      expect_keys(value);
    }
  }

 private:
  std::string json_page_ = read_file(sample("../docs/json.md"));
};

TEST_F(Manual, ItsCodeIsInAnExampleOrATest) {
  const std::string sources =
      sh("cd $DATA/.. && find docs/examples tests/examples tests/lib/cuda -type f -exec cat {} +").out;
  for (const std::string& line : lines_in({"cpp", "c", "fortran", "python", "cmake"}))
    EXPECT_NE(sources.find(line), std::string::npos) << line;
}

TEST_F(Manual, ItsCommandsWork) {
  ASSERT_EQ(sh("cp -r $DATA data && cp data/crate.mtl . && cp data/crate.obj model.obj && cp data/torus.stl part.stl "
               "&& cp data/flat_cube.ply flat.ply && cp data/broken.stl . &&"
               "meshweld data/cracked.stl -o scan.ply && meshweld model.obj -o model.glb && mkdir assets tiles &&"
               "cp model.obj crate.mtl part.stl assets && cp part.stl tiles/a.stl && cp scan.ply tiles/b.ply")
                .status,
            0);
  for (const std::string& line : lines_in({"sh"})) {
    if (!line.starts_with("meshweld ")) continue;
    const Outcome run = sh(line);
    EXPECT_EQ(run.status, line.find("status 1") != std::string::npos && run.status == 1 ? 1 : 0) << line << "\n"
                                                                                                 << run.err;
  }
}

TEST_F(Manual, ItListsEveryOption) {
  const std::string page = read_file(sample("../docs/command-line.md"));
  std::istringstream options(
      sh("for command in '' info diff; do meshweld $command --help; done | grep -oE -- '--[a-z-]+' | sort -u").out);
  for (std::string option; options >> option;) EXPECT_NE(page.find(option), std::string::npos) << option;
}

TEST_F(Manual, ItListsEveryJsonKey) {
  for (const std::string command :
       {"$DATA/cracked.stl -o a.ply -t auto --preview a.png", "$DATA/torus.stl absent --check",
        "info $DATA/crate.obj $DATA/broken.stl", "diff $DATA/torus.stl $DATA/cracked.stl"})
    expect_keys(nlohmann::json::parse(sh("meshweld " + command + " --json").out));
}

}  // namespace
}  // namespace meshweld::test
