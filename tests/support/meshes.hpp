// Meshes from and to text in memory.
#pragma once

#include "formats/input.hpp"
#include "meshweld/document.hpp"
#include "meshweld/weld_mesh.hpp"
#include "support/engines.hpp"
#include "support/files.hpp"

namespace meshweld::test {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

template <class... T>
std::string raw(T... values) {
  std::string bytes;
  (bytes.append(reinterpret_cast<const char*>(&values), sizeof values), ...);
  return bytes;
}

template <class T>
std::vector<T> numbers(const Column& column) {
  return {column.values<T>().begin(), column.values<T>().end()};
}

class MeshTest : public testing::Test {
 protected:
  Mesh read(const std::string& name, std::string_view bytes, u64 chunk_size = 1 << 18) {
    io::Source source(name, bytes, {.on_warning = collect_});
    source.chunk_size = chunk_size;
    return io::read_whole(std::move(source));
  }

  std::string write(Mesh mesh, const std::string& format, WriteOptions options = {}) {
    options.format = format;
    options.on_warning = collect_;
    std::string bytes = Document(std::move(mesh)).to_bytes(options);
    if (format == "3mf") keep_3mf(bytes);
    return bytes;
  }

  /// Reads, welds and writes in the format of the name.
  std::string welded(const std::string& name, std::string_view bytes, const MeshWeldOptions& options = {}) {
    Mesh mesh = read(name, bytes);
    report = weld_mesh(mesh, options);
    return write(std::move(mesh), io::extension_of(name));
  }

  /// The message with which a file is refused.
  std::string refusal(const std::string& name, std::string_view bytes) {
    try {
      read(name, bytes);
    } catch (const Error& error) {
      return error.what();
    }
    return "not refused";
  }

  [[nodiscard]] const WarningHandler& collect() const { return collect_; }

  std::string warnings;
  MeshWeldReport report;

 private:
  WarningHandler collect_ = [this](const std::string& text) { warnings += text + "\n"; };
};

inline constexpr const char* ply_xyz = "property float x\nproperty float y\nproperty float z\n";

}  // namespace meshweld::test
