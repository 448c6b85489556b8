#include "formats/off/text.hpp"

#include <algorithm>

namespace meshweld::io {
namespace {

/// The text ends its last line, and has the room after it that spares the scanner another copy.
std::string with_comments_blanked(std::string_view bytes, std::vector<std::string>& comments) {
  std::string text;
  text.reserve(bytes.size() + 1 + Scanner::slack);
  text.append(bytes).append(1 + Scanner::slack, '\n');
  for (std::size_t at = text.find('#'); at != std::string::npos; at = text.find('#', at)) {
    const bool is_in_number = at >= 2 && text.compare(at - 2, 4, "1.#I") == 0;  // As Windows prints 1.#INF and 1.#IND.
    if (is_in_number) {
      ++at;
      continue;
    }
    const std::size_t length = text.find_first_of("\r\n", at) - at;
    const std::string_view comment = trim(bytes.substr(at + 1, length - 1));
    if (!comment.empty()) comments.emplace_back(comment);
    std::fill_n(text.data() + at, length, ' ');
  }
  return text;
}

}  // namespace

OffText::OffText(const Source& source, std::vector<std::string>& comments)
    : text_(with_comments_blanked(source.bytes(), comments)),
      source_(source.name(), text_),
      scanner_(source_, {0, text_.size() - Scanner::slack}) {}

u64 OffText::whole_number(const char* what) {
  const u64 start = scanner_.offset();
  i64 value = 0;
  if (scanner_.integer(value) && value >= 0 && is_space(scanner_.peek())) return static_cast<u64>(value);
  std::string_view rest = std::string_view(text_).substr(start);
  scanner_.fail(message("{} is not {}", quote(take_word(rest)), what));
}

std::span<const OffNumber> OffText::numbers_on_line(std::size_t plain) {
  constexpr std::size_t most_numbers = 4096;  // A vertex has up to 13.
  numbers_.clear();
  while (scanner_.more()) {
    if (numbers_.size() == most_numbers)
      scanner_.fail(message("the line has more than the limit of {} numbers; is a line break missing?", most_numbers));
    const bool integer = numbers_.size() >= plain && std::ranges::all_of(scanner_.peek_word(), is_digit);
    numbers_.push_back({scanner_.number(), integer});
  }
  return numbers_;
}

}  // namespace meshweld::io
