#include "blocks/mail.hpp"

#include <algorithm>
#include <array>
#include <numeric>

namespace meshweld::blocks {
namespace {

/// Collective. If a rank has no room for the messages of these `sizes` at once, their senders have to take turns.
u32 senders_at_a_time(const Blocks& blocks, const std::vector<u64>& sizes) {
  constexpr u64 inboxes_that_fit = 4;  // No block is being worked on.
  const u64 room = blocks.resources().largest_mail;
  Team& team = blocks.team();
  u64 senders = team.size();
  if (std::reduce(sizes.begin(), sizes.end()) / inboxes_that_fit > room)
    senders = std::clamp<u64>(inboxes_that_fit * room / std::ranges::max(sizes), 1, senders);
  return static_cast<u32>(std::ranges::min(team.all_gather<u64>({senders})));
}

}  // namespace

void Mail::post(u32 sender, u32 first_receiver, Array<u64> offsets, RawBytes bytes) {
  if (bytes.empty()) return;
  // All offsets together grow with the square of the number of blocks.
  constexpr u32 most_blocks_with_offsets_in_memory = 384;
  Store* offset_store = blocks_->count() > most_blocks_with_offsets_in_memory ? blocks_->resources().store : nullptr;
  parcels_of_sender_[sender].push_back(
      {first_receiver, Kept<u64>(offset_store, std::move(offsets)), blocks_->keep(std::move(bytes))});
}

void Mail::exchange(u32 sender, const Parcel* parcel) {
  Team& team = blocks_->team();
  const Loaded<u64> offsets = parcel != nullptr ? parcel->offsets.load() : Loaded<u64>();
  const Loaded<std::byte> bytes = parcel != nullptr ? parcel->bytes.load() : Loaded<std::byte>();

  // A label is the sender, the first receiver, and the offsets.
  constexpr std::size_t words_before_offsets = 2;
  std::vector<std::vector<u64>> labels(team.size());
  std::vector<ByteSpan> label_bytes(team.size());
  std::vector<ByteSpan> contents(team.size());
  for (u32 rank = 0; parcel != nullptr && rank < team.size(); ++rank) {
    const u32 first = std::max(parcel->first_receiver, blocks_->first_of_rank(rank));
    const u32 end = std::min(parcel->end_receiver(), blocks_->first_of_rank(rank + 1));
    if (first >= end) continue;
    const std::span<const u64> own = offsets.subspan(first - parcel->first_receiver, end - first + 1);
    if (own.front() == own.back()) continue;
    labels[rank] = {sender, first};
    for (const u64 offset : own) labels[rank].push_back(offset - own.front());
    label_bytes[rank] = std::as_bytes(std::span(labels[rank]));
    contents[rank] = bytes.subspan(own.front(), own.back() - own.front());
  }

  const std::vector<RawBytes> arrived_labels = team.all_to_all(label_bytes);
  const auto label_from = [&](u32 rank) {
    const RawBytes& label = arrived_labels[rank];
    return std::span(reinterpret_cast<const u64*>(label.data()), label.size() / sizeof(u64));
  };
  std::vector<u64> sizes(team.size(), 0);
  for (u32 rank = 0; rank < team.size(); ++rank) {
    if (!label_from(rank).empty()) sizes[rank] = label_from(rank).back();
  }

  const u32 senders = senders_at_a_time(*blocks_, sizes);
  for (u32 turn = 0; turn * senders < team.size(); ++turn) {
    const bool is_own_turn = team.rank() / senders == turn;
    std::vector<RawBytes> arrived = team.all_to_all(is_own_turn ? contents : std::vector<ByteSpan>(team.size()));
    for (u32 rank = 0; rank < team.size(); ++rank) {
      if (arrived[rank].empty()) continue;
      const std::span<const u64> label = label_from(rank);
      post(static_cast<u32>(label[0]), static_cast<u32>(label[1]),
           Array<u64>(label.begin() + words_before_offsets, label.end()), std::move(arrived[rank]));
    }
  }
}

void Mail::deliver() {
  if (blocks_->team().size() == 1) return;
  std::vector<std::pair<u32, const Parcel*>> own;
  for (u32 sender = blocks_->first_own(); sender < blocks_->end_own(); ++sender) {
    for (const Parcel& parcel : parcels_of_sender_[sender]) own.emplace_back(sender, &parcel);
  }
  // One parcel of each rank at a time, so that little is in memory.
  own.resize(std::ranges::max(blocks_->team().all_gather<u64>({own.size()})));
  for (const auto& [sender, parcel] : own) exchange(sender, parcel);
}

void Mail::read(u32 receiver, u64 most_bytes, Callback<const Inbox&> use) const {
  struct Message {
    const Parcel* parcel = nullptr;
    std::array<u64, 2> range{};

    [[nodiscard]] u64 size() const { return range[1] - range[0]; }
  };
  std::vector<Message> messages(blocks_->count());
  for (u32 sender = 0; sender < messages.size(); ++sender) {
    for (const Parcel& parcel : parcels_of_sender_[sender]) {
      if (receiver < parcel.first_receiver || receiver >= parcel.end_receiver()) continue;
      messages[sender].parcel = &parcel;
      parcel.offsets.read(receiver - parcel.first_receiver, messages[sender].range);
    }
  }

  for (u32 first = 0; first < messages.size();) {
    Inbox inbox{.first_sender = first, .bytes = {}};
    u32 end = first;
    for (; end < messages.size(); ++end) {
      const u64 size = inbox.offsets.back();
      if (size != 0 && messages[end].size() != 0 && size + messages[end].size() > most_bytes) break;
      inbox.offsets.push_back(size + messages[end].size());
    }
    inbox.is_whole = first == 0 && end == messages.size();
    inbox.bytes.resize(inbox.offsets.back());
    for (u32 k = 0; k < end - first; ++k) {
      const Message& message = messages[first + k];
      if (message.size() == 0) continue;
      message.parcel->bytes.read(message.range[0], std::span(inbox.bytes).subspan(inbox.offsets[k], message.size()));
    }
    use(inbox);
    first = end;
  }
}

}  // namespace meshweld::blocks
