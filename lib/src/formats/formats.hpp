// Each format's reader and writer, and what a writer works with.
#pragma once

#include <map>

#include "base/text.hpp"
#include "formats/file/outputs.hpp"
#include "formats/file/sink.hpp"
#include "formats/file/source.hpp"
#include "formats/origin.hpp"

namespace meshweld::io {

/// An output that is being written.
struct Target {
  std::string name;
  std::filesystem::path folder;  ///< Empty if files cannot be put beside it, as for a pipe.
  std::string stem;
  const WriteOptions& options;
  Sink& sink;
  Outputs& outputs;
  std::vector<std::string> lost{};
  std::map<std::filesystem::path, std::string> copies{};  ///< The names of the files that were copied beside it.
  u64 copied_vertices = 0;     ///< Those written more than once, because the format keeps parts apart.
  bool renumbered = false;     ///< The file's vertices are not in the mesh's order.
  bool stale_numbers = false;  ///< Something was copied that goes by vertex numbers which have changed.
  bool only_geometry = false;  ///< It passes through to a format without textures or custom attributes.

  void warn(const std::string& text) const {
    if (options.on_warning) options.on_warning(name + ": " + text);
  }
  /// Notes something that the format cannot hold. One warning names them all.
  void lose(const std::string& what) { add_once(lost, what); }
  [[noreturn]] void fail(const std::string& cause, ErrorCode code = ErrorCode::unsupported) const {
    throw Error(code, name + ": " + cause);
  }
};

Mesh read_obj(Source& source, Origin& origin);
Mesh read_ply(Source& source, Origin& origin);
Mesh read_binary_stl(Source& source, Origin& origin);
Mesh read_text_stl(Source& source, Origin& origin);

void write_obj(Mesh& mesh, Target& target);
void write_ply(Mesh& mesh, Target& target);
void write_stl(Mesh& mesh, Target& target);

/// Whether the size is just what the count at byte 80 calls for.
bool is_binary_stl(std::string_view bytes);
bool is_text_stl(std::string_view bytes);

}  // namespace meshweld::io
