// The host may ignore SIGCHLD or reap every child itself, so nothing here relies on an exit status: the child says how
// it ended in a page of shared memory.
#include "system/child_process.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/types.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <cstring>
#include <exception>
#include <memory>
#include <new>
#include <optional>

#include "system/descriptor.hpp"

namespace meshweld {
namespace {

// ---- In the child ----
//
// The half of `run_in_child` that runs in the child.

struct ChildSetup {
  pid_t parent;
  int reply_descriptor;
  u64 address_space;           ///< Its limit in bytes, or 0 for none.
  std::atomic<ChildEnd>* end;  ///< In memory that the parent shares.
};

/// For the handler of failed allocations, which takes no argument. Only a child sets it.
std::atomic<ChildEnd>* end_of_this_child = nullptr;

/// Not `_exit`, in which ThreadSanitizer waits for threads that the child does not have. Nobody reads the status.
[[noreturn]] void leave_child() {
  while (true) ::syscall(SYS_exit_group, 0);
}

[[noreturn]] void leave_child_for_memory() {
  *end_of_this_child = ChildEnd::out_of_memory;
  leave_child();
}

/// All other signals stay blocked: the host's handlers never run, and a Ctrl-C is for the host to act on.
void die_of_faults() {
  sigset_t faults;
  sigemptyset(&faults);
  struct sigaction by_default {};
  by_default.sa_handler = SIG_DFL;
  for (const int fault : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT, SIGTRAP, SIGSYS}) {
    ::sigaction(fault, &by_default, nullptr);
    sigaddset(&faults, fault);
  }
  ::pthread_sigmask(SIG_UNBLOCK, &faults, nullptr);
}

void close_descriptors_from(int first) {
#ifdef SYS_close_range
  if (::syscall(SYS_close_range, first, ~0U, 0) == 0) return;
#endif
  constexpr long usual_ceiling = 1L << 20;  // Of Linux before 5.9, which lacks that call.
  const long end = std::min(::sysconf(_SC_OPEN_MAX), usual_ceiling);
  for (int descriptor = first; descriptor < end; ++descriptor) ::close(descriptor);
}

/// The reply keeps its number, so that no stream of the host's can write into it.
void keep_only_descriptor(int kept) {
  for (int descriptor = 0; descriptor < kept; ++descriptor) ::close(descriptor);
  close_descriptors_from(kept + 1);
  if (::open("/dev/null", O_RDWR) != STDIN_FILENO) return;
  ::dup2(STDIN_FILENO, STDOUT_FILENO);
  ::dup2(STDIN_FILENO, STDERR_FILENO);
}

void set_child_limits(u64 address_space) {
  const rlimit no_core{0, 0};
  ::setrlimit(RLIMIT_CORE, &no_core);
  ::prctl(PR_SET_DUMPABLE, 0);  // A crash reporter gets its core whatever the limit says.
  rlimit space{};
  if (address_space == 0 || ::getrlimit(RLIMIT_AS, &space) != 0) return;
  space.rlim_cur = std::min<rlim_t>(space.rlim_cur, address_space);
  ::setrlimit(RLIMIT_AS, &space);
}

/// To be called straight after `fork`, with every signal blocked.
void live_as_child(const ChildSetup& setup, Callback<ChildReply&> work) {
  ::prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (::getppid() != setup.parent) leave_child();
  keep_only_descriptor(setup.reply_descriptor);
  set_child_limits(setup.address_space);
  die_of_faults();
  end_of_this_child = setup.end;
  std::set_new_handler(leave_child_for_memory);
  std::set_terminate(leave_child);
  if (std::atexit(leave_child) != 0) leave_child();  // The last one registered runs first.

  // An exception must not unwind into the caller's frames, whose destructors remove the parent's temporary files.
  try {
    ChildReply reply(setup.reply_descriptor);
    work(reply);
    reply.flush();
  } catch (const std::bad_alloc&) {
    leave_child_for_memory();
  } catch (...) {
    leave_child();
  }
  *setup.end = ChildEnd::finished;
  leave_child();
}

using std::chrono::milliseconds;

constexpr milliseconds watch_interval{20};
/// A longer gap between two looks means that this process was suspended, which is not held against the child.
constexpr milliseconds longest_counted_gap{500};
/// A lock that another thread held at the fork, in the C library for example, stays locked in the child. A child that
/// sleeps for this long has met one, and a new child will not.
constexpr milliseconds deadlock_after{2000};
constexpr int most_attempts = 3;

struct ProcessState {
  bool sleeping = false;
  u64 address_space = 0;
  u64 resident = 0;
};

/// From the fields that proc(5) numbers 3, 23 and 24. All zero if it cannot be read.
ProcessState state_of_process(pid_t process) {
  constexpr int fields_between = 19;
  constexpr std::size_t longest_line = 1024;
  const Descriptor file(::open(("/proc/" + std::to_string(process) + "/stat").c_str(), O_RDONLY | O_CLOEXEC));
  std::array<char, longest_line> line{};
  if (!file.valid() || ::read(file.get(), line.data(), line.size() - 1) <= 0) return {};
  char* at = std::strrchr(line.data(), ')');  // It ends the name, which may hold anything.
  if (at == nullptr || at[1] == '\0' || at[2] == '\0') return {};
  ProcessState state{.sleeping = at[2] == 'S'};
  at += std::strlen(") S");
  for (int field = 0; field < fields_between; ++field) std::strtoull(at, &at, 10);
  state.address_space = std::strtoull(at, &at, 10);
  state.resident = std::strtoull(at, &at, 10) * static_cast<u64>(::sysconf(_SC_PAGESIZE));
  return state;
}

struct UnmapChildEnd {
  void operator()(std::atomic<ChildEnd>* end) const { ::munmap(end, sizeof *end); }
};

/// A running child, which ends with this object.
class ChildProcess {
 public:
  ChildProcess(const std::string& name, const ChildLimits& limits, Callback<ChildReply&> work)
      : limits_(limits), parent_(state_of_process(::getpid())) {
    constexpr const char* action = "cannot start a process";
    void* page = ::mmap(nullptr, sizeof *end_, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (page == MAP_FAILED) fail_with_errno(name, action);
    end_.reset(new (page) std::atomic<ChildEnd>(ChildEnd::crashed));

    std::array<int, 2> ends{};
    if (::pipe2(ends.data(), O_CLOEXEC) != 0) fail_with_errno(name, action);
    from_child_ = Descriptor(ends[0]);
    const Descriptor to_parent(ends[1]);
    if (!from_child_.valid() || !to_parent.valid()) fail_with_errno(name, action);

    const u64 address_space = parent_.address_space == 0 ? 0 : parent_.address_space + limits.memory;
    const ChildSetup setup{::getpid(), to_parent.get(), address_space, end_.get()};
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    ::pthread_sigmask(SIG_SETMASK, &all, &before);
    id_ = ::fork();
    if (id_ == 0) live_as_child(setup, work);
    ::pthread_sigmask(SIG_SETMASK, &before, nullptr);
    if (id_ < 0) fail_with_errno(name, action);
  }

  ChildProcess(const ChildProcess&) = delete;
  ChildProcess& operator=(const ChildProcess&) = delete;

  ~ChildProcess() {
    if (!is_running()) return;
    ::kill(id_, SIGKILL);
    while (::waitpid(id_, nullptr, 0) < 0 && errno == EINTR) continue;
  }

  /// Returns nothing for a child that is deadlocked, if `may_give_up`.
  std::optional<ChildResult> wait(bool may_give_up) {
    ChildResult result;
    std::chrono::nanoseconds spent{};
    std::chrono::nanoseconds asleep{};
    auto last_look = std::chrono::steady_clock::now();
    while (true) {
      // A process that the host forked meanwhile may hold the pipe open, so its closing is not waited for.
      const bool was_running = is_running();
      const Heard heard = listen(result.reply);
      if (heard == Heard::end || (heard == Heard::nothing && !was_running)) break;
      if (heard == Heard::bytes) asleep = {};
      if (result.reply.size() > limits_.memory) return ChildResult{ChildEnd::out_of_memory};
      poll_progress();

      const auto now = std::chrono::steady_clock::now();
      if (now - last_look < watch_interval || !was_running) continue;
      const auto gap = std::min<std::chrono::nanoseconds>(now - last_look, longest_counted_gap);
      last_look = now;
      spent += gap;
      if (spent > limits_.time) return ChildResult{ChildEnd::out_of_time};
      // An allocator that has reserved its addresses beforehand never meets the limit on them.
      const ProcessState state = state_of_process(id_);
      if (state.resident > parent_.resident + limits_.memory) return ChildResult{ChildEnd::out_of_memory};
      asleep = state.sleeping ? asleep + gap : std::chrono::nanoseconds{};
      if (may_give_up && asleep > deadlock_after) return std::nullopt;
    }
    result.end = *end_;
    return result;
  }

 private:
  enum class Heard { nothing, interruption, bytes, end };

  Heard listen(Array<char>& reply) const {
    constexpr std::size_t pipe_capacity = std::size_t{1} << 16;
    pollfd pipe{from_child_.get(), POLLIN, 0};
    const int ready = ::poll(&pipe, 1, static_cast<int>(watch_interval.count()));
    if (ready == 0) return Heard::nothing;
    if (ready < 0) return errno == EINTR ? Heard::interruption : Heard::end;
    const std::size_t size = reply.size();
    reply.resize(size + pipe_capacity);
    const ssize_t got = ::read(from_child_.get(), reply.data() + size, pipe_capacity);
    reply.resize(size + static_cast<std::size_t>(std::max<ssize_t>(got, 0)));
    return got > 0 ? Heard::bytes : Heard::end;
  }

  /// Once it is not, its number may be another process's.
  bool is_running() {
    if (!gone_) gone_ = ::waitpid(id_, nullptr, WNOHANG) != 0;
    return !gone_;
  }

  ChildLimits limits_;
  ProcessState parent_;
  std::unique_ptr<std::atomic<ChildEnd>, UnmapChildEnd> end_;
  Descriptor from_child_;
  pid_t id_ = -1;
  bool gone_ = false;
};

}  // namespace

ChildResult run_in_child(const std::string& name, const ChildLimits& limits, Callback<ChildReply&> work) {
  for (int attempt = 1;; ++attempt) {
    std::optional<ChildResult> result = ChildProcess(name, limits, work).wait(attempt < most_attempts);
    if (result) return std::move(*result);
  }
}

void ChildReply::write(std::string_view bytes) {
  constexpr std::size_t pipe_capacity = std::size_t{1} << 16;
  if (pending_.size() + bytes.size() > pipe_capacity) flush();
  if (bytes.size() > pipe_capacity) return send(bytes);
  pending_ += bytes;
}

void ChildReply::flush() {
  send(pending_);
  pending_.clear();
}

void ChildReply::send(std::string_view bytes) const {
  while (!bytes.empty()) {
    const ssize_t sent = ::write(descriptor_, bytes.data(), bytes.size());
    if (sent < 0 && errno != EINTR) leave_child();
    if (sent > 0) bytes.remove_prefix(static_cast<std::size_t>(sent));
  }
}

}  // namespace meshweld
