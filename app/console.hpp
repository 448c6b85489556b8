// All that the command prints. Any thread may call these.
#pragma once

#include <string>
#include <string_view>

namespace meshweld::app {

/// Spells out control characters and broken UTF-8, so that no name from a file can drive the terminal.
std::string printable(std::string_view text);

/// Writes to standard output, and throws if that fails.
void print_data(std::string_view text);

/// Writes a report as JSON, with the flags in its messages.
void print_json(const std::string& json);

/// These write a printable line to standard error. A terminal gets colour, unless NO_COLOR is set.
void print_line(std::string_view text);
void print_warning(std::string_view text);
void print_error(std::string_view text);

/// Whether standard error is a terminal on which a bar would not run into the data.
bool can_show_progress(bool data_on_standard_output);

/// Draws a bar on standard error, if that is a terminal and the program has run for a second. Printing removes it.
void show_progress(std::string_view label, double done);
void hide_progress();
/// Safe in a signal handler.
bool progress_is_shown() noexcept;

}  // namespace meshweld::app
