// The processes that share a job: the ranks of a transport, or just this one.
#pragma once

#include <span>
#include <vector>

#include "meshweld/ranks.hpp"
#include "platform/parallel.hpp"

namespace meshweld::blocks {

using RawBytes = Array<std::byte>;
using ByteSpan = std::span<const std::byte>;

/// Every rank has to make the same calls in the same order. Each call starts by asking whether a rank has failed, so
/// that none ever waits for one that has.
class Team {
 public:
  Team() = default;
  explicit Team(detail::Transport transport) : transport_(std::move(transport)) {}

  [[nodiscard]] u32 rank() const { return transport_.rank; }
  [[nodiscard]] u32 size() const { return transport_.size; }
  [[nodiscard]] u64 bytes_sent() const { return bytes_sent_; }
  [[nodiscard]] const detail::Transport& transport() const { return transport_; }

  /// Runs a job that makes the calls below. If it throws on any rank, it throws the same `Error` on all.
  void run(Callback<> job);

  /// Returns once all ranks have come this far.
  void wait_for_all();

  /// Sends message `r` to rank `r`, and returns what each rank has sent to this one. Its own message stays empty.
  std::vector<RawBytes> all_to_all(std::vector<ByteSpan> messages);

  /// The items of all ranks, in rank order.
  template <class T>
  std::vector<T> all_gather(std::vector<T> own) {
    static_assert(std::is_trivially_copyable_v<T>);
    if (size() == 1) return own;
    const ByteSpan own_bytes = std::as_bytes(std::span(own));
    const std::vector<RawBytes> received = all_to_all(std::vector<ByteSpan>(size(), own_bytes));
    std::vector<T> all;
    for (u32 sender = 0; sender < size(); ++sender) {
      const ByteSpan bytes = sender == rank() ? own_bytes : ByteSpan(received[sender]);
      for (u64 at = 0; at < bytes.size(); at += sizeof(T)) all.push_back(load<T>(&bytes[at]));
    }
    return all;
  }

 private:
  /// Swaps the sizes of messages. If this rank has a `failure` to tell of, or another has, it throws.
  void swap_sizes(std::vector<u64>& sizes, const Error* failure = nullptr);
  std::vector<RawBytes> swap_messages(std::vector<ByteSpan> sent, std::vector<RawBytes> room);

  detail::Transport transport_;
  bool has_failed_ = false;  ///< All ranks know.
  u64 bytes_sent_ = 0;
};

}  // namespace meshweld::blocks
