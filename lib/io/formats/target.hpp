// What a writer works with.
#pragma once

#include <map>

#include "base/text.hpp"
#include "formats/file/outputs.hpp"
#include "formats/file/sink.hpp"
#include "formats/file/source.hpp"
#include "formats/window.hpp"
#include "mesh/origin.hpp"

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
  Window* window = nullptr;    ///< Set if the mesh is only a window on a larger one.

  /// Whether to write what is no row, such as a header.
  [[nodiscard]] bool writes_frame() const { return window == nullptr || window->is_frame; }
  [[nodiscard]] Range own_vertices(const Mesh& mesh) const {
    return {0, window != nullptr && window->is_frame ? 0 : mesh.vertex_count()};
  }
  [[nodiscard]] Range own_faces(const Mesh& mesh) const {
    if (window == nullptr) return {0, mesh.faces.size()};
    return {window->stand_ins_before, mesh.faces.size() - window->stand_ins_after};
  }
  [[nodiscard]] u64 vertex_total(const Mesh& mesh) const {
    return window != nullptr ? window->vertex_total : mesh.vertex_count();
  }
  [[nodiscard]] u64 face_total(const Mesh& mesh) const {
    return window != nullptr ? window->face_total : mesh.faces.size();
  }
  /// Sections have to be started in rising order.
  void start_section(u64 section) const {
    if (window == nullptr) return;
    sink.flush();
    window->section = section;
  }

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
