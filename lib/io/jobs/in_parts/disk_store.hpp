#pragma once

#include <atomic>
#include <deque>
#include <mutex>
#include <optional>

#include "blocks/kept.hpp"
#include "system/scratch_file.hpp"

namespace meshweld::io {

/// Keeps arrays in temporary files. Room that has become free is used again, which spares both disk and page cache.
class DiskStore final : public blocks::Store {
 public:
  /// A file system lets one thread at a time write to a file, so there is one for each of the `writers`.
  DiskStore(const std::filesystem::path& folder, unsigned writers);

  std::shared_ptr<const blocks::Extent> put(blocks::ByteSpan bytes) override;

  /// Frees the disk. That takes a while, so each file gets a thread. No extent may be left.
  void close();

  /// How large the files have grown.
  [[nodiscard]] u64 peak_bytes() const;

 private:
  class Pages;

  struct File {
    explicit File(const std::filesystem::path& folder) : scratch(std::in_place, folder) {}

    std::optional<ScratchFile> scratch;
    std::mutex writing;
    std::mutex allocating;  ///< Guards the next two.
    std::vector<u32> free_pages;
    u32 page_count = 0;
  };

  std::deque<File> files_;
  std::atomic<std::size_t> next_file_ = 0;
};

}  // namespace meshweld::io
