// The manual against the product: its code is code that the tests build or run, its commands and recipes work and
// print what it shows, and it lists every option and JSON key.
#include <map>
#include <nlohmann/json.hpp>

#include "meshweld/inspect.hpp"
#include "support/command.hpp"

namespace meshweld::test {
namespace {

struct CodeBlock {
  std::string heading;  ///< The last one before the block, without its hashes.
  std::string language;
  std::string text;
};

std::vector<std::string> lines_of_text(const std::string& text) {
  std::vector<std::string> lines;
  std::istringstream stream(text);
  for (std::string line; std::getline(stream, line);) lines.push_back(line);
  return lines;
}

std::vector<CodeBlock> code_blocks(const fs::path& page) {
  std::vector<CodeBlock> blocks;
  std::string heading;
  bool inside = false;
  for (const std::string& line : lines_of_text(read_file(page))) {
    if (line.starts_with("```")) {
      inside = !inside;
      if (inside) blocks.push_back({heading, line.substr(3), ""});
    } else if (inside) {
      blocks.back().text += line + "\n";
    } else if (line.starts_with("#")) {
      heading = line.substr(line.find(' ') + 1);
    }
  }
  return blocks;
}

/// A summary without the values that depend on the machine: times, the device, and sizes after compression.
std::vector<std::string> stable_lines(const std::string& summary) {
  std::vector<std::string> lines = lines_of_text(summary);
  for (std::string& line : lines) {
    for (const char* label : {"  time ", "  device ", "  size "}) {
      if (line.starts_with(label)) line = label;
    }
    const std::size_t duration = line.find(" files in ");
    if (duration != std::string::npos) line.erase(duration, line.find(':', duration) - duration);
  }
  return lines;
}

class Manual : public CommandTest {
 protected:
  /// The lines of all code blocks in one of these languages, on all pages but one.
  static std::vector<std::string> lines_in(const std::set<std::string>& languages, const std::string& except = "") {
    std::vector<fs::path> pages{sample("../README.md")};
    for (const auto& entry : fs::directory_iterator(sample("../docs"))) {
      if (entry.path().extension() == ".md" && entry.path().filename() != except) pages.push_back(entry.path());
    }
    std::vector<std::string> lines;
    for (const fs::path& page : pages) {
      for (const CodeBlock& block : code_blocks(page)) {
        if (!languages.contains(block.language)) continue;
        std::ranges::copy(lines_of_text(block.text), std::back_inserter(lines));
      }
    }
    EXPECT_GT(lines.size(), 10);
    return lines;
  }

  /// Runs the commands under a heading, beside a copy of data/. Each has to succeed, unless its comment says
  /// "status 1". A `text` block is what the command before it prints.
  void follow(const std::string& page, const std::string& heading) const {
    ASSERT_EQ(sh("cp -r $DATA data && mkdir scripts && ln -s \"$(command -v meshweld)\" scripts/run").status, 0);
    std::string printed;
    for (const CodeBlock& block : code_blocks(sample("../" + page))) {
      if (block.heading != heading) continue;
      if (block.language == "text") {
        EXPECT_EQ(stable_lines(block.text), stable_lines(printed));
      }
      if (block.language != "sh") continue;
      for (const std::string& line : lines_of_text(block.text)) {
        if (line.starts_with("scripts/test")) continue;
        const Outcome run = sh(line);
        printed = run.out + run.err;
        EXPECT_EQ(run.status, line.ends_with("# status 1") ? 1 : 0) << line << "\n" << printed;
      }
    }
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
      sh("cd $DATA/.. && find docs/examples tests/examples tests/lib/core/weld/cuda -type f -exec cat {} +").out;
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
  for (const std::string& line : lines_in({"sh"}, "recipes.md")) {
    if (!line.starts_with("meshweld ")) continue;
    const Outcome run = sh(line);
    EXPECT_EQ(run.status, line.find("status 1") != std::string::npos && run.status == 1 ? 1 : 0) << line << "\n"
                                                                                                 << run.err;
  }
}

TEST_F(Manual, TheReadmeShowsWhatItsFirstCommandPrintsAndDraws) {
  follow("README.md", "meshweld");
  EXPECT_TRUE(folder.get("welded.png") == read_file(sample("../docs/preview.png")));
}

TEST_F(Manual, TheReadmesProgramsAreTheExamples) {
  std::map<std::string, std::string> programs;
  for (const CodeBlock& block : code_blocks(sample("../README.md"))) programs[block.language] = block.text;
  EXPECT_THAT(programs["cpp"], testing::StartsWith("#include"));
  EXPECT_THAT(read_file(sample("../docs/examples/structs.cpp")), testing::EndsWith(programs["cpp"]));
  EXPECT_THAT(programs["python"], testing::StartsWith("import meshweld"));
  EXPECT_THAT(read_file(sample("../docs/examples/weld.py")), HasSubstr(programs["python"]));
}

TEST_F(Manual, RecipePrintACrackedStl) {
  follow("docs/recipes.md", "Print a cracked STL");
  EXPECT_EQ(inspect_file(folder / "printable.stl", {.require = Requirement::clean}).requirement_met, true);
}

TEST_F(Manual, RecipeGetACadPartIntoAGameEngine) {
  follow("docs/recipes.md", "Get a CAD part into a game engine");
  const FileInfo spacer = inspect_file(folder / "spacer.glb");
  EXPECT_THAT(spacer.bounds.max, testing::Pointwise(testing::DoubleNear(1e-6), {0.02, 0.01, 0.02}));
  EXPECT_TRUE(spacer.merged.solid());
  EXPECT_EQ(spacer.stored.parts, 4);  // Creases part the two walls and the two ends, and nothing else.

  ASSERT_EQ(sh("meshweld data/spacer.stl -o spacer.3mf && meshweld spacer.3mf -o other.glb --normals 30").status, 0);
  EXPECT_EQ(sh("meshweld diff spacer.glb other.glb -t 1e-6 --ignore all").status, 0);
}

TEST_F(Manual, RecipeStitchScanTiles) {
  follow("docs/recipes.md", "Stitch scan tiles");
  const FileInfo scan = inspect_file(folder / "whole.ply");
  constexpr int cells_a_side = 12;
  EXPECT_EQ(scan.vertices, (cells_a_side + 1) * (cells_a_side + 1));
  EXPECT_EQ(scan.stored.open_edges, 4 * cells_a_side);
  EXPECT_EQ(scan.stored.parts, 1);
}

TEST_F(Manual, RecipeGateAssetsInCi) {
  follow("docs/recipes.md", "Gate assets in CI");
  EXPECT_EQ(inspect_file(folder / "assets/crate.obj").vertices, 8);
  EXPECT_TRUE(inspect_file(folder / "assets/cracked.stl").merged.solid());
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
