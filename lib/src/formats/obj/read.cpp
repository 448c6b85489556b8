// Puts the chunks of an OBJ file together.
#include "formats/obj/chunk.hpp"
#include "formats/obj/obj.hpp"
#include "formats/obj/statements.hpp"
#include "formats/text/decode.hpp"
#include "formats/text/waves.hpp"

namespace meshweld::io {
namespace {

bool not_continued(std::string_view text, u64 offset) {
  offset -= text.substr(0, offset).ends_with("\r\n") ? 2 : 1;
  while (offset != 0 && text[offset - 1] != '\r' && is_blank(text[offset - 1])) --offset;
  return offset == 0 || text[offset - 1] != '\\';
}

/// Whether a statement that we pass through could name vertices. ZBrush keeps a colour for each vertex in comments.
bool may_hold_numbers(std::string_view statement) {
  const std::string_view keyword = keyword_of(statement);
  if (keyword.starts_with('#')) return keyword == "#MRGB";
  return std::ranges::any_of(argument_of(statement), is_digit) &&
         !is_one_of(keyword, {"vp", "deg", "bmat", "step", "parm", "mg", "lod", "ctech", "stech", "curv2", "trim",
                              "hole", "scrv", "sp", "con", "usemap", "maplib", "shadow_obj", "trace_obj"});
}

class Reader {
 public:
  Reader(const Source& source, Origin& origin) : source_(source), origin_(origin), waves_(source, 0, not_continued) {
    for (Column& pool : pools_) pool.type = Scalar::float64, pool.components = 3;
    mesh_.parts.emplace_back();
  }

  Mesh run() {
    std::vector<ObjChunk> chunks;
    while (waves_.next()) {
      const std::vector<Range>& ranges = waves_.chunks();
      chunks.resize(ranges.size());
      parallel_tasks(ranges.size(), [&](u64 k) { parse_obj_chunk(source_, ranges[k], chunks[k]); });
      add_wave(chunks);
    }
    check_indices();
    finish_vertices();
    finish_elements();
    if (!origin_.numbered_statements.empty()) origin_.numbering = numbering_of(mesh_);
    return std::move(mesh_);
  }

 private:
  /// What is needed to find a bad index once the totals are known.
  struct Reach {
    Range range;
    ObjCounts before, highest, furthest;
  };

  void add_wave(std::span<ObjChunk> chunks) {
    const std::size_t first = reaches_.size();
    for (std::size_t k = 0; k < chunks.size(); ++k) {
      const ObjChunk& chunk = chunks[k];
      reaches_.push_back({waves_.chunks()[k], counts_, chunk.highest, chunk.furthest});
      for (ObjChunk::Statement& statement : chunks[k].statements) add_statement(statement);
      for (std::size_t n = 0; n < 3; ++n) counts_[n] += chunk.count(n), sizes_[n].add(chunk.elements[n].sizes);
      extra_sizes_.add(chunk.extra_sizes);
      uv_components_ = std::max(uv_components_, chunk.uv_components);
      flat_vertices_ += chunk.flat_vertices;
    }
    source_.check_count(std::ranges::max(counts_), "vertices");
    waves_.append(
        extras_, chunks, [](ObjChunk & c) -> auto& { return c.extras; });
    for (std::size_t pool = 0; pool < 3; ++pool) {
      waves_.append(
          pools_[pool].data, chunks, [=](ObjChunk & c) -> auto& { return c.pools[pool]; });
    }
    for (std::size_t kind = 0; kind < 3; ++kind) {
      for (std::size_t pool = 3; pool-- != 0;) add_indices(chunks, &reaches_[first], kind, pool);
    }
  }

  /// Runs for `vt` and `vn` before `v`, whose length so far says where this wave's corners start.
  void add_indices(std::span<ObjChunk> chunks, const Reach* reaches, std::size_t kind, std::size_t pool) {
    const auto pick = [=](ObjChunk & c) -> auto& { return c.elements[kind].indices[pool]; };
    if (std::ranges::all_of(chunks, [&](ObjChunk& c) { return pick(c).empty(); })) return;
    for (std::size_t k = 0; k < chunks.size(); ++k) {
      const ObjChunk::Elements& elements = chunks[k].elements[kind];
      for (const u64 corner : elements.relative[pool])
        pick(chunks[k])[corner] += static_cast<u32>(reaches[k].before[pool]);
      pick(chunks[k]).resize(elements.indices[0].size(), no_index);
    }
    indices_[kind][pool].resize(indices_[kind][0].size(), no_index);
    waves_.append(indices_[kind][pool], chunks, pick);
  }

  void add_statement(ObjChunk::Statement& statement) {
    const std::string& text = statement.text;
    const u64 vertices = counts_[0] + statement.vertices;
    const auto elements = [&](std::size_t kind) { return sizes_[kind].rows + statement.elements[kind]; };
    if (same_word(keyword_of(text), "mtllib")) {
      if (!argument_of(text).empty()) mesh_.material_libraries.emplace_back(argument_of(text));
      return;
    }
    const Part& last = mesh_.parts.back();
    if (vertices != last.first_vertex || elements(0) != last.first_face || elements(1) != last.first_line ||
        elements(2) != last.first_point) {
      mesh_.parts.push_back({last.object,
                             last.group,
                             last.material,
                             last.smoothing,
                             {},
                             vertices,
                             elements(0),
                             elements(1),
                             elements(2)});
    }
    Part& part = mesh_.parts.back();
    if (!apply_statement(text, part) && may_hold_numbers(text) && origin_.numbered_statements.size() < 8) {
      add_once(origin_.numbered_statements, quote(keyword_of(text)));
    }
    if (text[0] == '#' && mesh_.parts.size() == 1 && part.statements.empty() && !may_hold_numbers(text)) {
      mesh_.comments.push_back(text.substr(text.starts_with("# ") ? 2 : 1));
    } else {
      part.statements.push_back(std::move(statement.text));
    }
  }

  void check_indices() {
    for (const Reach& reach : reaches_) {
      for (std::size_t pool = 0; pool < 3; ++pool) {
        const bool in_range = reach.highest[pool] <= counts_[pool] && reach.furthest[pool] <= reach.before[pool];
        if (in_range || (pool != 0 && counts_[pool] == 0)) continue;
        ObjChunk again;
        const ObjContext context{reach.before, counts_};
        parse_obj_chunk(source_, reach.range, again, &context);
      }
    }
  }

  void finish_vertices() {
    mesh_.positions = std::move(pools_[0]);
    mesh_.positions.name = "position";
    if (flat_vertices_ != 0 && flat_vertices_ != counts_[0]) {
      source_.warn(std::to_string(flat_vertices_) + " of the vertices have no z, which is taken as 0");
    }
    if (extras_.empty()) return;
    Column colours{"color", Scalar::float64};
    RowSizes sizes;
    if (extra_sizes_.offsets.empty() && extra_sizes_.common > 1) {
      colours.data = std::move(extras_);
      sizes = extra_sizes_;
    } else {
      take_weights(colours, sizes);
    }
    if (colours.data.empty()) return;
    colours.components = sizes.offsets.empty() ? static_cast<u32>(sizes.common) : 1;
    colours.offsets = std::move(sizes.offsets);
    mesh_.attributes.push_back(std::move(colours));
  }

  /// Sorts the extras out: one number is a weight, and more are a colour.
  void take_weights(Column& colours, RowSizes& sizes) {
    Column weights = new_column("w", Scalar::float64, 1, counts_[0]);
    const auto values = weights.values<double>();
    for (u64 v = 0; v < counts_[0]; ++v) {
      const u64 size = extra_sizes_.size(v);
      const std::byte* at = extras_.data() + sizeof(double) * extra_sizes_.start(v);
      values[v] = size == 1 ? load<double>(at) : 1;
      sizes.add(size == 1 ? 0 : size);
      if (size > 1) colours.data.insert(colours.data.end(), at, at + sizeof(double) * size);
    }
    if (std::ranges::any_of(values, [](double w) { return w != 1; })) mesh_.attributes.push_back(std::move(weights));
  }

  void finish_elements() {
    for (std::size_t kind = 0; kind < 3; ++kind) {
      Elements& elements = mesh_.*element_kinds[kind].elements;
      elements.indices = std::move(indices_[kind][0]);
      sizes_[kind].move_to(elements);
    }
    pools_[1].name = "uv";
    pools_[2].name = "normal";
    if (counts_[1] != 0 && uv_components_ < 3) pools_[1] = reshape(pools_[1], Scalar::float64, 2);
    finish_pool(2);
    finish_pool(1);
    const bool bare = counts_[0] == 0 && mesh_.comments.empty() && mesh_.material_libraries.empty();
    if (bare && std::ranges::any_of(mesh_.parts[0].statements, is_unknown_statement)) {
      source_.fail("this is not an OBJ file: it has text but no vertices");
    }
  }

  void finish_pool(std::size_t pool) {
    std::vector<std::size_t> users;
    for (std::size_t kind = 0; kind < 3; ++kind) {
      if (std::ranges::any_of(indices_[kind][pool], [](u32 index) { return index != no_index; })) users.push_back(kind);
    }
    if (counts_[pool] == 0) {
      if (!users.empty())
        source_.warn(std::string("corners refer to ") + (pool == 1 ? "vt" : "vn") + " lines, but there are none");
      return;
    }
    if (users.empty() && counts_[pool] == counts_[0] && mesh_.faces.size() == 0) {
      mesh_.attributes.push_back(std::move(pools_[pool]));  // A point cloud pairs them with its vertices by order.
      return;
    }
    if (users.empty()) users.push_back(0);
    for (const std::size_t kind : users) {
      Elements& elements = mesh_.*element_kinds[kind].elements;
      indices_[kind][pool].resize(elements.indices.size(), no_index);
      elements.corner_attributes.push_back(
          {kind == users.back() ? std::move(pools_[pool]) : Column(pools_[pool]), std::move(indices_[kind][pool])});
    }
  }

  const Source& source_;
  Origin& origin_;
  Waves waves_;
  Mesh mesh_;
  std::array<Column, 3> pools_;
  ObjCounts counts_{};
  Array<std::byte> extras_;
  RowSizes extra_sizes_;
  std::array<std::array<Array<u32>, 3>, 3> indices_;  ///< By kind of element, then by pool.
  std::array<RowSizes, 3> sizes_;
  std::vector<Reach> reaches_;
  u32 uv_components_ = 0;
  u64 flat_vertices_ = 0;
};

}  // namespace

u64 numbering_of(const Mesh& mesh) {
  Hasher hasher;
  const Stream positions = stream_of(mesh.positions.view());
  for (u64 v = 0; v < mesh.vertex_count(); ++v) positions.hash(v, hasher);
  for (const CornerColumn& column : mesh.faces.corner_attributes) hasher.add(column.values.rows());
  return u64{hasher.add(mesh.faces.size()).finish()} << 32 | mesh.vertex_count();
}

Mesh read_obj(Source& source, Origin& origin) {
  trim_padding(source);
  origin.text = true;
  return Reader(source, origin).run();
}

}  // namespace meshweld::io
