// Ranks that are threads of this process, so that work across ranks is tested without MPI, and under the sanitizers.
#pragma once

#include <gtest/gtest.h>

#include <condition_variable>
#include <fstream>
#include <mutex>
#include <thread>

#include "meshweld/ranks.hpp"

namespace meshweld::test {

/// `std::barrier` can lose a wake-up where there is no futex, as with MinGW's GCC 12.
class Barrier {
 public:
  explicit Barrier(unsigned size) : size_(size) {}

  void arrive_and_wait() {
    std::unique_lock lock(mutex_);
    const std::uint64_t arrivals_when_complete = (arrivals_ / size_ + 1) * size_;
    ++arrivals_;
    arrived_.notify_all();
    arrived_.wait(lock, [&] { return arrivals_ >= arrivals_when_complete; });
  }

 private:
  unsigned size_;
  std::uint64_t arrivals_ = 0;
  std::mutex mutex_;
  std::condition_variable arrived_;
};

/// Runs `work(transport)` on each rank. Returns the message of the error that each has thrown, or an empty one.
template <class Work>
std::vector<std::string> on_thread_ranks(unsigned size, const Work& work) {
  Barrier meeting(size);
  std::vector<std::vector<std::uint64_t>> words_of_rank(size);
  std::vector<const std::vector<std::span<const std::byte>>*> messages_of_rank(size);

  const auto transport_of = [&](unsigned rank) {
    detail::Transport transport{rank, size};
    transport.swap_words = [&, rank](std::span<std::uint64_t> words) {
      words_of_rank[rank].assign(words.begin(), words.end());
      meeting.arrive_and_wait();
      for (unsigned sender = 0; sender < size; ++sender) words[sender] = words_of_rank[sender][rank];
      meeting.arrive_and_wait();
    };
    transport.swap_messages = [&, rank](const auto& sent, const auto& received) {
      messages_of_rank[rank] = &sent;
      meeting.arrive_and_wait();
      for (unsigned sender = 0; sender < size; ++sender) {
        const std::span<const std::byte> message = (*messages_of_rank[sender])[rank];
        EXPECT_EQ(message.size(), received[sender].size());
        std::ranges::copy(message, received[sender].begin());
      }
      meeting.arrive_and_wait();
    };
    return transport;
  };

  std::vector<std::string> errors(size);
  std::vector<std::thread> threads;
  threads.reserve(size);
  for (unsigned rank = 0; rank < size; ++rank) {
    threads.emplace_back([&, rank] {
      try {
        work(transport_of(rank));
      } catch (const Error& error) {
        errors[rank] = error.what();
      }
    });
  }
  for (std::thread& thread : threads) thread.join();
  return errors;
}

}  // namespace meshweld::test
