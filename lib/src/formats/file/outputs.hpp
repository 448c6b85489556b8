#pragma once

#include <deque>
#include <functional>
#include <memory>
#include <set>

#include "formats/file/neighbours.hpp"
#include "platform/file/output_file.hpp"

namespace meshweld::io {

/// What jobs that write at the same time share.
struct Company {
  std::function<void()> wait_for_turn{};  ///< Called before a file beside the output is named.
  std::shared_ptr<Neighbours> neighbours = std::make_shared<Neighbours>();
};

/// Files that belong together, such as a mesh and its materials. None appears until all are complete.
class Outputs {
 public:
  OutputFile& add(const std::filesystem::path& path) {
    paths_.insert(path);
    return files_.emplace_back(path);
  }

  [[nodiscard]] bool has(const std::filesystem::path& path) const { return paths_.contains(path); }

  void add_whole(const std::filesystem::path& path, std::string_view bytes) {
    OutputFile& file = add(path);
    file.write(bytes);
    file.close();  // A scene can have more textures than a process has descriptors.
  }

  /// The first file added appears last, so it never refers to a file that is missing.
  void commit() {
    for (OutputFile& file : files_) file.close();
    for (auto file = files_.rbegin(); file != files_.rend(); ++file) file->commit();
  }

  void wait_for_turn() const {
    if (company.wait_for_turn) company.wait_for_turn();
  }

  Company company;

 private:
  std::deque<OutputFile> files_;
  std::set<std::filesystem::path> paths_;
};

}  // namespace meshweld::io
