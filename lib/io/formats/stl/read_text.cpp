#include <functional>

#include "file/decode.hpp"
#include "formats/row_sizes.hpp"
#include "formats/stl/layout.hpp"
#include "formats/stl/stl.hpp"
#include "formats/text/batches.hpp"
#include "formats/text/scanner.hpp"

namespace meshweld::io {
namespace {

struct alignas(64) Chunk {
  Array<Vec3<double>> corners;
  Array<Vec3<double>> normals;
  RowSizes sizes;
  std::vector<std::pair<u64, std::string>> solids;  ///< The first facet and the name of each.
  bool opposed = false;
  bool coloured = false;
  bool closed = false;  ///< Whether it ends with "endsolid".
};

/// The places in a `Tally`.
enum TextStlTally { facet_count, ends_closed, has_colour_lines };

class StlParser {
 public:
  StlParser(const Source& source, Range range, Chunk& chunk)
      : in_(source, range), chunk_(chunk), last_(range.end == source.bytes().size()) {}

  void run() {
    chunk_.corners.clear();
    chunk_.normals.clear();
    chunk_.sizes.clear();
    chunk_.solids.clear();
    while (in_.skip_space()) {
      chunk_.closed = false;
      if (accept("facet")) {
        facet();
      } else if (accept("solid")) {
        chunk_.solids.emplace_back(chunk_.sizes.rows, name());
      } else if (starts_like(in_.peek_word(), "endsolid") || accept("end")) {
        end_solid();
      } else if (accept("color")) {
        in_.rest_of_line();
        chunk_.coloured = true;
      } else {
        unexpected("facet");
      }
    }
  }

 private:
  bool accept(std::string_view keyword) {
    if (!in_.skip_space()) return false;
    for (std::size_t k = 0; k < keyword.size(); ++k) {
      if ((in_.peek(static_cast<int>(k)) | 0x20) != keyword[k]) return false;
    }
    const auto size = static_cast<int>(keyword.size());
    if (!is_space(in_.peek(size))) return false;
    in_.skip(size);
    return true;
  }

  [[noreturn]] void unexpected(const std::string& wanted) {
    const bool any = in_.skip_space();
    const std::string found = any ? quote(in_.word()) : "'facet'";
    if (last_ && !(any && in_.more()) && !any_left())
      in_.fail(message("truncated: the file ends where '{}' should be", wanted));
    in_.fail(message("expected '{}', but found {}", wanted, found));
  }

  bool any_left() {
    const u64 offset = in_.offset();
    const bool left = in_.skip_space();
    if (left) in_.skip(-static_cast<int>(std::min<u64>(in_.offset() - offset, 1 << 30)));
    return left;
  }

  /// The rest of the line, or in a file of one line, the words before the first facet.
  std::string name() {
    std::string text;
    for (; !in_.done() && in_.peek() != '\n'; in_.skip()) {
      if (is_blank(in_.peek()) && is_facet_ahead()) break;
      text += in_.peek();
    }
    return std::string(trim(text));
  }

  /// In a file of one line, the next solid follows the name of this one.
  void end_solid() {
    const std::string words = name();
    chunk_.closed = in_.done() || in_.peek() == '\n';
    if (chunk_.closed) return;
    std::string_view rest = words;
    while (!rest.empty() && !same_word(take_word(rest), "solid")) {
    }
    chunk_.solids.emplace_back(chunk_.sizes.rows, trim(rest));
  }

  [[nodiscard]] bool is_facet_ahead() const {
    constexpr std::string_view ahead = "facet normal ";
    for (std::size_t k = 0; k < ahead.size(); ++k) {
      if (lower(in_.peek(static_cast<int>(k) + 1)) != ahead[k]) return false;
    }
    return true;
  }

  Vec3<double> vector() {
    std::array<double, 3> values{};
    for (double& value : values) {
      if (!in_.skip_space()) unexpected("a number");
      value = in_.number();
    }
    return {values[0], values[1], values[2]};
  }

  void facet() {
    const Vec3<double> normal = accept("normal") && in_.more() ? vector() : Vec3<double>{};
    if (!accept("outerloop") && !(accept("outer") && accept("loop"))) unexpected("outer loop");
    u64 count = 0;
    for (; accept("vertex"); ++count) chunk_.corners.push_back(vector());
    if (count < 3) unexpected("vertex");
    if (!accept("endloop") && !(accept("end") && accept("loop"))) unexpected("endloop");
    if (!accept("endfacet") && !(accept("end") && accept("facet"))) unexpected("endfacet");
    const Vec3<double>* corners = &chunk_.corners[chunk_.corners.size() - count];
    chunk_.opposed = chunk_.opposed || (count == 3 && opposes_winding(normal, corners[0], corners[1], corners[2]));
    chunk_.normals.push_back(normal);
    chunk_.sizes.add(count);
  }

  Scanner in_;
  Chunk& chunk_;
  bool last_;
};

}  // namespace

bool is_text_stl(std::string_view bytes) {
  const std::string_view start = trim(bytes.substr(0, 1024));
  // A binary header may start with "solid" too, but the count after it all but always holds a control byte.
  return (starts_like(start, "solid") || starts_like(start, "facet")) && looks_like_text(bytes) &&
         (bytes.size() < stl_header_size || bytes.substr(stl_header_size, 4).find('\0') == std::string_view::npos ||
          lower(start).find("endsolid") < stl_header_size);
}

bool starts_facet(std::string_view text, u64 offset) {
  for (int skipped = 0; skipped < 64 && offset < text.size() && is_blank(text[offset]); ++skipped) ++offset;
  return starts_like(text.substr(offset), "facet");
}

Mesh read_text_facets(const Source& source, Range bytes, Origin& origin, Tally& tally) {
  origin.text = true;
  Mesh mesh;
  mesh.positions.type = Scalar::float64;
  Column normals{"normal", Scalar::float64, 3};
  RowSizes sizes;
  std::vector<Chunk> chunks;
  for (ChunkBatches batches(source, bytes, starts_facet); batches.next();) {
    chunks.resize(batches.chunks().size());
    parallel_tasks(chunks.size(), [&](u64 k) { StlParser(source, batches.chunks()[k], chunks[k]).run(); });
    for (Chunk& chunk : chunks) {
      for (auto& [facet, name] : chunk.solids) {
        const u64 face = sizes.rows + facet;
        if (mesh.parts.empty() && face != 0) mesh.parts.emplace_back();
        mesh.parts.push_back(
            {.object = std::move(name), .first_vertex = sizes.items() + chunk.sizes.start(facet), .first_face = face});
      }
      sizes.add(chunk.sizes);
      origin.face_normals_oppose = origin.face_normals_oppose || chunk.opposed;
      if (chunk.coloured) tally[has_colour_lines] = 1;
      tally[ends_closed] = chunk.closed ? 1 : 0;
    }
    source.check_count(sizes.items(), "corners");
    batches.append(mesh.positions.data, std::span(chunks), std::mem_fn(&Chunk::corners));
    batches.append(normals.data, std::span(chunks), std::mem_fn(&Chunk::normals));
  }
  tally[facet_count] = sizes.rows;
  mesh.faces.indices = counting(sizes.items());
  sizes.move_to(mesh.faces);
  mesh.faces.attributes.push_back(std::move(normals));
  return mesh;
}

void finish_text_stl(const Source& source, std::span<const Tally> tallies) {
  const Tally sum = sum_of_tallies(tallies);
  const bool closed = tallies.back()[ends_closed] != 0;
  if (!closed && sum[facet_count] == 0)
    source.fail_at_line(source.bytes().size(), "truncated: there is no facet and no 'endsolid'");
  if (!closed) source.warn("'endsolid' is missing, so the file may be truncated");
  if (sum[has_colour_lines] != 0) source.lose("'color' lines are not part of STL, and are left out");
}

}  // namespace meshweld::io
