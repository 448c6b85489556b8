#include "formats/ply/header.hpp"

#include <array>
#include <charconv>

#include "base/text.hpp"
#include "formats/ply/names.hpp"
#include "formats/ply/ply.hpp"

namespace meshweld::io {
namespace {

constexpr std::array encoding_names{"ascii", "binary_little_endian", "binary_big_endian"};
// In the order of `Scalar`.
constexpr std::array plain_names{"char", "uchar", "short",  "ushort", "int",
                                 "uint", "int64", "uint64", "float",  "double"};
constexpr std::array sized_names{"int8",   "uint8", "int16",  "uint16",  "int32",
                                 "uint32", "int64", "uint64", "float32", "float64"};
constexpr std::size_t most_declarations = 10'000;

std::string name_of(PlyType type) {
  if (type.half) return type.sized_name ? "float16" : "half";
  return (type.sized_name ? sized_names : plain_names)[static_cast<int>(type.scalar)];
}

class PlyHeaderParser {
 public:
  explicit PlyHeaderParser(const Source& source) : source_(source), bytes_(source.bytes()) {}

  PlyHeader run() {
    while (trim(next_line()).empty()) {
    }
    for (;;) {
      const std::string_view line = trim(next_line());
      std::string_view rest = line;
      const std::string_view keyword = take_word(rest);
      if (same_word(keyword, "end_header")) break;
      if (same_word(keyword, "format")) {
        format(take_word(rest));
      } else if (same_word(keyword, "element")) {
        element(split_words(rest));
      } else if (same_word(keyword, "property")) {
        property(split_words(rest));
      } else if (!line.empty()) {
        note(line, keyword, rest);
      }
    }
    if (!has_format_) fail("the header has no 'format' line");
    header_.size = next_;
    for (PlyElement& element : header_.elements) {
      const PlyProperty* corners = find_corner_list(element);
      for (PlyProperty& property : element.properties) property.lists_corners = &property == corners;
    }
    return std::move(header_);
  }

 private:
  [[noreturn]] void fail(const std::string& cause) const { source_.fail_at_line(start_, cause); }

  std::string_view next_line() {
    start_ = next_;
    if (start_ >= bytes_.size()) fail("truncated: the header has no 'end_header'");
    const u64 end = std::min(bytes_.find_first_of("\r\n", start_), bytes_.size());
    next_ = std::min<u64>(end + (bytes_.substr(end).starts_with("\r\n") ? 2 : 1), bytes_.size());
    return bytes_.substr(start_, end - start_);
  }

  void format(std::string_view name) {
    const auto* found = std::ranges::find_if(encoding_names, [&](const char* known) { return same_word(known, name); });
    if (found == encoding_names.end()) fail(message("{} is not a PLY format", quote(name)));
    header_.encoding = static_cast<PlyEncoding>(found - encoding_names.begin());
    has_format_ = true;
  }

  void count_declaration() {
    ++declarations_;
    if (declarations_ > most_declarations)
      fail(message("the header has more than the limit of {} elements and properties", most_declarations));
  }

  void element(const std::vector<std::string_view>& words) {
    if (words.size() != 2) fail("an element needs a name and a count");
    u64 rows = 0;
    const auto [end, error] = std::from_chars(words[1].begin(), words[1].end(), rows);
    if (error != std::errc() || end != words[1].end()) fail(message("{} is not a count", quote(words[1])));
    count_declaration();
    header_.elements.push_back({std::string(words[0]), rows});
  }

  [[nodiscard]] PlyType type(std::string_view name) const {
    if (is_one_of(name, {"half", "float16"}))
      return {.scalar = Scalar::float32, .sized_name = !same_word(name, "half"), .half = true};
    for (std::size_t t = 0; t < plain_names.size(); ++t) {
      if (is_one_of(name, {plain_names[t], sized_names[t]}))
        return {static_cast<Scalar>(t), !same_word(name, plain_names[t])};
    }
    fail(message("{} is not a PLY type", quote(name)));
  }

  void property(const std::vector<std::string_view>& words) {
    if (header_.elements.empty()) fail("a property comes before any element");
    const bool list = !words.empty() && same_word(words[0], "list");
    if (words.size() != (list ? 4 : 2))
      fail(list ? "a list needs two types and a name" : "a property needs a type and a name");
    PlyProperty made{std::string(words.back()), type(words[words.size() - 2]), list};
    if (list) made.count_type = type(words[1]);
    if (made.count_type.scalar >= Scalar::float32) fail("the count of a list must be an integer");
    count_declaration();
    header_.elements.back().properties.push_back(std::move(made));
  }

  /// Some programs write their name into the header without "comment".
  void note(std::string_view line, std::string_view keyword, std::string_view rest) {
    const bool comment = same_word(keyword, "comment");
    const bool known = comment || same_word(keyword, "obj_info");
    const bool data = is_digit(line[0]) || line[0] == '-' || std::ranges::any_of(keyword, is_control);
    if (!known && data) fail("data starts before 'end_header'");
    header_.notes.push_back((known ? "" : "comment ") + one_line(std::string(line)));
    header_.comments.emplace_back(comment ? rest.substr(rest.empty() ? 0 : 1) : line);
  }

  const Source& source_;
  std::string_view bytes_;
  PlyHeader header_;
  u64 start_ = 0;
  u64 next_ = 0;
  std::size_t declarations_ = 0;
  bool has_format_ = false;
};

void check_counts(const Source& source, const PlyHeader& header) {
  const bool text = header.encoding == PlyEncoding::ascii;
  u64 left = source.bytes().size() - header.size + (text ? 1 : 0);
  for (const PlyElement& element : header.elements) {
    u64 least = 0;
    for (const PlyProperty& p : element.properties)
      least += text ? 2 : size_of((p.list ? p.count_type : p.type).stored());
    if (least != 0 && element.rows > left / least) {
      const std::string cause =
          message("truncated: the header promises {} rows of {}, but there is room for {} at most", element.rows,
                  quote(element.name), left / least);
      if (text) source.fail_at_line(source.bytes().size(), cause);
      source.fail_at_byte(source.bytes().size(), cause);
    }
    left -= least * element.rows;
  }
}

}  // namespace

bool is_ply(std::string_view bytes) {
  const std::string_view start = trim(bytes.substr(0, 64));
  return same_word(trim(start.substr(0, start.find_first_of("\r\n"))), "ply");
}

PlyHeader read_ply_header(const Source& source) {
  PlyHeader header = PlyHeaderParser(source).run();
  check_counts(source, header);
  return header;
}

u64 memory_to_weld_ply(std::string_view start, u64 size) try {
  // Rows are held before and after the weld. A vertex also has three tables and a slot, and a list is a triangle's.
  constexpr u64 for_each_vertex = 20;
  constexpr u64 for_each_list = 15;
  const Source source("a PLY header", start);
  const PlyHeader header = PlyHeaderParser(source).run();
  const bool is_text = header.encoding == PlyEncoding::ascii;
  u64 total = 0;
  for (const PlyElement& element : header.elements) {
    u64 row = element.name == "vertex" ? for_each_vertex : 0;
    for (const PlyProperty& property : element.properties) {
      const bool widens = is_text && property.type.scalar == Scalar::float32;
      row += 2 * (property.list ? for_each_list : size_of(widens ? Scalar::float64 : property.type.scalar));
    }
    total += std::min(element.rows, size) * row;
  }
  return total;
} catch (const Error&) {
  return 0;
}

PlyHeader earlier_header(const Mesh& mesh) {
  if (!comes_from(mesh, ply_codec.traits)) return {};
  const Source source("a PLY header", origin_of(mesh).header);
  return PlyHeaderParser(source).run();
}

std::string header_text(const PlyHeader& header) {
  std::string text = message("ply\nformat {} 1.0\n", encoding_names[static_cast<int>(header.encoding)]);
  for (const std::string& note : header.notes) text += note + "\n";
  for (const PlyElement& element : header.elements) {
    text += message("element {} {}\n", element.name, element.rows);
    for (const PlyProperty& p : element.properties) {
      const std::string list = p.list ? message("list {} ", name_of(p.count_type)) : "";
      text += message("property {}{} {}\n", list, name_of(p.type), p.name);
    }
  }
  return text + "end_header\n";
}

}  // namespace meshweld::io
