#include "communicator.hpp"

#include <algorithm>
#include <array>

#include "base/message.hpp"

namespace meshweld::mpi {
namespace {

/// MPI counts in `int`, so anything larger goes in several chunks. Between two ranks they arrive in order.
constexpr std::size_t largest_chunk = std::size_t{1} << 30;

void check(int status, const std::string& subject = "MPI") {
  if (status == MPI_SUCCESS) return;
  std::array<char, MPI_MAX_ERROR_STRING> text{};
  int length = 0;
  MPI_Error_string(status, text.data(), &length);
  fail(ErrorCode::io_failure, "{}: {}", subject, std::string_view(text.data(), length));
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

/// Each rank opens the file by itself: a collective open or close can hang if it fails on only some.
void write_shared_file(const std::string& path, const std::function<void(const detail::Transport::WriteAt&)>& write) {
  MPI_File file = MPI_FILE_NULL;
  check(MPI_File_open(MPI_COMM_SELF, path.c_str(), MPI_MODE_WRONLY, MPI_INFO_NULL, &file), "cannot write");
  const auto write_at = [&](std::uint64_t offset, std::span<const std::byte> bytes) {
    for_each_chunk(bytes, [&](const std::byte* data, int size) {
      MPI_Status status;
      const auto place = static_cast<MPI_Offset>(offset) + (data - bytes.data());
      check(MPI_File_write_at(file, place, data, size, MPI_BYTE, &status), "cannot write");
      int written = 0;
      check(MPI_Get_count(&status, MPI_BYTE, &written));
      if (written != size) fail(ErrorCode::io_failure, "cannot write: the disk may be full");
    });
  };
  try {
    write(write_at);
  } catch (...) {
    MPI_File_close(&file);
    throw;
  }
  check(MPI_File_close(&file), "cannot write");
}

}  // namespace

Communicator::Communicator(MPI_Comm callers) {
  int has_started = 0;
  int has_ended = 0;
  MPI_Initialized(&has_started);
  MPI_Finalized(&has_ended);
  if (has_started == 0 || has_ended != 0) fail(ErrorCode::invalid_argument, "MPI is not initialised");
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
          std::bind_front(swap_messages, own_), write_shared_file};
}

GlobalWeld weld(MPI_Comm communicator, const Vertices& vertices, const WeldOptions& options) {
  return detail::weld_across(Communicator(communicator).transport(), vertices, options);
}

Bounds bounds(MPI_Comm communicator, const View& positions, const Execution& execution) {
  return detail::bounds_across(Communicator(communicator).transport(), positions, execution);
}

}  // namespace meshweld::mpi
