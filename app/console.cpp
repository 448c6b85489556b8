#include "console.hpp"

#include <poll.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <chrono>
#include <cstdlib>
#include <mutex>
#include <system_error>

#include "text.hpp"

namespace meshweld::app {
namespace {

using Clock = std::chrono::steady_clock;

std::mutex mutex;
std::atomic<std::size_t> bar_width = 0;
Clock::time_point next_bar = Clock::now() + std::chrono::seconds(1);

/// The length of the printable UTF-8 character that `text` starts with, or 0.
std::size_t printable_length(std::string_view text) {
  const auto byte = [&](std::size_t at) { return at < text.size() ? static_cast<unsigned char>(text[at]) : 0U; };
  if (byte(0) < 0x80) return byte(0) >= ' ' && byte(0) != 0x7F ? 1 : 0;
  if (byte(0) < 0xC2 || byte(0) > 0xF4 || (byte(0) == 0xC2 && byte(1) < 0xA0)) return 0;
  const std::size_t length = byte(0) < 0xE0 ? 2 : byte(0) < 0xF0 ? 3 : 4;
  for (std::size_t at = 1; at < length; ++at) {
    if (byte(at) >> 6 != 2) return 0;
  }
  return length;
}

std::string_view variable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

bool on_terminal() {
  static const bool terminal = isatty(STDERR_FILENO) != 0 && variable("TERM") != "dumb";
  return terminal;
}

std::string coloured(const std::string& text, const std::string& code) {
  return on_terminal() && variable("NO_COLOR").empty() ? "\x1B[" + code + "m" + text + "\x1B[0m" : text;
}

/// Returns whether it wrote all. A stream that does not block is waited for.
bool write_all(int stream, std::string_view text) {
  while (!text.empty()) {
    const ssize_t written = write(stream, text.data(), text.size());
    if (written < 0 && errno != EINTR && errno != EAGAIN) return false;
    if (written > 0) text.remove_prefix(written);
    pollfd waited{stream, POLLOUT, 0};
    if (written < 0) poll(&waited, 1, -1);
  }
  return true;
}

/// Writes in place of the bar. The caller holds the mutex.
void write_over_bar(std::string text) {
  if (const std::size_t width = bar_width.exchange(0); width != 0)
    text.insert(0, "\r" + std::string(width, ' ') + "\r");
  write_all(STDERR_FILENO, text);
}

void write_text(const std::string& text) {
  const std::scoped_lock lock(mutex);
  write_over_bar(text);
}

}  // namespace

std::string printable(std::string_view text) {
  std::string out;
  while (!text.empty()) {
    const std::size_t length = printable_length(text);
    const auto code = static_cast<unsigned char>(text[0]);
    out += length != 0 ? std::string(text.substr(0, length))
                       : std::string{'\\', 'x', "0123456789abcdef"[code / 16], "0123456789abcdef"[code % 16]};
    text.remove_prefix(length != 0 ? length : 1);
  }
  return out;
}

void print_data(std::string_view text) {
  hide_progress();
  if (write_all(STDOUT_FILENO, text)) return;
  throw Error(ErrorCode::io_failure, "standard output: cannot write: " + std::generic_category().message(errno));
}

void print_json(const std::string& json) { print_data(with_flags(json)); }

void print_line(std::string_view text) { write_text(printable(text) + "\n"); }
void print_warning(std::string_view text) {
  write_text(coloured("meshweld: warning:", "33") + " " + printable(with_flags(std::string(text))) + "\n");
}
void print_error(std::string_view text) {
  write_text(coloured("meshweld:", "1;31") + " " + printable(with_flags(std::string(text))) + "\n");
}

bool can_show_progress(bool data_on_standard_output) {
  return on_terminal() && !(data_on_standard_output && isatty(STDOUT_FILENO) != 0);
}

void show_progress(std::string_view label, double done) {
  constexpr std::size_t cells = 24;
  const std::scoped_lock lock(mutex);
  if (!on_terminal() || Clock::now() < next_bar) return;
  next_bar = Clock::now() + std::chrono::milliseconds(80);
  const auto filled = static_cast<std::size_t>(std::clamp(done, 0.0, 1.0) * cells);
  const std::string rest = std::string(cells - filled, '-') + "] " + std::to_string(static_cast<int>(100 * done)) +
                           "% " + std::string(label);
  write_over_bar("[" + coloured(std::string(filled, '#'), "32") + rest);
  bar_width = 1 + filled + rest.size();
}

void hide_progress() { write_text(""); }
bool progress_is_shown() noexcept { return bar_width != 0; }

}  // namespace meshweld::app
