#pragma once

#include <gmock/gmock.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <ostream>
#include <string>
#include <utility>

#include "meshweld/compare.hpp"
#include "meshweld/io.hpp"

// GoogleTest matchers for meshes. Link `meshweld::io` and `GTest::gmock`.
namespace meshweld {

inline void PrintTo(const Mesh& mesh, std::ostream* out) {
  *out << "a mesh of " << mesh.vertex_count() << " vertices and " << mesh.faces.size() << " faces";
}

namespace detail {

class MeshMatcher {
 public:
  using is_gtest_matcher = void;

  MeshMatcher(std::optional<Mesh> expected, std::filesystem::path golden, CompareOptions options)
      : expected_(std::move(expected)), golden_(std::move(golden)), options_(std::move(options)) {}

  bool MatchAndExplain(const Mesh& mesh, std::ostream* out) const {
    std::string why;
    bool same = matches(mesh, why);
    if (!same && !expected_) {
      const char* update = std::getenv("MESHWELD_UPDATE_GOLDEN");
      if (update != nullptr && std::string(update) == "1") {
        if (golden_.has_parent_path()) std::filesystem::create_directories(golden_.parent_path());
        std::string line;
        std::ifstream earlier(golden_);
        const bool was_text = std::getline(earlier, line) && std::getline(earlier >> std::ws, line) &&
                              (line.starts_with("format ascii") || line.starts_with("facet "));
        write_mesh(mesh, golden_, {.encoding = was_text ? Encoding::ascii : Encoding::keep});
        same = matches(mesh, why);
        why += same ? "" : "The golden file was rewritten, but its format cannot hold this mesh.\n";
      } else {
        why += "MESHWELD_UPDATE_GOLDEN=1 writes " + name() + " anew.\n";
      }
    }
    if (out != nullptr) *out << "\n" << why;
    return same;
  }

  void DescribeTo(std::ostream* out) const { *out << "is the same as " << name(); }
  void DescribeNegationTo(std::ostream* out) const { *out << "differs from " << name(); }

 private:
  [[nodiscard]] std::string name() const {
    return expected_ ? "the expected mesh" : std::filesystem::absolute(golden_).string();
  }

  /// A golden file that cannot be read is a mismatch, but a bad option throws.
  bool matches(const Mesh& mesh, std::string& why) const {
    Mesh expected;
    try {
      expected = expected_ ? *expected_ : read_mesh(golden_);
    } catch (const Error& error) {
      why = error.what() + std::string("\n");
      return false;
    }
    const Comparison result = compare_meshes(mesh, std::move(expected), options_);
    why = explain(result, "the mesh", expected_ ? name() : golden_.filename().string());
    return result.same();
  }

  std::optional<Mesh> expected_;
  std::filesystem::path golden_;
  CompareOptions options_;
};

}  // namespace detail

/// Matches a mesh that `compare_meshes` finds the same as the file, and otherwise explains how they differ. With
/// MESHWELD_UPDATE_GOLDEN=1 in the environment, a file that is missing or differs is written from the mesh, also under
/// `Not`: use `SameMeshAs` there.
inline testing::Matcher<const Mesh&> MatchesGolden(std::filesystem::path file, CompareOptions options = {}) {
  return detail::MeshMatcher(std::nullopt, std::move(file), std::move(options));
}

/// The same against a mesh in memory.
inline testing::Matcher<const Mesh&> SameMeshAs(Mesh expected, CompareOptions options = {}) {
  return detail::MeshMatcher(std::move(expected), {}, std::move(options));
}

}  // namespace meshweld
