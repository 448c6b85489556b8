#include "file/sink.hpp"

namespace meshweld::io {
namespace {

constexpr std::size_t flush_from = std::size_t{1} << 18;

}  // namespace

Sink::Sink(std::function<void(std::string_view)> destination, bool gzip) : destination_(std::move(destination)) {
  if (!gzip) return;
  gzip_.emplace();
  destination_(GzipStream::header());
}

void Sink::write(std::string_view bytes) {
  if (bytes.size() >= flush_from) {
    flush();
    send(bytes);
    return;
  }
  pending_.append(bytes);
  if (pending_.view().size() >= flush_from) flush();
}

void Sink::write_pieces(u64 count, Callback<u64, Bytes&> make) {
  if (count < 2) {
    if (count == 1) make(0, pending_);
    if (pending_.view().size() >= flush_from) flush();
    return;
  }
  flush();
  const Stage stage(0.6);  // Most files have two long runs of rows.
  const unsigned lanes = 2 * thread_count();
  struct alignas(64) Lane {
    Bytes made;
    GzipStream::Piece packed;
  };
  std::vector<Lane> all(lanes);
  parallel_in_order(
      count, lanes,
      [&](u64 k, unsigned lane) {
        report_progress(k, count);
        all[lane].made.clear();
        make(k, all[lane].made);
        if (gzip_) all[lane].packed = GzipStream::pack(all[lane].made.view());
      },
      [&](u64 /*k*/, unsigned lane) {
        if (gzip_) {
          send(all[lane].packed);
        } else {
          send(all[lane].made.view());
        }
      });
}

void Sink::finish() {
  flush();
  if (gzip_) destination_(gzip_->trailer());
}

void Sink::flush() {
  if (!pending_.view().empty()) send(pending_.view());
  pending_.clear();
}

void Sink::send(std::string_view bytes) {
  if (gzip_) {
    send(GzipStream::pack(bytes));
  } else {
    destination_(bytes);
  }
}

void Sink::send(const GzipStream::Piece& piece) {
  gzip_->add(piece);
  destination_(piece.packed);
}

}  // namespace meshweld::io
