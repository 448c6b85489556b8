// What a writer works with.
#pragma once

#include <map>

#include "base/text.hpp"
#include "file/outputs.hpp"
#include "file/sink.hpp"
#include "file/source.hpp"
#include "mesh/origin.hpp"
#include "mesh/parts.hpp"

namespace meshweld::io {

/// An output that is being written.
struct Target {
  std::string name;
  std::filesystem::path folder;  ///< Empty if files cannot be put beside it, as for a pipe.
  std::string stem;
  const WriteOptions& options;
  Sink& sink;
  Outputs& outputs;
  Notes& notes;
  std::vector<std::string> lost{};
  std::map<std::filesystem::path, std::string> copies{};  ///< The names of the files that were copied beside it.
  u64 copied_vertices = 0;     ///< Those written more than once, because the format keeps parts apart.
  bool renumbered = false;     ///< The file's vertices are not in the mesh's order.
  bool only_geometry = false;  ///< It passes through to a format without textures or custom attributes.

  void warn(const std::string& text) const { notes.warn(name, text); }
  /// For any other way in which the file will say less than the mesh did, as a sentence.
  void report_loss(const std::string& text) const { notes.lose(name, text); }
  /// Notes something that the format cannot hold. One loss names them all.
  void lose(const std::string& what) { add_once(lost, what); }
  [[noreturn]] void fail(const std::string& cause, ErrorCode code = ErrorCode::unsupported) const {
    meshweld::fail(code, "{}: {}", name, cause);
  }
};

/// The files that a mesh may refer to.
inline References references_of(const Mesh& mesh) {
  const Origin& origin = origin_of(mesh);
  return {origin.folder, origin.allow_outside_references, origin.further_folders};
}

}  // namespace meshweld::io
