#pragma once

#include <span>
#include <string>
#include <vector>

#include "formats/off/colours.hpp"
#include "formats/text/scanner.hpp"

namespace meshweld::io {

/// The words of an OFF file, without its comments.
class OffText {
 public:
  /// The comments go to `comments`.
  OffText(const Source& source, std::vector<std::string>& comments);

  Scanner& scanner() { return scanner_; }

  /// The next word as an integer that is not negative. `what` names it in a complaint.
  u64 whole_number(const char* what);

  /// What is left of the line, which lasts until the next call. The first `plain` are not tested for being integers.
  std::span<const OffNumber> numbers_on_line(std::size_t plain = 0);

 private:
  std::string text_;  ///< With blanks for comments, so that every place is on the line that it has in the file.
  Source source_;
  Scanner scanner_;
  std::vector<OffNumber> numbers_;
};

}  // namespace meshweld::io
