#include "formats/threemf/xml.hpp"

#include <expat.h>
#include <fast_float/fast_float.h>
#include <utf8.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstring>
#include <exception>
#include <iterator>
#include <memory>

#include "base/print.hpp"
#include "base/text.hpp"
#include "platform/progress.hpp"

namespace meshweld::io::threemf {
namespace {

/// A model nests about eight deep.
constexpr u32 max_xml_depth = 256;
constexpr char namespace_separator = ' ';

/// XML Schema allows space around a number, and a plus sign.
std::string_view bare_number(std::string_view text) {
  text = trim(text);
  if (text.starts_with('+')) text.remove_prefix(1);
  return text;
}

/// The XML declaration of a parsed text, which may name its encoding. Empty if it has none.
std::string_view declaration_of(std::string_view text) {
  constexpr std::string_view closing = "?>";
  const std::string_view from_first_tag = text.substr(text.find('<'));
  if (!from_first_tag.starts_with("<?xml")) return {};
  return from_first_tag.substr(0, from_first_tag.find(closing) + closing.size());
}

[[noreturn]] void refuse_attribute(const Element& element, const char* attribute, const char* wanted) {
  const auto value = element.find(attribute);
  if (!value) element.fail(message("<{}> has no {}", element.name, attribute));
  element.fail(message("{} of <{}> is {}, which is not {}", attribute, element.name, quote(*value), wanted));
}

class XmlParser {
 public:
  XmlParser(const XmlPart& part, Namespaces namespaces, Callback<const Element&> on_start, Callback<u64> on_end)
      : part_(part),
        on_start_(on_start),
        on_end_(on_end),
        expat_(namespaces == Namespaces::resolve ? XML_ParserCreateNS(nullptr, namespace_separator)
                                                 : XML_ParserCreate(nullptr),
               XML_ParserFree) {
    if (!expat_) throw std::bad_alloc();
    XML_SetUserData(expat_.get(), this);
    XML_SetElementHandler(expat_.get(), start_element, end_element);
    XML_SetStartDoctypeDeclHandler(expat_.get(), start_doctype);
  }

  /// Has `run` append all character data to `text`.
  void collect_text(std::string& text) {
    collected_text_ = &text;
    XML_SetCharacterDataHandler(expat_.get(), character_data);
  }

  void run() {
    // Expat copies each piece, and scans a token that a piece leaves open again, so there are only a few.
    constexpr u64 pieces = 32;
    constexpr u64 smallest_piece = u64{1} << 20;
    constexpr u64 largest_piece = u64{1} << 28;
    const std::string_view text = part_.text();
    const u64 piece = std::clamp<u64>(text.size() / pieces, smallest_piece, largest_piece);
    u64 done = 0;
    do {
      const u64 size = std::min<u64>(piece, text.size() - done);
      const bool is_last = done + size == text.size();
      const XML_Status status = XML_Parse(expat_.get(), text.data() + done, static_cast<int>(size), is_last ? 1 : 0);
      if (thrown_) std::rethrow_exception(thrown_);
      if (status != XML_STATUS_OK)
        part_.fail_at(event().begin, message("bad XML: {}", XML_ErrorString(XML_GetErrorCode(expat_.get()))));
      done += size;
      report_progress(done, std::max<u64>(text.size(), 1));
    } while (done != text.size());
  }

 private:
  [[nodiscard]] Range event() const {
    const auto begin = static_cast<u64>(std::max<XML_Index>(XML_GetCurrentByteIndex(expat_.get()), 0));
    return {begin, begin + static_cast<u64>(XML_GetCurrentByteCount(expat_.get()))};
  }

  /// No exception may pass through Expat.
  template <class Handle>
  static void guarded(void* user_data, const Handle& handle) {
    XmlParser& parser = *static_cast<XmlParser*>(user_data);
    if (parser.thrown_) return;
    try {
      handle(parser);
    } catch (...) {
      parser.thrown_ = std::current_exception();
      XML_StopParser(parser.expat_.get(), XML_FALSE);
    }
  }

  static void start_element(void* user_data, const char* full_name, const char** attributes) {
    guarded(user_data, [&](XmlParser& parser) {
      Element element{parser.part_, {}, full_name, attributes, parser.event()};
      if (const std::size_t split = element.name.rfind(namespace_separator); split != std::string_view::npos) {
        element.space = element.name.substr(0, split);
        element.name.remove_prefix(split + 1);
      }
      ++parser.depth_;
      if (parser.depth_ > max_xml_depth) {
        parser.part_.fail_at(element.tag.begin, message("elements nest deeper than the limit of {}", max_xml_depth),
                             ErrorCode::too_large);
      }
      parser.on_start_(element);
    });
  }

  static void end_element(void* user_data, const char* /*name*/) {
    guarded(user_data, [](XmlParser& parser) {
      --parser.depth_;
      parser.on_end_(parser.event().end);
    });
  }

  static void character_data(void* user_data, const char* characters, int size) {
    guarded(user_data, [&](XmlParser& parser) { parser.collected_text_->append(characters, size); });
  }

  static void start_doctype(void* user_data, const char* /*name*/, const char* /*system*/, const char* /*public*/,
                            int /*has_subset*/) {
    guarded(user_data, [](XmlParser& parser) { parser.part_.fail_at(parser.event().begin, "3MF allows no DTD"); });
  }

  const XmlPart& part_;
  Callback<const Element&> on_start_;
  Callback<u64> on_end_;
  std::unique_ptr<XML_ParserStruct, void (*)(XML_Parser)> expat_;
  std::string* collected_text_ = nullptr;
  u32 depth_ = 0;
  std::exception_ptr thrown_;
};

}  // namespace

void XmlPart::fail_at(u64 offset, const std::string& cause, ErrorCode code) const {
  const auto line = 1 + std::ranges::count(text().substr(0, offset), '\n');
  fail(code, "{}:{}: {}", label, line, cause);
}

void XmlPart::require_utf8() const {
  constexpr std::size_t mark_and_first_letter = 4;
  if (text().substr(0, mark_and_first_letter).find('\0') != std::string_view::npos)
    fail_at(0, "the text is not UTF-8, as 3MF requires");
}

std::size_t Element::attribute_count() const {
  std::size_t count = 0;
  while (attributes[2 * count] != nullptr) ++count;
  return count;
}

std::optional<std::string_view> Element::find(const char* attribute) const {
  for (const char** pair = attributes; pair[0] != nullptr; pair += 2) {
    if (std::strcmp(pair[0], attribute) == 0) return pair[1];
  }
  return std::nullopt;
}

double Element::number(const char* attribute) const {
  const std::optional<double> value = parse_number(find(attribute).value_or(""));
  if (!value) refuse_attribute(*this, attribute, "a finite number");
  return *value;
}

u32 Element::index(const char* attribute) const {
  const u32 value = optional_index(attribute);
  if (value == no_index) refuse_attribute(*this, attribute, "a whole number that 3MF allows");
  return value;
}

u32 Element::optional_index(const char* attribute) const {
  const std::string_view text = bare_number(find(attribute).value_or(""));
  u32 value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  return error == std::errc() && end == text.data() + text.size() ? value : no_index;
}

std::optional<double> parse_number(std::string_view text) {
  text = bare_number(text);
  if (text.empty()) return std::nullopt;
  double value = 0;
  const auto [end, error] = fast_float::from_chars(text.data(), text.data() + text.size(), value);
  const bool is_number = error != std::errc::invalid_argument && end == text.data() + text.size();
  if (!is_number || !std::isfinite(value)) return std::nullopt;
  return value;
}

void parse_xml(const XmlPart& part, Namespaces namespaces, Callback<const Element&> on_start, Callback<u64> on_end) {
  XmlParser(part, namespaces, on_start, on_end).run();
}

std::string text_inside(const XmlPart& part, Range element) {
  const std::string document =
      message("{}{}", declaration_of(part.text()), part.text().substr(element.begin, element.end - element.begin));
  const XmlPart alone{part.label, Array<char>(document.begin(), document.end())};
  const auto ignore_start = [](const Element& /*element*/) {};
  const auto ignore_end = [](u64 /*end*/) {};
  std::string text;
  XmlParser parser(alone, Namespaces::ignore, ignore_start, ignore_end);
  parser.collect_text(text);
  const Stage no_progress(0);
  parser.run();
  return text;
}

RawTag::RawTag(std::string_view text, u64 offset) : text_(text), at_(text.find_first_of(" \t\r\n/>", offset)) {
  name_ = text.substr(offset + 1, at_ - offset - 1);
}

std::optional<RawTag::Attribute> RawTag::next() {
  u64 start = at_;
  while (is_space(text_[start])) ++start;
  if (text_[start] == '/' || text_[start] == '>') return std::nullopt;
  const u64 equals = text_.find('=', start);
  u64 opening = equals + 1;
  while (is_space(text_[opening])) ++opening;
  const u64 closing = text_.find(text_[opening], opening + 1);
  at_ = closing + 1;
  return Attribute{trim(text_.substr(start, equals - start)),
                   text_.substr(opening + 1, closing - opening - 1),
                   {opening + 1, closing}};
}

Splice set_attribute(std::string_view text, u64 offset, std::string_view attribute, const std::string& value) {
  RawTag tag(text, offset);
  u64 end = tag.offset();
  while (const auto found = tag.next()) {
    if (found->name == attribute) return {found->place, value};
    end = tag.offset();
  }
  return {{end, end}, message(" {}=\"{}\"", attribute, value)};
}

Splice set_attribute(std::string_view text, u64 offset, std::string_view attribute, u64 value) {
  return set_attribute(text, offset, attribute, to_text(value));
}

std::string apply_splices(std::string_view text, std::vector<Splice> splices) {
  std::ranges::sort(splices, {}, [](const Splice& splice) { return splice.place.begin; });
  u64 size = text.size();
  for (const Splice& splice : splices) size = size + splice.text.size() - (splice.place.end - splice.place.begin);
  std::string edited;
  edited.reserve(size);
  u64 copied = 0;
  for (const Splice& splice : splices) {
    edited += text.substr(copied, splice.place.begin - copied);
    edited += splice.text;
    copied = splice.place.end;
  }
  edited += text.substr(copied);
  return edited;
}

std::string escape_xml(std::string_view text) {
  constexpr u32 replacement = 0xFFFD;
  std::string valid;
  // A space ends a sequence that is cut short, which some versions of the library would throw at.
  const std::string ended = message("{} ", text);
  utf8::replace_invalid(ended.begin(), ended.end(), std::back_inserter(valid), replacement);
  valid.pop_back();

  std::string escaped;
  for (auto at = valid.begin(); at != valid.end();) {
    const u32 letter = utf8::next(at, valid.end());
    if (letter == '&') {
      escaped += "&amp;";
    } else if (letter == '<') {
      escaped += "&lt;";
    } else if (letter == '>') {
      escaped += "&gt;";
    } else if (letter == '"') {
      escaped += "&quot;";
    } else {
      // lib3mf refuses references to characters by number, so white space stands for itself.
      const bool is_white = letter == '\t' || letter == '\n' || letter == '\r';
      const bool is_allowed = is_white || (letter >= ' ' && letter != 0xFFFE && letter != 0xFFFF);
      utf8::append(is_allowed ? letter : replacement, std::back_inserter(escaped));
    }
  }
  return escaped;
}

}  // namespace meshweld::io::threemf
