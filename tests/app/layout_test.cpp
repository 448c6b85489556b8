// The sources keep to the layers of docs/architecture.md.
#include "support/command.hpp"

namespace meshweld::test {
namespace {

struct Inclusion {
  fs::path file;  ///< From the folder that was searched.
  std::string header;
  bool quoted;
};

std::vector<Inclusion> inclusions_in(const std::string& folder) {
  const fs::path root = sample("../" + folder);
  std::vector<Inclusion> found;
  for (const auto& entry : fs::recursive_directory_iterator(root)) {
    if (!entry.is_regular_file()) continue;
    std::istringstream lines(read_file(entry.path()));
    const std::string directive = "#include ";
    for (std::string line; std::getline(lines, line);) {
      if (!line.starts_with(directive)) continue;
      const std::size_t start = directive.size() + 1;
      const std::string header = line.substr(start, line.find_first_of("\">", start) - start);
      found.push_back({entry.path().lexically_relative(root), header, line[directive.size()] == '"'});
    }
  }
  EXPECT_GT(found.size(), 10) << folder;
  return found;
}

/// The place of a path's first folder among the layers.
std::ptrdiff_t layer_of(const fs::path& path) {
  const std::vector<fs::path> layers{"platform", "base", "rules", "weld",    "mesh",    "ops",     "blocks",
                                     "system",   "file", "scene", "formats", "compare", "preview", "jobs"};
  const auto found = std::ranges::find(layers, *path.begin());
  EXPECT_NE(found, layers.end()) << path << " is in no layer";
  return found - layers.begin();
}

std::vector<Inclusion> inclusions_in_libraries() {
  std::vector<Inclusion> found = inclusions_in("lib/core");
  std::ranges::copy(inclusions_in("lib/io"), std::back_inserter(found));
  return found;
}

bool is_public(const std::string& header) { return header.starts_with("meshweld/"); }

TEST(Layout, AFolderIncludesOnlyThoseBeforeIt) {
  for (const auto& [file, header, quoted] : inclusions_in_libraries()) {
    if (!quoted || is_public(header)) continue;
    EXPECT_LE(layer_of(header), layer_of(file)) << file << " includes " << header;
  }
}

/// The format's folder that a path lies in, or nothing.
std::string format_of(const fs::path& path) {
  const std::vector<fs::path> names(path.begin(), path.end());
  const bool is_in_format = names.size() > 2 && names[0] == "formats" && names[1] != "convert" && names[1] != "text";
  return is_in_format ? names[1].string() : "";
}

TEST(Layout, OnlyTheTableOfCodecsIncludesAFormat) {
  for (const auto& [file, header, quoted] : inclusions_in_libraries()) {
    if (format_of(header).empty() || file == "formats/codec.cpp") continue;
    EXPECT_EQ(format_of(header), format_of(file)) << file << " includes " << header;
  }
}

TEST(Layout, OnlyThePlatformKnowsTheOperatingSystem) {
  const std::set<std::string> system_headers{"unistd.h", "fcntl.h",   "dlfcn.h",  "poll.h",
                                             "spawn.h",  "pthread.h", "windows.h"};
  for (const auto& [file, header, quoted] : inclusions_in_libraries()) {
    if (!system_headers.contains(header) && !header.starts_with("sys/") && !header.starts_with("oneapi/")) continue;
    EXPECT_THAT(file.begin()->string(), testing::AnyOf("platform", "system")) << file << " includes " << header;
  }
}

TEST(Layout, CallersAndPublicHeadersIncludeNothingPrivate) {
  for (const std::string folder : {"app", "lib/bindings/python", "lib/include"}) {
    for (const auto& [file, header, quoted] : inclusions_in(folder)) {
      if (!quoted || is_public(header)) continue;
      const fs::path neighbour = (file.parent_path() / header).lexically_normal();
      EXPECT_TRUE(*neighbour.begin() != ".." && fs::exists(sample("../" + folder) / neighbour))
          << folder << "/" << file.string() << " includes " << header;
    }
  }
}

TEST(Layout, NoMessageOfTheLibraryNamesAFlag) {
  for (const auto& entry : fs::recursive_directory_iterator(sample("../lib"))) {
    if (entry.path().extension() != ".cpp" && entry.path().extension() != ".hpp") continue;
    std::istringstream lines(read_file(entry.path()));
    for (std::string line; std::getline(lines, line);) {
      if (line.find("--") == std::string::npos) continue;
      EXPECT_THAT(line, testing::Not(testing::ContainsRegex("\"([^\"]* )?--[a-z][a-z][^\"]*\""))) << entry.path();
    }
  }
}

}  // namespace
}  // namespace meshweld::test
