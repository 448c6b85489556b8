#include "system/child_side.hpp"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <exception>
#include <new>

namespace meshweld {
namespace {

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

}  // namespace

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

}  // namespace meshweld
