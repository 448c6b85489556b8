#include "blocks/team.hpp"

#include <algorithm>

#include "base/message.hpp"

namespace meshweld::blocks {
namespace {

/// Set in the size of a message that tells of a failure. Such a message is the code, in one byte, and the text.
constexpr u64 failure_flag = u64{1} << 63;

bool tells_of_failure(u64 size) { return (size & failure_flag) != 0; }

}  // namespace

void Team::run(Callback<> job) {
  if (size() == 1) return job();
  const auto tell_others = [&](const Error& failure) {
    if (has_failed_) throw;
    std::vector<u64> sizes(size());
    swap_sizes(sizes, &failure);
  };
  try {
    job();
  } catch (const Error& error) {
    tell_others(error);
  } catch (const std::bad_alloc&) {
    tell_others({ErrorCode::too_large, message("rank {} is out of memory", rank())});
  } catch (const std::exception& error) {
    tell_others({ErrorCode::cancelled, message("rank {}: {}", rank(), error.what())});
  } catch (...) {
    tell_others({ErrorCode::cancelled, message("rank {}: a handler has thrown", rank())});
  }
  wait_for_all();
}

void Team::wait_for_all() {
  std::vector<u64> nothing(size(), 0);
  swap_sizes(nothing);
}

void Team::swap_sizes(std::vector<u64>& sizes, const Error* failure) {
  if (size() == 1) return;
  const std::string told = failure != nullptr ? static_cast<char>(failure->code()) + std::string(failure->what()) : "";
  if (failure != nullptr) std::ranges::fill(sizes, failure_flag | told.size());
  transport_.swap_words(sizes);
  bytes_sent_ += (size() - 1) * sizeof(u64);
  const auto first_failed = static_cast<u32>(std::ranges::find_if(sizes, tells_of_failure) - sizes.begin());
  if (first_failed == size()) return;

  has_failed_ = true;
  const ByteSpan own = first_failed == rank() ? std::as_bytes(std::span(told)) : ByteSpan();
  std::vector<RawBytes> room(size());
  if (first_failed != rank()) room[first_failed].resize(sizes[first_failed] & ~failure_flag);
  room = swap_messages(std::vector<ByteSpan>(size(), own), std::move(room));
  const ByteSpan heard = first_failed == rank() ? own : ByteSpan(room[first_failed]);
  throw Error(static_cast<ErrorCode>(heard.front()),
              {reinterpret_cast<const char*>(heard.data()) + 1, heard.size() - 1});
}

std::vector<RawBytes> Team::swap_messages(std::vector<ByteSpan> sent, std::vector<RawBytes> room) {
  sent[rank()] = {};
  transport_.swap_messages(sent, {room.begin(), room.end()});
  for (const ByteSpan& bytes : sent) bytes_sent_ += bytes.size();
  return room;
}

std::vector<RawBytes> Team::all_to_all(std::vector<ByteSpan> messages) {
  std::vector<RawBytes> room(size());
  if (size() == 1) return room;
  messages[rank()] = {};
  std::vector<u64> sizes(size());
  std::ranges::transform(messages, sizes.begin(), &ByteSpan::size);
  swap_sizes(sizes);
  for (u32 sender = 0; sender < size(); ++sender) room[sender].resize(sizes[sender]);
  wait_for_all();  // A rank may have had no room.
  return swap_messages(std::move(messages), std::move(room));
}

}  // namespace meshweld::blocks
