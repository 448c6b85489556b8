// Each vertex is a line or, in a file that makes no sense so, just its numbers. A face may run over several, and its
// colour is what follows its last corner on the line.
#include <algorithm>
#include <array>
#include <cmath>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "file/decode.hpp"
#include "formats/off/colours.hpp"
#include "formats/off/keyword.hpp"
#include "formats/off/off.hpp"
#include "formats/text/scanner.hpp"

namespace meshweld::io {
namespace {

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
  /// The same for so many numbers on any lines, or as many as are left.
  std::span<const OffNumber> next_numbers(std::size_t count);

 private:
  std::string text_;  ///< With blanks for comments, so that every place is on the line that it has in the file.
  Source source_;
  Scanner scanner_;
  std::vector<OffNumber> numbers_;
};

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

std::span<const OffNumber> OffText::next_numbers(std::size_t count) {
  numbers_.clear();
  while (numbers_.size() < count && scanner_.skip_space()) numbers_.push_back({scanner_.number(), false});
  return numbers_;
}

/// The format lets line breaks stand anywhere before the faces, unless they end a colour.
enum class OffLayout { by_lines, free };

constexpr u64 rows_between_reports = u64{1} << 14;

void set_row(Column& column, u64 row, std::span<const OffNumber> numbers, double divisor = 1) {
  double* out = column.values<double>().data() + row * column.components;
  for (u32 c = 0; c < column.components; ++c) out[c] = numbers[c].value / divisor;
}

class OffReader {
 public:
  OffReader(const Source& source, OffLayout layout)
      : source_(source), layout_(layout), text_(source, mesh_.comments), in_(text_.scanner()) {}

  Mesh read() {
    read_keyword();
    read_counts();
    read_vertices();
    read_faces();
    if (in_.skip_space())
      losses_.emplace_back(message("ignored the text after the {} faces that are declared", faces_));
    return std::move(mesh_);
  }

  [[nodiscard]] const std::vector<std::string>& losses() const { return losses_; }

 private:
  u64 header_number(const char* what) {
    if (!in_.skip_space()) source_.fail_at_line(in_.offset(), "the file is truncated in its header");
    return text_.whole_number(what);
  }

  void read_keyword() {
    in_.skip_space();
    const std::optional<OffKeyword> found = parse_off_keyword(in_.peek_word());
    keyword_ = found.value_or(OffKeyword{});
    in_.skip(static_cast<int>(keyword_.length));
    if (in_.more() && same_word(in_.peek_word(), "binary"))
      source_.fail("binary OFF is not supported; save it as text", ErrorCode::unsupported);
    // Qhull writes the dimension alone in place of a keyword.
    const bool from_qhull = !found && in_.peek_word().size() == 1 && (in_.peek(1) == '\n' || in_.peek(1) == '\r');
    if (!keyword_.names_dimension && !from_qhull) return;
    const u64 dimension = header_number("a dimension");
    if (dimension != 2 && dimension != 3)
      source_.fail(message("its vertices have {} dimensions, not 2 or 3", dimension), ErrorCode::unsupported);
    dimension_ = static_cast<u32>(dimension);
  }

  void read_counts() {
    vertices_ = header_number("a count of vertices");
    const bool on_one_line = in_.more();
    faces_ = header_number("a count of faces");
    if (in_.more() || !on_one_line) header_number("a count of edges");
    if (in_.more() && layout_ == OffLayout::by_lines)
      in_.fail(message("{} follows the three counts", quote(in_.peek_word())));

    // Each number takes a digit, and a space or a line end before it.
    const u64 most_numbers = (source_.bytes().size() - std::min<u64>(in_.offset(), source_.bytes().size())) / 2;
    if (vertices_ > most_numbers / fixed_numbers() || faces_ > most_numbers - vertices_ * fixed_numbers())
      in_.fail(message("the file is truncated: it is too short for {} vertices and {} faces", vertices_, faces_));
    source_.check_count(vertices_, "vertices");
  }

  [[nodiscard]] u32 coordinates() const { return dimension_ + (keyword_.homogeneous ? 1 : 0); }
  [[nodiscard]] u32 normal_numbers() const { return keyword_.normals ? 3 : 0; }
  [[nodiscard]] u32 uv_numbers() const { return keyword_.uvs ? 2 : 0; }
  /// How many numbers a vertex has besides its colour.
  [[nodiscard]] u32 fixed_numbers() const { return coordinates() + normal_numbers() + uv_numbers(); }

  [[noreturn]] void fail_as_truncated(u64 done, u64 declared, const char* what) const {
    const std::string cause = message("the file is truncated after {} of its {} {}", done, declared, what);
    if (!first_short_face_) source_.fail_at_line(in_.offset(), cause);
    source_.fail_at_line(*first_short_face_, message("this face has too few corners, or {}", cause));
  }

  std::span<const OffNumber> vertex_line(u64 vertex) {
    if (vertex % rows_between_reports == 0) report_progress(in_.offset(), source_.bytes().size());
    if (!in_.skip_space()) fail_as_truncated(vertex, vertices_, "vertices");
    const u64 start = in_.offset();
    const bool is_free = layout_ == OffLayout::free && !keyword_.colours;
    const auto numbers = is_free ? text_.next_numbers(fixed_numbers()) : text_.numbers_on_line(coordinates());
    if (vertex == 0) first_vertex_numbers_ = std::max<u64>(numbers.size(), fixed_numbers());
    const u64 expected = keyword_.colours ? fixed_numbers() : first_vertex_numbers_;
    if (numbers.size() == expected || (keyword_.colours && numbers.size() > expected)) return numbers;
    if (numbers.size() < expected && !in_.skip_space()) fail_as_truncated(vertex, vertices_, "vertices");
    source_.fail_at_line(
        start, message("vertex {} of {} has {} numbers, not {}", vertex, vertices_, numbers.size(), expected));
  }

  /// What a vertex's coordinates are to be divided by.
  double weight_of(std::span<const OffNumber> numbers) {
    const double weight = keyword_.homogeneous ? numbers[dimension_].value : 1;
    if (weight == 0) in_.fail("the homogeneous coordinate is 0, which puts the vertex at infinity");
    if (weight != 1) has_weights_ = true;
    return weight;
  }

  /// Under NCOFF, Open3D writes the normal first and MeshLab the colour. No part of a normal is as large as an alpha.
  [[nodiscard]] bool colour_comes_first(std::span<const OffNumber> normal_and_colour) const {
    return keyword_.irregular && normal_and_colour.size() == 7 && normal_and_colour[3].value > 1 &&
           std::abs(normal_and_colour[6].value) <= 1;
  }

  void read_vertices() {
    mesh_.positions = new_column("position", Scalar::float64, dimension_, vertices_);
    Column normals = new_column("normal", Scalar::float64, 3, keyword_.normals ? vertices_ : 0);
    Column uvs = new_column("uv", Scalar::float64, 2, keyword_.uvs ? vertices_ : 0);
    OffColourReader colours;
    bool colour_first = false;
    bool has_strays = false;
    for (u64 vertex = 0; vertex < vertices_; ++vertex) {
      const auto numbers = vertex_line(vertex);
      set_row(mesh_.positions, vertex, numbers, weight_of(numbers));
      const auto rest = numbers.subspan(coordinates());
      const auto middle = rest.first(rest.size() - uv_numbers());
      if (vertex == 0) colour_first = colour_comes_first(middle);
      const auto colour = middle.subspan(colour_first ? 0 : normal_numbers(), middle.size() - normal_numbers());
      if (keyword_.normals) set_row(normals, vertex, colour_first ? middle.last(3) : middle);
      if (keyword_.uvs) set_row(uvs, vertex, rest.last(2));
      const bool understood = keyword_.colours ? colours.add(colour) : colour.empty();
      if (!understood) has_strays = true;
    }
    if (keyword_.normals) mesh_.attributes.push_back(std::move(normals));
    colours.move_to(mesh_.attributes);
    if (keyword_.uvs) mesh_.attributes.push_back(std::move(uvs));
    if (has_strays) losses_.emplace_back("ignored numbers of vertices that the keyword does not account for");
    if (has_weights_)
      losses_.emplace_back("the positions were divided by their homogeneous coordinate, which is not kept");
  }

  void read_corners(u64 face, u64 count, Array<u32>& indices) {
    for (u64 corner = 0; corner < count; ++corner) {
      if (!in_.more()) {
        const u64 line_end = in_.offset();
        if (!in_.skip_space()) fail_as_truncated(face, faces_, "faces");
        if (!first_short_face_) first_short_face_ = line_end;
      }
      const u64 vertex = text_.whole_number("a vertex number");
      if (vertex >= vertices_)
        in_.fail(message("a face uses vertex {}, but there are {}, numbered from 0", vertex, vertices_));
      indices.push_back(static_cast<u32>(vertex));
    }
  }

  /// A face of one corner is a point, and one of two a line.
  void read_faces() {
    const std::array by_corners{&mesh_.points, &mesh_.lines, &mesh_.faces};
    std::array<OffColourReader, by_corners.size()> colours;
    RowSizes sizes;
    bool has_strays = false;
    bool has_empty_faces = false;
    for (u64 face = 0; face < faces_; ++face) {
      if (face % rows_between_reports == 0) report_progress(in_.offset(), source_.bytes().size());
      if (!in_.skip_space()) fail_as_truncated(face, faces_, "faces");
      const u64 corners = text_.whole_number("a count of corners");
      if (corners == 0) {
        has_empty_faces = true;
        in_.rest_of_line();
        continue;
      }
      const u64 kind = std::min<u64>(corners, by_corners.size()) - 1;
      read_corners(face, corners, by_corners[kind]->indices);
      if (by_corners[kind] == &mesh_.faces) sizes.add(corners);
      if (!colours[kind].add(text_.numbers_on_line())) has_strays = true;
    }
    sizes.move_to(mesh_.faces);
    for (std::size_t kind = 0; kind < colours.size(); ++kind) colours[kind].move_to(by_corners[kind]->attributes);
    if (has_strays) losses_.emplace_back("ignored numbers after faces that are no colour");
    if (has_empty_faces) losses_.emplace_back("ignored faces without corners");
  }

  const Source& source_;
  OffLayout layout_;
  std::vector<std::string> losses_;
  Mesh mesh_;
  OffText text_;
  Scanner& in_;
  OffKeyword keyword_;
  u32 dimension_ = 3;
  u64 vertices_ = 0;
  u64 faces_ = 0;
  u64 first_vertex_numbers_ = 0;
  bool has_weights_ = false;
  std::optional<u64> first_short_face_;  ///< The end of the first line that a face ran past.
};

/// Nothing unless that accounts for every number.
std::optional<Mesh> read_free_off(const Source& source) {
  const Stage unheard(0);
  try {
    OffReader reader(source, OffLayout::free);
    Mesh mesh = reader.read();
    if (reader.losses().empty()) return mesh;
  } catch (const Error& error) {
    if (error.code() != ErrorCode::bad_file) throw;
  }
  return std::nullopt;
}

}  // namespace

Mesh read_off(Source& source, Origin& origin) {
  trim_padding(source);
  origin.text = true;
  OffReader reader(source, OffLayout::by_lines);
  Mesh mesh;
  try {
    mesh = reader.read();
  } catch (const Error& error) {
    std::optional<Mesh> free = error.code() == ErrorCode::bad_file ? read_free_off(source) : std::nullopt;
    if (!free) throw;
    return std::move(*free);
  }
  for (const std::string& loss : reader.losses()) source.lose(loss);
  return mesh;
}

}  // namespace meshweld::io
