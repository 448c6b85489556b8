// The exchange between blocks, whether they lie on the disk or on other ranks. A sender sorts what it has to say by
// receiver into one parcel, and a receiver reads its stretch of every parcel, as in the shuffle of MapReduce.
#pragma once

#include "blocks/blocks.hpp"

namespace meshweld::blocks {

/// What some senders that follow each other have sent to one block.
struct Inbox {
  u32 first_sender = 0;
  std::vector<u64> offsets{0};  ///< In bytes: sender `first_sender + k` has sent `offsets[k]` up to `offsets[k + 1]`.
  RawBytes bytes;
  bool is_whole = true;  ///< Whether it holds the messages of all senders.
};

/// One round of messages.
class Mail {
 public:
  explicit Mail(const Blocks& blocks) : blocks_(&blocks), parcels_of_sender_(blocks.count()) {}

  /// Block `first_receiver + k` is to get `offsets[k]` up to `offsets[k + 1]`. No sender writes to a block twice.
  void post(u32 sender, u32 first_receiver, Array<u64> offsets, RawBytes bytes);

  /// Collective. It goes between all posting and all reading.
  void deliver();

  /// Hands over a block's mail in the order of the senders, about `most_bytes` at a time, in one call at least.
  void read(u32 receiver, u64 most_bytes, Callback<const Inbox&> use) const;

 private:
  struct Parcel {
    u32 first_receiver;
    Kept<u64> offsets;
    Kept<std::byte> bytes;

    [[nodiscard]] u32 end_receiver() const { return first_receiver + static_cast<u32>(offsets.size() - 1); }
  };

  /// Sends each rank its stretch of a parcel, which may be null, and posts what arrives.
  void exchange(u32 sender, const Parcel* parcel);

  const Blocks* blocks_;
  std::vector<std::vector<Parcel>> parcels_of_sender_;
};

}  // namespace meshweld::blocks
