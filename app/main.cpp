#include <unistd.h>

#include <csignal>
#include <exception>

#include "console.hpp"
#include "io/file/output_file.hpp"
#include "weld_command.hpp"

namespace {

constexpr int status_error = 2;

void leave(std::string_view message) {
  meshweld::io::remove_temporary_files();
  [[maybe_unused]] const auto written = write(STDERR_FILENO, message.data(), message.size());
}

/// Dies of the signal after tidying up, so that a shell loop around us stops too.
void on_interrupt(int number) {
  leave("meshweld: interrupted\n");
  std::signal(number, SIG_DFL);
  std::raise(number);
}

void on_lost_mapping(int /*number*/) {
  leave("meshweld: the input shrank or became unreadable while it was read\n");
  _exit(status_error);
}

/// oneTBB ends the process when a worker cannot start another, which happens when memory is short.
[[noreturn]] void on_terminate() {
  leave("meshweld: out of memory or threads; --threads 1 needs less\n");
  _exit(status_error);
}

void handle_signals() {
  // A closed pipe and a file size limit then fail the write, with a message.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  std::signal(SIGBUS, on_lost_mapping);
  std::set_terminate(on_terminate);
  for (const int number : {SIGINT, SIGTERM, SIGHUP}) {
    if (std::signal(number, on_interrupt) == SIG_IGN) std::signal(number, SIG_IGN);
  }
}

}  // namespace

int main(int argc, char** argv) {
  using namespace meshweld::app;
  handle_signals();
  try {
    const std::optional<Options> options = parse_options(argc, argv);
    return options ? weld_command(*options) : 0;
  } catch (const std::exception& error) {
    print_line(std::string("meshweld: ") + error.what());
    return status_error;
  }
}
