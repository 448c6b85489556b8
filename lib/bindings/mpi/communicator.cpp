#include "communicator.hpp"

#include <algorithm>
#include <array>

#include "base/message.hpp"

namespace meshweld::mpi {
namespace {

/// MPI counts in `int`, so anything larger goes in several chunks. Between two ranks they arrive in order.
constexpr std::size_t largest_chunk = std::size_t{1} << 30;

void check(int status) {
  if (status == MPI_SUCCESS) return;
  std::array<char, MPI_MAX_ERROR_STRING> text{};
  int length = 0;
  MPI_Error_string(status, text.data(), &length);
  fail(ErrorCode::io_failure, "MPI: {}", std::string_view(text.data(), length));
}

template <class Byte, class Use>
void for_each_chunk(std::span<Byte> bytes, const Use& use) {
  for (std::size_t at = 0; at < bytes.size(); at += largest_chunk)
    use(bytes.data() + at, static_cast<int>(std::min(largest_chunk, bytes.size() - at)));
}

void swap_messages(MPI_Comm communicator, const std::vector<std::span<const std::byte>>& sent,
                   const std::vector<std::span<std::byte>>& received) {
  constexpr int tag = 0;
  std::vector<MPI_Request> requests;
  for (int rank = 0; rank < std::ssize(received); ++rank) {
    for_each_chunk(received[rank], [&](std::byte* data, int size) {
      check(MPI_Irecv(data, size, MPI_BYTE, rank, tag, communicator, &requests.emplace_back()));
    });
  }
  for (int rank = 0; rank < std::ssize(sent); ++rank) {
    for_each_chunk(sent[rank], [&](const std::byte* data, int size) {
      check(MPI_Isend(data, size, MPI_BYTE, rank, tag, communicator, &requests.emplace_back()));
    });
  }
  check(MPI_Waitall(static_cast<int>(requests.size()), requests.data(), MPI_STATUSES_IGNORE));
}

bool is_running() {
  int has_started = 0;
  int has_ended = 0;
  MPI_Initialized(&has_started);
  MPI_Finalized(&has_ended);
  return has_started != 0 && has_ended == 0;
}

}  // namespace

MPI_Comm from_fortran(MPI_Fint handle) { return is_running() ? MPI_Comm_f2c(handle) : MPI_COMM_NULL; }

Communicator::Communicator(MPI_Comm callers) {
  if (!is_running()) fail(ErrorCode::invalid_argument, "MPI is not initialised");
  if (callers == MPI_COMM_NULL) fail(ErrorCode::invalid_argument, "the communicator is null");
  int joins_two_groups = 0;
  check(MPI_Comm_test_inter(callers, &joins_two_groups));
  if (joins_two_groups != 0) fail(ErrorCode::invalid_argument, "the communicator is an intercommunicator");
  check(MPI_Comm_dup(callers, &own_));
  MPI_Comm_set_errhandler(own_, MPI_ERRORS_RETURN);
}

detail::Transport Communicator::transport() const {
  int rank = 0;
  int size = 0;
  check(MPI_Comm_rank(own_, &rank));
  check(MPI_Comm_size(own_, &size));
  const auto swap_words = [this](std::span<std::uint64_t> words) {
    const std::vector<std::uint64_t> sent(words.begin(), words.end());
    check(MPI_Alltoall(sent.data(), 1, MPI_UINT64_T, words.data(), 1, MPI_UINT64_T, own_));
  };
  return {static_cast<std::uint32_t>(rank), static_cast<std::uint32_t>(size), swap_words,
          std::bind_front(swap_messages, own_)};
}

GlobalWeld weld(MPI_Comm communicator, const Vertices& vertices, const WeldOptions& options) {
  return detail::weld_across(Communicator(communicator).transport(), vertices, options);
}

Bounds bounds(MPI_Comm communicator, const View& positions, const Execution& execution) {
  return detail::bounds_across(Communicator(communicator).transport(), positions, execution);
}

}  // namespace meshweld::mpi
