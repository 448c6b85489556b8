#include "formats/text/scanner.hpp"

#include <fast_float/fast_float.h>

#include <limits>
#include <optional>

namespace meshweld::io {
namespace {

constexpr auto npos = std::string_view::npos;

bool has_lone_return(std::string_view text) {
  if (text.find('\r') == npos) return false;
  unsigned lone = 0;
  for (std::size_t at = 0; at + 1 < text.size(); ++at)
    lone |= unsigned{text[at] == '\r'} & unsigned{text[at + 1] != '\n'};
  return lone != 0;
}

/// A comment that ends in a backslash, as a Windows folder does, must not swallow the statement after it.
bool starts_statement(std::string_view rest) {
  rest = rest.substr(0, 64);
  return is_one_of(take_word(rest), {"v", "vt", "vn", "f", "l", "p", "o", "g", "s", "usemtl", "mtllib"});
}

/// Blanks the backslash and the line end of each continued line, which keeps every offset as it was.
void join_lines(std::string& text) {
  bool in_comment = false;
  for (std::size_t begin = 0;;) {
    const std::size_t end = text.find('\n', begin);
    if (end == npos || end + 1 == text.size()) return;
    const std::string_view line = trim(std::string_view(text).substr(begin, end - begin));
    in_comment = in_comment || line.find('#') != npos;
    if (line.ends_with('\\') && !(in_comment && starts_statement(std::string_view(text).substr(end + 1)))) {
      std::fill(text.begin() + (&line.back() - text.data()), text.begin() + static_cast<std::ptrdiff_t>(end) + 1, ' ');
    } else {
      in_comment = false;
    }
    begin = end + 1;
  }
}

std::optional<double> parse_whole(std::string_view word) {
  double value = 0;
  const auto [end, error] = fast_float::from_chars(word.data(), word.data() + word.size(), value);
  if (end != word.data() + word.size() || error == std::errc::invalid_argument) return std::nullopt;
  return value;
}

/// The spellings of other locales and runtimes: +1, 1,5, 1.0D+02, 1.#INF, -1.#IND.
std::optional<double> parse_dialect(std::string_view word) {
  if (word.starts_with('+') && !word.starts_with("+-")) word.remove_prefix(1);
  std::string text = lower(word);
  const std::size_t comma = text.find(',');
  if (comma != npos && comma + 1 < text.size() && (is_digit(text[comma + 1]) || text[comma + 1] == '#'))
    text[comma] = '.';
  if (const std::size_t mark = text.find("1.#"); mark == (text.starts_with('-') ? 1U : 0U)) {
    const std::string_view kind = std::string_view(text).substr(mark + 3);
    if (kind.starts_with("inf")) return parse_whole(mark == 0 ? "inf" : "-inf");
    if (kind.starts_with("ind") || kind.starts_with("qnan") || kind.starts_with("snan")) return parse_whole("nan");
  }
  if (const auto value = parse_whole(text)) return value;
  std::ranges::replace(text, 'd', 'e');
  return parse_whole(text);
}

}  // namespace

Scanner::Scanner(const Source& source, Range range, bool obj_syntax)
    : source_(source), offset_(range.begin), comment_(obj_syntax ? '#' : '\n') {
  std::string_view text = source.bytes().substr(range.begin, range.end - range.begin);
  const bool continued = obj_syntax && text.find('\\') != npos;
  if (continued || range.end + slack > source.bytes().size() || !text.ends_with('\n') || has_lone_return(text)) {
    copy_.reserve(text.size() + 1 + slack);
    copy_ = text;
    for (std::size_t at = copy_.find('\r'); at != npos; at = copy_.find('\r', at + 1)) {
      if (copy_[at + 1] != '\n') copy_[at] = '\n';
    }
    if (!copy_.ends_with('\n')) copy_ += '\n';
    if (continued) join_lines(copy_);
    copy_.append(slack, '\n');
    text = {copy_.data(), copy_.size() - slack};
  }
  begin_ = text.data();
  at_ = begin_;
  end_ = begin_ + text.size();
}

double Scanner::any_number() {
  double plain = 0;
  const auto [end, error] = fast_float::from_chars(at_, end_, plain);
  if (error == std::errc() && is_space(*end) && is_finite(plain)) {
    at_ = end;
    return plain;
  }
  std::string_view text = peek_word();
  std::optional<double> value = parse_dialect(text);
  if (!value) {
    text = text.substr(0, text.find(comment_));
    value = parse_dialect(text);
  }
  if (!value) fail(text.empty() ? "a number is missing" : message("{} is not a number", quote(text)));
  if (!is_finite(*value) && text.find_first_of("nN") == npos)
    fail(message("{} is too large for a double", quote(text)));
  at_ += text.size();
  return *value;
}

}  // namespace meshweld::io
