#include "process.hpp"

#include <fcntl.h>
#include <malloc.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <exception>
#include <mutex>

#include "commands.hpp"
#include "console.hpp"
#include "meshweld/json.hpp"
#include "text.hpp"

namespace meshweld::app {
namespace {

void leave(std::string_view message) {
  remove_temporary_files();
  [[maybe_unused]] const auto ended = write(STDERR_FILENO, "\n", progress_is_shown() ? 1 : 0);
  [[maybe_unused]] const auto written = write(STDERR_FILENO, message.data(), message.size());
}

/// Dies of the signal after tidying up, so that a shell loop around us stops too.
void on_interrupt(int number) {
  leave("meshweld: interrupted\n");
  std::signal(number, SIG_DFL);
  std::raise(number);
}

std::span<char*> command_line;

/// The signal comes from a plain read of the mapping, never from inside the allocator or the console, so those work.
void on_lost_mapping(int /*number*/, siginfo_t* fault, void* /*context*/) {
  static std::mutex first_thread_only;
  first_thread_only.lock();
  remove_temporary_files();
  const std::string input = mapped_input_at(fault->si_addr);
  const std::string text = input.empty() ? "bus error" : input + ": it shrank or became unreadable while it was read";
  report_failure(text.c_str());
  _exit(status_error);
}

void map_inputs() {
  struct sigaction action {};
  action.sa_sigaction = on_lost_mapping;
  action.sa_flags = SA_SIGINFO;
  allow_mapped_inputs(sigaction(SIGBUS, &action, nullptr) == 0);
}

/// glibc reserves 64 MiB of addresses for each thread that allocates, which `ulimit -v` counts as memory.
void save_address_space() {
#ifdef M_ARENA_MAX
  rlimit limit{};
  if (getrlimit(RLIMIT_AS, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY) mallopt(M_ARENA_MAX, 1);
#endif
}

/// oneTBB ends the process when a worker cannot start another, which happens when memory is short. Anything else is a
/// fault of ours.
[[noreturn]] void on_terminate() {
  constexpr std::string_view lack_of_memory = "meshweld: out of memory or threads; --threads 1 needs less\n";
  try {
    if (const std::exception_ptr thrown = std::current_exception()) std::rethrow_exception(thrown);
    leave("meshweld: internal error\n");
  } catch (const std::bad_alloc&) {
    leave(lack_of_memory);
  } catch (const std::exception& error) {
    const std::string_view cause = error.what();
    if (cause.starts_with("pthread_create")) {
      leave(lack_of_memory);
    } else {
      leave("meshweld: internal error: " + std::string(cause) + "\n");
    }
  } catch (...) {
    leave("meshweld: internal error\n");
  }
  _exit(status_error);
}

void handle_signals() {
  // A closed pipe and a file size limit then fail the write, with a message.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  std::set_terminate(on_terminate);
  for (const int number : {SIGINT, SIGTERM, SIGHUP}) {
    if (std::signal(number, on_interrupt) == SIG_IGN) std::signal(number, SIG_IGN);
  }
}

/// Otherwise a file could get the number of a closed stream, and our messages with it. Each is opened the wrong way
/// round, so that using it still fails.
void occupy_closed_streams() {
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (fcntl(stream, F_GETFD) < 0) open("/dev/null", stream == STDIN_FILENO ? O_WRONLY : O_RDONLY);
  }
}

}  // namespace

void prepare_process(std::span<char*> arguments) {
  command_line = arguments;
  occupy_closed_streams();
  handle_signals();
  map_inputs();
  save_address_space();
}

int run_to_the_end(const Options& options, const std::function<int(const Options&)>& command) {
  int status = 0;
  try {
    status = command(options);
  } catch (const std::bad_alloc&) {
    throw std::runtime_error(join(options.inputs) + ": out of memory");
  }
  hide_progress();
  return status;
}

void report_failure(const char* message) try {
  print_error(message);
  const auto options = std::span(command_line.begin(), std::ranges::find(command_line, std::string_view("--")));
  if (std::ranges::count(options, std::string_view("--json")) != 0) print_json(error_json(message));
} catch (const std::exception&) {
  return;  // Standard output is what failed.
}

}  // namespace meshweld::app
