#include "formats/obj/chunk.hpp"

#include <optional>

namespace meshweld::io {
namespace {

constexpr std::array element_names{"face", "line", "point"};
constexpr std::array pool_names{"vertex", "texture coordinate", "normal"};
constexpr std::size_t lines_at_once = 128;

constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";

/// The pool that the line at hand adds to.
std::optional<ObjPool> pool_of_line(const Scanner& in) {
  if (lower(in.peek()) != 'v') return std::nullopt;
  if (is_space(in.peek(1))) return position_pool;
  const char second = lower(in.peek(1));
  if ((second != 't' && second != 'n') || !is_space(in.peek(2))) return std::nullopt;
  return second == 't' ? uv_pool : normal_pool;
}

class ObjParser {
 public:
  ObjParser(const Source& source, Range range, ObjChunk& chunk, const ObjContext* context)
      : in_(source, range, true), chunk_(chunk), context_(context) {}

  void run() {
    while (in_.skip_space()) {
      if (usual_vertices() || usual_triangles()) continue;
      const Place start = place();
      const char first = lower(in_.peek());
      const bool one_letter = is_space(in_.peek(1));
      const std::optional<ObjPool> pool = pool_of_line(in_);
      if (pool == position_pool) {
        vertex();
      } else if (pool) {
        corner_value(*pool);
      } else if (one_letter && first == 'f') {
        element(face_kind);
      } else if (one_letter && (first == 'l' || first == 'p')) {
        element(first == 'l' ? line_kind : point_kind);
      } else {
        statement();
        continue;
      }
      // A comment at the end of the line becomes a line of its own before it.
      const std::string_view comment = in_.rest_of_line();
      if (!comment.empty()) add_statement(comment, start);
    }
  }

 private:
  /// How much of the chunk has been read.
  struct Place {
    u64 vertices;
    std::array<u64, 3> elements;
  };

  [[nodiscard]] Place place() const {
    const auto& all = chunk_.elements;
    return {chunk_.count(position_pool),
            {all[face_kind].sizes.rows, all[line_kind].sizes.rows, all[point_kind].sizes.rows}};
  }

  // These two take the lines that most files are made of by a shorter way.
  bool usual_vertices() {
    const std::size_t count = in_.plain_triples<double>('v', usual_points_);
    if (count == 0) return false;
    auto& pool = chunk_.pools[position_pool];
    pool.insert(pool.end(), usual_points_.begin(), usual_points_.begin() + count);
    chunk_.extra_sizes.add(RowSizes{count, 0});
    return true;
  }

  bool usual_triangles() {
    const std::size_t count = context_ == nullptr ? in_.plain_triples<u32>('f', usual_corners_) : 0;
    if (count == 0) return false;
    ObjChunk::Elements& faces = chunk_.elements[face_kind];
    Array<u32>& indices = faces.indices[position_pool];
    indices.resize(indices.size() + 3 * count);
    u32* out = indices.data() + indices.size() - 3 * count;
    u64 highest = chunk_.highest[position_pool];
    for (const std::array<u32, 3>& corners : std::span(usual_corners_).first(count)) {
      for (const u32 corner : corners) {
        *out++ = corner - 1;
        highest = std::max<u64>(highest, corner);
      }
    }
    chunk_.highest[position_pool] = highest;
    faces.sizes.add(RowSizes{count, 3});
    return true;
  }

  /// Up to three numbers into a pool; returns how many there were.
  u32 numbers(ObjPool pool) {
    std::array<double, 3> values{};
    u32 count = 0;
    for (; count < 3 && in_.more(); ++count) values[count] = in_.number();
    chunk_.pools[pool].push_back(values);
    return count;
  }

  void vertex() {
    in_.skip();
    const u32 count = numbers(position_pool);
    if (count < 2) in_.fail("a vertex needs x, y and z; the file may be truncated");
    if (count == 2) ++chunk_.flat_vertices;
    u64 extras = 0;
    for (; in_.more(); ++extras) chunk_.extras.push_back(in_.number());
    chunk_.extra_sizes.add(extras);
  }

  void corner_value(ObjPool pool) {
    in_.skip(2);
    const u32 count = numbers(pool);
    if (count < (pool == uv_pool ? 1 : 3) || in_.more())
      in_.fail(pool == uv_pool ? "vt needs one to three numbers" : "vn needs three numbers");
    if (pool == uv_pool) chunk_.uv_components = std::max(chunk_.uv_components, count);
  }

  void element(ObjKind kind) {
    in_.skip();
    ObjChunk::Elements& out = chunk_.elements[kind];
    u64 corners = 0;
    for (; in_.more(); ++corners) {
      const u64 corner = out.indices[position_pool].size();
      out.indices[position_pool].push_back(index(kind, position_pool, corner));
      for (const ObjPool pool : {uv_pool, normal_pool}) {
        if (in_.peek() != '/') break;
        in_.skip();
        if (in_.peek() == '/' || in_.ends_word(in_.peek())) continue;
        if (out.indices[pool].size() != corner) out.indices[pool].resize(corner, no_index);
        out.indices[pool].push_back(index(kind, pool, corner));
      }
      if (!in_.ends_word(in_.peek())) in_.fail(message("an index is followed by {}", quote(in_.peek_word())));
    }
    if (corners == 0) in_.fail(message("a {} has no vertices; the file may be truncated", element_names[kind]));
    out.sizes.add(corners);
  }

  u32 index(ObjKind kind, ObjPool pool, u64 corner) {
    i64 value = 0;
    if (!in_.integer(value)) refuse_index();
    if (context_ != nullptr || (value == 0 && pool == position_pool)) check(kind, pool, value);
    if (value > 0) {
      chunk_.highest[pool] = std::max<u64>(chunk_.highest[pool], value);
      return static_cast<u32>(value - 1);
    }
    if (value == 0) return no_index;  // Some programs write 0 for "none".
    const i64 local = static_cast<i64>(chunk_.count(pool)) + value;
    if (local < 0) chunk_.furthest[pool] = std::max<u64>(chunk_.furthest[pool], -local);
    chunk_.elements[kind].relative[pool].push_back(corner);
    return static_cast<u32>(local);
  }

  [[noreturn]] void refuse_index() const { in_.fail(message("{} is not an index", quote(in_.peek_word()))); }

  void check(ObjKind kind, ObjPool pool, i64 value) const {
    const auto fail = [&](const std::string& why) {
      in_.fail(message("{} uses {} {}, but {}", element_names[kind], pool_names[pool], value, why));
    };
    if (value == 0 && pool == position_pool) fail("OBJ counts from 1");
    if (pool != position_pool && context_->total[pool] == 0) return;
    const u64 before = context_->before[pool] + chunk_.count(pool);
    if (value > 0 && static_cast<u64>(value) > context_->total[pool])
      fail(message("there are {}", context_->total[pool]));
    if (value < 0 && static_cast<u64>(-value) > before) fail(message("only {} come before it", before));
  }

  void statement() {
    const std::string_view word = in_.peek_word();
    if (word.starts_with(byte_order_mark)) {  // Files that were joined with cat.
      in_.skip(byte_order_mark.size());
      return;
    }
    const auto is_letter = [](char c) { return lower(c) >= 'a' && lower(c) <= 'z'; };
    const auto fits = [&](char c) { return is_letter(c) || is_digit(c) || c == '_'; };
    if (word[0] != '#' && !(is_letter(word[0]) && std::ranges::all_of(word, fits)))
      in_.fail(message("{} is not an OBJ statement", quote(word)));
    // Kept as an unknown statement, "v1 0 0" would silently shift every later index.
    if (word.size() > 1 && is_one_of(word.substr(0, 1), {"v", "f"}) && is_digit(word[1]))
      in_.fail(message("a space is missing in {}", quote(word)));
    add_statement(in_.rest_of_line(), place());
  }

  void add_statement(std::string_view text, const Place& where) {
    chunk_.statements.push_back({std::string(trim(text)), where.vertices, where.elements});
  }

  Scanner in_;
  ObjChunk& chunk_;
  const ObjContext* context_;
  std::array<std::array<double, 3>, lines_at_once> usual_points_{};
  std::array<std::array<u32, 3>, lines_at_once> usual_corners_{};
};

void clear(ObjChunk& chunk) {
  for (auto& pool : chunk.pools) pool.clear();
  for (auto& elements : chunk.elements) {
    elements.sizes.clear();
    for (auto& list : elements.indices) list.clear();
    for (auto& list : elements.relative) list.clear();
  }
  chunk.extras.clear();
  chunk.extra_sizes.clear();
  chunk.statements.clear();
  chunk.uv_components = 0;
  chunk.flat_vertices = 0;
  chunk.highest = {};
  chunk.furthest = {};
}

}  // namespace

ObjCounts count_obj_values(const Source& source, Range range) {
  ObjCounts counts{};
  for (Scanner in(source, range, true); in.skip_space();) {
    if (in.peek() == byte_order_mark[0] && in.peek_word().starts_with(byte_order_mark)) {
      in.skip(byte_order_mark.size());
      continue;
    }
    if (const std::optional<ObjPool> pool = pool_of_line(in)) ++counts[*pool];
    in.rest_of_line();
  }
  return counts;
}

void parse_obj_chunk(const Source& source, Range range, ObjChunk& chunk, const ObjContext* context) {
  clear(chunk);
  ObjParser(source, range, chunk, context).run();
}

}  // namespace meshweld::io
