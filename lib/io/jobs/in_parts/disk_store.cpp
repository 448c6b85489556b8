#include "jobs/in_parts/disk_store.hpp"

#include <algorithm>

namespace meshweld::io {
namespace {

constexpr u64 scratch_page_size = u64{1} << 16;

}  // namespace

class DiskStore::Pages final : public blocks::Extent {
 public:
  Pages(File& file, u64 count) : file_(file) {
    pages_.reserve(count);
    const std::scoped_lock lock(file.allocating);
    const u64 reused = std::min<u64>(count, file.free_pages.size());
    // Giving pages back must not fail for want of memory.
    const u64 most_free = file.page_count + count - reused;
    if (most_free > file.free_pages.capacity()) file.free_pages.reserve(2 * most_free);
    pages_.assign(file.free_pages.end() - static_cast<std::ptrdiff_t>(reused), file.free_pages.end());
    file.free_pages.resize(file.free_pages.size() - reused);
    while (pages_.size() < count) pages_.push_back(file.page_count++);
  }
  Pages(const Pages&) = delete;
  Pages& operator=(const Pages&) = delete;
  ~Pages() override {
    const std::scoped_lock lock(file_.allocating);
    file_.free_pages.insert(file_.free_pages.end(), pages_.begin(), pages_.end());
  }

  void write(blocks::ByteSpan bytes) const {
    for_each_run(0, bytes, [&](u64 place, blocks::ByteSpan run) { file_.scratch->write(place, run); });
  }

  void read(u64 offset, std::span<std::byte> to) const override {
    for_each_run(offset, to, [&](u64 place, std::span<std::byte> run) { file_.scratch->read(place, run); });
  }

 private:
  /// Calls `use(place in the file, bytes)` for each run of pages that follow each other.
  template <class Span, class Use>
  void for_each_run(u64 offset, Span bytes, const Use& use) const {
    while (!bytes.empty()) {
      const u64 first = offset / scratch_page_size;
      u64 end = first + 1;
      while (end * scratch_page_size < offset + bytes.size() && pages_[end] == pages_[end - 1] + 1) ++end;
      const u64 size = std::min<u64>(bytes.size(), end * scratch_page_size - offset);
      use(pages_[first] * scratch_page_size + offset % scratch_page_size, bytes.first(size));
      bytes = bytes.subspan(size);
      offset += size;
    }
  }

  File& file_;
  std::vector<u32> pages_;
};

DiskStore::DiskStore(const std::filesystem::path& folder, unsigned writers) {
  for (unsigned k = 0; k < writers; ++k) files_.emplace_back(folder);
}

std::shared_ptr<const blocks::Extent> DiskStore::put(blocks::ByteSpan bytes) {
  // There is a file for each writer, so one of them is free.
  std::size_t number = next_file_++;
  while (!files_[number % files_.size()].writing.try_lock()) ++number;
  File& file = files_[number % files_.size()];
  const std::scoped_lock lock(std::adopt_lock, file.writing);
  auto pages = std::make_shared<const Pages>(file, divide_up(bytes.size(), scratch_page_size));
  pages->write(bytes);
  return pages;
}

void DiskStore::close() {
  parallel_tasks(files_.size(), [&](u64 k) { files_[k].scratch.reset(); });
}

u64 DiskStore::peak_bytes() const {
  u64 pages = 0;
  for (const File& file : files_) pages += file.page_count;
  return pages * scratch_page_size;
}

}  // namespace meshweld::io
