// XML that is read with Expat, and edited by replacing stretches of its text so that all else keeps its bytes.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "mesh/parts.hpp"
#include "meshweld/array.hpp"
#include "platform/parallel.hpp"

namespace meshweld::io::threemf {

/// A document of a package.
struct XmlPart {
  std::string label;  ///< In messages: the file and the part.
  Array<char> bytes;
  u64 entry = 0;  ///< Its number in the archive.

  [[nodiscard]] std::string_view text() const { return {bytes.data(), bytes.size()}; }
  /// Names the line of a byte.
  [[noreturn]] void fail_at(u64 offset, const std::string& cause, ErrorCode code = ErrorCode::bad_file) const;
  /// For a part whose text is to be edited.
  void require_utf8() const;
};

/// A start tag, for as long as its handler runs.
struct Element {
  const XmlPart& part;
  std::string_view space;  ///< The URI of its namespace.
  std::string_view name;
  const char** attributes;  ///< Names and values in turn, up to a null. A name in a namespace is "URI name".
  Range tag;

  [[nodiscard]] std::size_t attribute_count() const;
  [[nodiscard]] std::optional<std::string_view> find(const char* attribute) const;
  /// These fail if the attribute is missing, or is no such number.
  [[nodiscard]] double number(const char* attribute) const;
  [[nodiscard]] u32 index(const char* attribute) const;
  /// `no_index` if the attribute is missing, or is no whole number.
  [[nodiscard]] u32 optional_index(const char* attribute) const;

  [[noreturn]] void fail(const std::string& cause) const { part.fail_at(tag.begin, cause); }
};

/// Nothing for text that is no finite number.
std::optional<double> parse_number(std::string_view text);

enum class Namespaces { resolve, ignore };

/// `on_end` is given the offset past the element. A DTD is refused, so there are no entities to expand.
void parse_xml(const XmlPart& part, Namespaces namespaces, Callback<const Element&> on_start, Callback<u64> on_end);

/// The text inside an element of a part that has been parsed, with its references resolved.
std::string text_inside(const XmlPart& part, Range element);

/// Walks a start tag as it is spelt, in text that has been parsed.
class RawTag {
 public:
  struct Attribute {
    std::string_view name;
    std::string_view value;
    Range place;  ///< Of the value, inside its quotes.
  };

  RawTag(std::string_view text, u64 offset);

  /// With its prefix.
  [[nodiscard]] std::string_view name() const { return name_; }
  std::optional<Attribute> next();
  /// The offset past the last attribute that `next` gave.
  [[nodiscard]] u64 offset() const { return at_; }

 private:
  std::string_view text_;
  std::string_view name_;
  u64 at_;
};

/// New text for a stretch of a part.
struct Splice {
  Range place;
  std::string text;
};

/// Gives the tag at `offset` an attribute, or gives that a new value.
Splice set_attribute(std::string_view text, u64 offset, std::string_view attribute, const std::string& value);
Splice set_attribute(std::string_view text, u64 offset, std::string_view attribute, u64 value);

/// The splices do not overlap.
std::string apply_splices(std::string_view text, std::vector<Splice> splices);

/// Any bytes as the value of an attribute or an element. What XML cannot hold becomes U+FFFD. In an attribute, a
/// reader takes tabs and line ends for spaces.
std::string escape_xml(std::string_view text);

}  // namespace meshweld::io::threemf
