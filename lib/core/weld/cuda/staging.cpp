#include "weld/cuda/staging.hpp"
#include "weld/cuda/nvtx.hpp"

#include <array>
#include <memory>
#include <mutex>

#include "platform/parallel.hpp"
#include "weld/cuda/runtime.hpp"

namespace meshweld::cuda {
namespace {

constexpr u64 piece_bytes = u64{1} << 20;
constexpr unsigned most_lanes = 16;

/// Two pinned pieces and a stream for each: one thread fills or empties a piece while the other travels.
class Lane {
 public:
  explicit Lane(int device) : device_(device) {
    check(cudaHostAlloc(&pinned_, 2 * piece_bytes, cudaHostAllocDefault));
    for (cudaStream_t& stream : streams_) check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
    id_ = allocation_id(pinned_);
  }
  /// Resetting a device takes the pinned memory and the streams with it.
  [[nodiscard]] bool is_gone() const { return allocation_id(pinned_) != id_; }
  [[nodiscard]] int device() const { return device_; }
  [[nodiscard]] std::byte* piece(u64 turn) const { return static_cast<std::byte*>(pinned_) + turn % 2 * piece_bytes; }
  [[nodiscard]] cudaStream_t stream(u64 turn) const { return streams_[turn % 2]; }
  void wait(u64 turn) const { check(cudaStreamSynchronize(stream(turn))); }

 private:
  int device_;
  void* pinned_ = nullptr;
  u64 id_ = 0;
  std::array<cudaStream_t, 2> streams_{};
};

/// Lanes are kept until the process ends, since the runtime may be gone by the time a static destructor could run.
class LaneShelf {
 public:
  Lane take(int device) {
    {
      const std::scoped_lock lock(mutex_);
      std::erase_if(idle_, [](const Lane& lane) { return lane.is_gone(); });
      const auto found = std::find_if(idle_.begin(), idle_.end(), [&](const Lane& l) { return l.device() == device; });
      if (found != idle_.end()) {
        const Lane lane = *found;
        idle_.erase(found);
        return lane;
      }
    }
    return Lane(device);
  }

  void put_back(const Lane& lane) {
    const std::scoped_lock lock(mutex_);
    idle_.push_back(lane);
  }

 private:
  std::mutex mutex_;
  std::vector<Lane> idle_;
};

/// Shares `bytes` out, and calls `work(lane, begin, end)` for each share.
void share_out(u64 bytes, Callback<const Lane&, u64, u64> work) {
  static LaneShelf shelf;
  const int device = current_device();
  const u64 lanes = std::min<u64>({thread_count(), most_lanes, divide_up(bytes, 4 * piece_bytes)});
  const auto share = [&](u64 begin, u64 end) {
    const DeviceScope scope(device);
    const Lane lane = shelf.take(device);
    work(lane, begin, end);
    lane.wait(0);
    lane.wait(1);
    shelf.put_back(lane);
  };
  parallel_blocks(bytes, share, divide_up(bytes, lanes * piece_bytes) * piece_bytes);
}

/// Copies bytes `begin..end` of the view's packed form.
void pack(const View& from, u64 begin, u64 end, std::byte* to) {
  const auto* data = static_cast<const std::byte*>(from.data);
  const u64 size = from.row_size();
  if (from.step() == size) {
    std::memcpy(to, data + begin, end - begin);
    return;
  }
  u64 skip = begin % size;
  for (u64 row = begin / size; begin < end; ++row) {
    const u64 length = std::min(size - skip, end - begin);
    std::memcpy(to, data + row * from.step() + skip, length);
    to += length;
    begin += length;
    skip = 0;
  }
}

}  // namespace

void upload(const View& from, void* to) {
  if (from.count == 0) return;
  const NvtxRange range("upload");
  share_out(from.count * from.row_size(), [&](const Lane& lane, u64 begin, u64 end) {
    for (; begin < end; begin += piece_bytes) {
      const u64 turn = begin / piece_bytes;
      const u64 size = std::min(piece_bytes, end - begin);
      lane.wait(turn);
      pack(from, begin, begin + size, lane.piece(turn));
      check(cudaMemcpyAsync(static_cast<std::byte*>(to) + begin, lane.piece(turn), size, cudaMemcpyHostToDevice,
                            lane.stream(turn)));
    }
  });
}

void download(const void* from, u64 bytes, void* to) {
  if (bytes == 0) return;
  const NvtxRange range("download");
  share_out(bytes, [&](const Lane& lane, u64 begin, u64 end) {
    const auto fetch = [&](u64 at) {
      const u64 turn = at / piece_bytes;
      check(cudaMemcpyAsync(lane.piece(turn), static_cast<const std::byte*>(from) + at, std::min(piece_bytes, end - at),
                            cudaMemcpyDeviceToHost, lane.stream(turn)));
    };
    fetch(begin);
    for (; begin < end; begin += piece_bytes) {
      const u64 turn = begin / piece_bytes;
      if (begin + piece_bytes < end) fetch(begin + piece_bytes);
      lane.wait(turn);
      std::memcpy(static_cast<std::byte*>(to) + begin, lane.piece(turn), std::min(piece_bytes, end - begin));
    }
  });
}

}  // namespace meshweld::cuda
