#include "formats/threemf/package.hpp"

#include <algorithm>
#include <charconv>

#include "formats/threemf/memory_archive.hpp"
#include "platform/progress.hpp"

namespace meshweld::io::threemf {
namespace {

// The XML of a mesh packs about 7 to 1, and Deflate reaches 1,000 to 1.
constexpr u64 max_expansion = 200;
constexpr u64 bytes_always_allowed = u64{32} << 20;

}  // namespace

std::string part_key(std::string_view name) {
  constexpr int hexadecimal = 16;
  std::string key;
  for (std::size_t at = 0; at < name.size(); ++at) {
    char letter = name[at];
    if (letter == '%' && at + 2 < name.size()) {
      u8 byte = 0;
      const char* digits = name.data() + at + 1;
      if (std::from_chars(digits, digits + 2, byte, hexadecimal).ptr == digits + 2) {
        letter = static_cast<char>(byte);
        at += 2;
      }
    }
    key += letter == '\\' ? '/' : lower(letter);
  }
  if (key.starts_with("./")) key.erase(0, 1);
  if (key.starts_with('/')) key.erase(0, 1);
  return key;
}

Package::Package(const Source& source) : source_(source) {
  if (!is_archive(source.bytes())) return;
  if (!libzip().problem().empty()) source.fail(libzip().problem(), ErrorCode::unsupported);
  MemoryArchive memory(source.bytes(), ZIP_RDONLY);
  if (!memory.archive) source.fail(message("the ZIP archive is damaged or truncated ({})", memory.error));
  archive_ = std::move(memory.archive);

  u64 room = source.bytes().size();
  const auto count = static_cast<u64>(libzip().zip_get_num_entries(archive_.get(), 0));
  for (u64 number = 0; number < count; ++number) {
    zip_stat_t facts;
    if (libzip().zip_stat_index(archive_.get(), number, ZIP_FL_ENC_RAW, &facts) != 0)
      source.fail(message("the ZIP archive is damaged ({})", libzip().zip_strerror(archive_.get())));
    if (facts.comp_size > room) source.fail("the ZIP archive is damaged (its entries overlap)");
    room -= facts.comp_size;
    const std::string key = part_key(facts.name);
    if (key.empty() || key.ends_with('/')) continue;
    const auto [entry, is_new] = entries_.emplace(key, Entry{number, facts.size, facts.name});
    entry->second.is_ambiguous = !is_new;
    total_bytes_ += static_cast<double>(facts.size);
  }
}

std::vector<std::string> Package::keys() const {
  std::vector<std::string> keys;
  keys.reserve(entries_.size());
  for (const auto& [key, entry] : entries_) keys.push_back(key);
  return keys;
}

double Package::share_of(std::string_view name) const {
  const auto found = entries_.find(part_key(name));
  const double size = found != entries_.end() ? static_cast<double>(found->second.size) : 0;
  return size / std::max({total_bytes_ - static_cast<double>(bytes_read_), size, 1.0});
}

XmlPart Package::read(std::string_view name) {
  const auto found = entries_.find(part_key(name));
  if (found == entries_.end()) source_.fail(message("the 3MF package has no part {}", quote(name)));
  const Entry& entry = found->second;
  XmlPart part{message("{}: {}", source_.name(), one_line(entry.name)), {}, entry.number};
  if (entry.is_ambiguous) fail(ErrorCode::bad_file, "{}: the ZIP archive has two entries of this name", part.label);
  const u64 limit = std::max(bytes_always_allowed, max_expansion * source_.bytes().size());
  if (entry.size > limit - bytes_read_) {
    fail(ErrorCode::too_large, "{}: unpacking its {} bytes passes the limit of {} times the file's size", part.label,
         with_commas(entry.size), max_expansion);
  }
  bytes_read_ += entry.size;

  const std::unique_ptr<zip_file_t, int (*)(zip_file_t*)> file(
      libzip().zip_fopen_index(archive_.get(), entry.number, 0), libzip().zip_fclose);
  if (!file) fail(ErrorCode::bad_file, "{}: cannot unpack it ({})", part.label, libzip().zip_strerror(archive_.get()));
  // The checksum is tested by the read that finds the end, which needs a byte of room.
  part.bytes.resize(entry.size + 1);
  u64 done = 0;
  while (done <= entry.size) {
    const zip_int64_t got =
        libzip().zip_fread(file.get(), &part.bytes[done], std::min(zip_piece_size, entry.size + 1 - done));
    if (got < 0)
      fail(ErrorCode::bad_file, "{}: cannot unpack it ({})", part.label, libzip().zip_file_strerror(file.get()));
    if (got == 0) break;
    done += static_cast<u64>(got);
    report_progress(done, entry.size + 1);
  }
  if (done != entry.size) fail(ErrorCode::bad_file, "{}: it has not the size that the ZIP archive states", part.label);
  part.bytes.resize(entry.size);
  return part;
}

}  // namespace meshweld::io::threemf
