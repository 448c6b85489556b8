#include "jobs/in_parts/sections.hpp"

#include <algorithm>
#include <numeric>

#include "base/message.hpp"
#include "jobs/in_parts/sharing.hpp"
#include "system/descriptor.hpp"

namespace meshweld::io {

void Sections::add(u64 piece, u64 section, std::string_view bytes) {
  constexpr std::size_t ample_segment = std::size_t{1} << 20;
  Written& written = pieces_[piece];
  if (section != written.section || written.pending.size() + bytes.size() > ample_segment) close(piece);
  written.section = section;
  const auto* first = reinterpret_cast<const std::byte*>(bytes.data());
  const std::size_t size = written.pending.size();
  written.pending.resize(size + bytes.size());
  std::copy_n(first, bytes.size(), written.pending.data() + size);
}

void Sections::close(u64 piece) {
  Written& written = pieces_[piece];
  if (!written.pending.empty())
    written.segments.push_back({written.section, blocks_.keep(std::exchange(written.pending, {}))});
}

u64 Sections::write(OutputFile* file, const std::string& name) {
  struct Place {
    u64 section;
    u64 piece;
    u64 segment;
    u64 size;

    bool operator<(const Place& other) const {
      return std::tie(section, piece, segment) < std::tie(other.section, other.piece, other.segment);
    }
  };
  std::vector<Place> places;
  for (u64 piece = 0; piece < pieces_.size(); ++piece) {
    const std::vector<Segment>& segments = pieces_[piece].segments;
    for (u64 k = 0; k < segments.size(); ++k)
      places.push_back({segments[k].section, piece, k, segments[k].bytes.size()});
  }
  blocks::Team& team = blocks_.team();
  places = team.all_gather(std::move(places));
  std::sort(places.begin(), places.end());

  u64 size = 0;
  const auto write_share = [&](Callback<u64, blocks::ByteSpan> write_at) {
    const Stage stage(0.9);
    for (std::size_t k = 0; k < places.size(); ++k) {
      report_progress(k, places.size());
      std::vector<Segment>& own = pieces_[places[k].piece].segments;
      if (!own.empty()) write_at(size, own[places[k].segment].bytes.take());
      size += places[k].size;
    }
  };
  if (team.size() == 1) {
    write_share([&](u64 /*offset*/, blocks::ByteSpan bytes) {
      file->write({reinterpret_cast<const char*>(bytes.data()), bytes.size()});
    });
    return size;
  }
  std::vector<std::string> path;
  if (file != nullptr) path.push_back(std::filesystem::absolute(file->close_for_other_writers()));
  path = share_texts(team, std::move(path));
  const std::string subject = message("{}: rank {}", name, team.rank());
  Descriptor shared(::open(path.front().c_str(), O_WRONLY | O_CLOEXEC));
  if (!shared.valid()) fail_with_errno(subject, "cannot write");
  write_share([&](u64 offset, blocks::ByteSpan bytes) {
    while (!bytes.empty()) {
      const ssize_t written = ::pwrite(shared.get(), bytes.data(), bytes.size(), static_cast<off_t>(offset));
      if (written < 0 && errno == EINTR) continue;
      if (written < 0) fail_with_errno(subject, "cannot write");
      offset += written;
      bytes = bytes.subspan(written);
    }
  });
  // A network file system reports a full disk only now.
  if (::close(shared.release()) != 0) fail_with_errno(subject, "cannot write");
  return size;
}

}  // namespace meshweld::io
