#include "formats/obj/chunk.hpp"

namespace meshweld::io {
namespace {

constexpr std::array element_names{"face", "line", "point"};
constexpr std::array pool_names{"vertex", "texture coordinate", "normal"};

class Parser {
 public:
  Parser(const Source& source, Range range, ObjChunk& chunk, const ObjContext* context)
      : in_(source, range, true), chunk_(chunk), context_(context) {}

  void run() {
    while (in_.skip_space()) {
      if (usual_line()) continue;
      const char first = lower(in_.peek());
      const bool one_letter = is_space(in_.peek(1));
      const char second = lower(in_.peek(1));
      if (one_letter && first == 'v') {
        vertex();
      } else if (one_letter && (first == 'f' || first == 'l' || first == 'p')) {
        element(first == 'f' ? 0 : first == 'l' ? 1 : 2);
      } else if (first == 'v' && (second == 't' || second == 'n') && is_space(in_.peek(2))) {
        corner_value(second == 't' ? 1 : 2);
      } else {
        statement();
        continue;
      }
      in_.rest_of_line();
    }
  }

 private:
  /// Takes the vertices and triangles that most files are made of by a shorter way.
  MW_INLINE bool usual_line() {
    if (std::array<double, 3> point{}; in_.peek() == 'v' && in_.plain_triple(1, point)) {
      chunk_.pools[0].push_back(point);
      chunk_.extra_sizes.add(0);
    } else if (std::array<u64, 3> corners{}; in_.peek() == 'f' && context_ == nullptr && in_.plain_triple(1, corners)) {
      for (const u64 corner : corners) chunk_.elements[0].indices[0].push_back(static_cast<u32>(corner - 1));
      chunk_.highest[0] = std::max({chunk_.highest[0], corners[0], corners[1], corners[2]});
      chunk_.elements[0].sizes.add(3);
    } else {
      return false;
    }
    in_.skip();
    return true;
  }

  /// Up to three numbers into a pool; returns how many there were.
  u32 numbers(std::size_t pool) {
    std::array<double, 3> values{};
    u32 count = 0;
    for (; count < 3 && in_.more(); ++count) values[count] = in_.number();
    chunk_.pools[pool].push_back(values);
    return count;
  }

  void vertex() {
    in_.skip();
    const u32 count = numbers(0);
    if (count < 2) in_.fail("a vertex needs x, y and z; the file may be truncated");
    if (count == 2) ++chunk_.flat_vertices;
    u64 extras = 0;
    for (; in_.more(); ++extras) chunk_.extras.push_back(in_.number());
    chunk_.extra_sizes.add(extras);
  }

  void corner_value(std::size_t pool) {
    in_.skip(2);
    const u32 count = numbers(pool);
    if (count < (pool == 1 ? 1 : 3) || in_.more())
      in_.fail(pool == 1 ? "vt needs one to three numbers" : "vn needs three numbers");
    if (pool == 1) chunk_.uv_components = std::max(chunk_.uv_components, count);
  }

  void element(std::size_t kind) {
    in_.skip();
    ObjChunk::Elements& out = chunk_.elements[kind];
    u64 corners = 0;
    for (; in_.more(); ++corners) {
      const u64 corner = out.indices[0].size();
      out.indices[0].push_back(index(kind, 0, corner));
      for (std::size_t pool = 1; pool < 3 && in_.peek() == '/'; ++pool) {
        in_.skip();
        if (in_.peek() == '/' || in_.ends_word(in_.peek())) continue;
        if (out.indices[pool].size() != corner) out.indices[pool].resize(corner, no_index);
        out.indices[pool].push_back(index(kind, pool, corner));
      }
      if (!in_.ends_word(in_.peek())) in_.fail("an index is followed by " + quote(in_.peek_word()));
    }
    if (corners == 0) in_.fail(std::string("a ") + element_names[kind] + " has no vertices; the file may be truncated");
    out.sizes.add(corners);
  }

  u32 index(std::size_t kind, std::size_t pool, u64 corner) {
    i64 value = 0;
    if (!in_.integer(value)) in_.fail(quote(in_.peek_word()) + " is not an index");
    if (context_ != nullptr || (value == 0 && pool == 0)) check(kind, pool, value);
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

  void check(std::size_t kind, std::size_t pool, i64 value) const {
    const auto fail = [&](const std::string& why) {
      in_.fail(std::string(element_names[kind]) + " uses " + pool_names[pool] + " " + std::to_string(value) + ", but " +
               why);
    };
    if (value == 0 && pool == 0) fail("OBJ counts from 1");
    if (pool != 0 && context_->total[pool] == 0) return;
    const u64 before = context_->before[pool] + chunk_.count(pool);
    if (value > 0 && static_cast<u64>(value) > context_->total[pool])
      fail("there are " + std::to_string(context_->total[pool]));
    if (value < 0 && static_cast<u64>(-value) > before) fail("only " + std::to_string(before) + " come before it");
  }

  void statement() {
    const std::string_view word = in_.peek_word();
    if (word.starts_with("\xEF\xBB\xBF")) return in_.skip(3);  // Files that were joined with cat.
    const auto is_letter = [](char c) { return lower(c) >= 'a' && lower(c) <= 'z'; };
    const auto fits = [&](char c) { return is_letter(c) || is_digit(c) || c == '_'; };
    if (word[0] != '#' && !(is_letter(word[0]) && std::ranges::all_of(word, fits)))
      in_.fail(quote(word) + " is not an OBJ statement");
    // Kept as an unknown statement, "v1 0 0" would silently shift every later index.
    if (word.size() > 1 && is_one_of(word.substr(0, 1), {"v", "f"}) && is_digit(word[1]))
      in_.fail("a space is missing in " + quote(word));
    const auto& all = chunk_.elements;
    chunk_.statements.push_back({std::string(trim(in_.rest_of_line())),
                                 chunk_.count(0),
                                 {all[0].sizes.rows, all[1].sizes.rows, all[2].sizes.rows}});
  }

  Scanner in_;
  ObjChunk& chunk_;
  const ObjContext* context_;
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
  chunk.highest = chunk.furthest = {};
}

}  // namespace

void parse_obj_chunk(const Source& source, Range range, ObjChunk& chunk, const ObjContext* context) {
  clear(chunk);
  Parser(source, range, chunk, context).run();
}

}  // namespace meshweld::io
