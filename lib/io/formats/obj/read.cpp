// Puts the chunks of an OBJ file together.

#include <functional>

#include "file/decode.hpp"
#include "formats/convert/attributes.hpp"
#include "formats/obj/chunk.hpp"
#include "formats/obj/obj.hpp"
#include "formats/obj/polypaint.hpp"
#include "formats/stretches.hpp"
#include "formats/text/batches.hpp"
#include "scene/statements.hpp"

namespace meshweld::io {
namespace {

/// Whether the line that starts at `offset` is no continuation of the one before.
bool not_continued(std::string_view text, u64 offset) {
  offset -= text.substr(0, offset).ends_with("\r\n") ? 2 : 1;
  while (offset != 0 && text[offset - 1] != '\r' && is_blank(text[offset - 1])) --offset;
  return offset == 0 || text[offset - 1] != '\\';
}

/// The places in a `Tally`.
enum ObjOddity { flat_vertices, uses_missing_uvs, uses_missing_normals };

/// Whether a statement that we pass through could name vertices.
bool may_hold_numbers(std::string_view statement) {
  const std::string_view keyword = keyword_of(statement);
  if (keyword.starts_with('#')) return holds_polypaint(statement);
  return is_unknown_statement(statement) && std::ranges::any_of(argument_of(statement), is_digit) &&
         !is_one_of(keyword, {"vp", "deg", "bmat", "step", "parm", "mg", "lod", "ctech", "stech", "curv2", "trim",
                              "hole", "scrv", "sp", "con", "usemap", "maplib", "shadow_obj", "trace_obj"});
}

/// Notes the keywords of such statements, so that a writer can tell if their numbers no longer hold.
void note_numbered_statements(const Mesh& mesh, Origin& origin) {
  for (const Part& part : mesh.parts) {
    for (const std::string& statement : part.statements) {
      if (may_hold_numbers(statement)) note_numbered(keyword_of(statement), origin);
    }
  }
  if (!origin.numbered_statements.empty()) origin.numbering = numbering_of(mesh);
}

class Reader {
 public:
  /// `stretch` is null for a whole file.
  Reader(const Source& source, Range bytes, const ObjContext* stretch, Tally& oddities)
      : source_(source), batches_(source, bytes, not_continued), stretch_(stretch), oddities_(oddities) {
    if (stretch != nullptr) before_ = stretch->before;
    counts_ = before_;
    pools_[position_pool] = {"position", Scalar::float64, 3};
    pools_[uv_pool] = {"uv", Scalar::float64, 3};
    pools_[normal_pool] = {"normal", Scalar::float64, 3};
    mesh_.parts.emplace_back();
  }

  Mesh run() {
    std::vector<ObjChunk> chunks;
    while (batches_.next()) {
      const std::vector<Range>& ranges = batches_.chunks();
      chunks.resize(ranges.size());
      parallel_tasks(ranges.size(), [&](u64 k) { parse_obj_chunk(source_, ranges[k], chunks[k]); });
      for (std::size_t k = 0; k < chunks.size(); ++k) count_chunk(chunks[k], ranges[k]);
      append_batch(chunks);
    }
    check_indices();
    finish_vertices();
    finish_elements();
    return std::move(mesh_);
  }

 private:
  /// What is needed to find a bad index of a chunk once the totals are known.
  struct IndexBounds {
    Range range;
    ObjCounts before;
    ObjCounts highest;
    ObjCounts furthest;
  };

  /// Does what depends on all that comes before a chunk, and then adds the chunk to those counts.
  void count_chunk(ObjChunk& chunk, Range range) {
    index_bounds_.push_back({range, counts_, chunk.highest, chunk.furthest});
    resolve_negative_indices(chunk);
    for (ObjChunk::Statement& statement : chunk.statements) add_statement(statement);

    for (const ObjPool pool : obj_pools) counts_[pool] += chunk.count(pool);
    for (const ObjKind kind : obj_kinds) sizes_[kind].add(chunk.elements[kind].sizes);
    extra_sizes_.add(chunk.extra_sizes);
    uv_components_ = std::max(uv_components_, chunk.uv_components);
    oddities_[flat_vertices] += chunk.flat_vertices;
    source_.check_count(std::ranges::max(counts_), "vertices");
  }

  /// So far they count from the start of the chunk.
  void resolve_negative_indices(ObjChunk& chunk) const {
    for (ObjChunk::Elements& elements : chunk.elements) {
      for (const ObjPool pool : obj_pools) {
        for (const u64 corner : elements.relative[pool])
          elements.indices[pool][corner] += static_cast<u32>(counts_[pool]);
      }
    }
  }

  void append_batch(std::span<ObjChunk> chunks) {
    batches_.append(extras_, chunks, std::mem_fn(&ObjChunk::extras));
    for (const ObjPool pool : obj_pools) {
      const auto values_of = [pool](const ObjChunk& chunk) { return std::span(chunk.pools[pool]); };
      batches_.append(pools_[pool].data, chunks, values_of);
    }
    for (const ObjKind kind : obj_kinds) {
      const u64 corners_before = indices_[kind][position_pool].size();
      for (const ObjPool pool : obj_pools) append_indices(chunks, kind, pool, corners_before);
    }
  }

  /// A list of indices stops at the last corner that has one, so the corners in between get `no_index`.
  void append_indices(std::span<ObjChunk> chunks, ObjKind kind, ObjPool pool, u64 corners_before) {
    const auto indices_of = [=](const ObjChunk& chunk) { return std::span(chunk.elements[kind].indices[pool]); };
    const auto has_none = [&](const ObjChunk& chunk) { return indices_of(chunk).empty(); };
    if (std::ranges::all_of(chunks, has_none)) return;

    for (ObjChunk& chunk : chunks) {
      auto& indices = chunk.elements[kind].indices;
      indices[pool].resize(indices[position_pool].size(), no_index);
    }
    indices_[kind][pool].resize(corners_before, no_index);
    batches_.append(indices_[kind][pool], chunks, indices_of);
  }

  /// The part that a statement opens: the last one, unless geometry has come since that one started.
  Part& part_opened_by(const ObjChunk::Statement& statement) {
    const Part& last = mesh_.parts.back();
    Part next{.first_vertex = counts_[position_pool] - before_[position_pool] + statement.vertices};
    bool follows_geometry = next.first_vertex != last.first_vertex;
    for (const ObjKind kind : obj_kinds) {
      const auto first = element_kinds[kind].first;
      next.*first = sizes_[kind].rows + statement.elements[kind];
      if (next.*first != last.*first) follows_geometry = true;
    }
    if (follows_geometry) {
      for (const NameStatement& known : name_statements) next.*known.name = last.*known.name;
      mesh_.parts.push_back(std::move(next));
    }
    return mesh_.parts.back();
  }

  void add_statement(ObjChunk::Statement& statement) {
    const std::string& text = statement.text;
    if (same_word(keyword_of(text), "mtllib")) {
      const std::string_view argument = argument_of(text);
      if (argument.empty()) return;
      mesh_.material_libraries.emplace_back(argument);
      const std::string_view rest = std::string_view(text).substr(argument.data() + argument.size() - text.data());
      statement.text = std::string(trim(rest));
      if (text.empty()) return;  // Otherwise its comment is left.
    }
    Part& part = part_opened_by(statement);
    apply_statement(text, part);
    const bool opens_file = before_[position_pool] == 0 && mesh_.parts.size() == 1 && part.statements.empty();
    if (opens_file && text[0] == '#' && !holds_polypaint(text)) {
      mesh_.comments.push_back(text.substr(text.starts_with("# ") ? 2 : 1));
    } else {
      part.statements.push_back(std::move(statement.text));
    }
  }

  [[nodiscard]] const ObjCounts& totals() const { return stretch_ != nullptr ? stretch_->total : counts_; }

  /// A chunk with an index out of range is parsed again, to fail at its line.
  void check_indices() {
    for (const IndexBounds& bounds : index_bounds_) {
      for (const ObjPool pool : obj_pools) {
        const bool in_range = bounds.highest[pool] <= totals()[pool] && bounds.furthest[pool] <= bounds.before[pool];
        if (in_range || (pool != position_pool && totals()[pool] == 0)) continue;
        ObjChunk again;
        const ObjContext context{bounds.before, totals()};
        parse_obj_chunk(source_, bounds.range, again, &context);
      }
    }
  }

  void finish_vertices() {
    mesh_.positions = std::move(pools_[position_pool]);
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
    Column weights = new_column("w", Scalar::float64, 1, mesh_.vertex_count());
    const auto values = weights.values<double>();
    for (u64 v = 0; v < mesh_.vertex_count(); ++v) {
      const u64 size = extra_sizes_.size(v);
      const std::byte* at = extras_.data() + sizeof(double) * extra_sizes_.start(v);
      values[v] = size == 1 ? load<double>(at) : 1;
      sizes.add(size == 1 ? 0 : size);
      if (size > 1) colours.data.insert(colours.data.end(), at, at + sizeof(double) * size);
    }
    if (std::ranges::any_of(values, [](double w) { return w != 1; })) mesh_.attributes.push_back(std::move(weights));
  }

  void finish_elements() {
    for (const ObjKind kind : obj_kinds) {
      Elements& elements = mesh_.*element_kinds[kind].elements;
      elements.indices = std::move(indices_[kind][position_pool]);
      sizes_[kind].move_to(elements);
    }
    if (totals()[uv_pool] != 0 && uv_components_ < 3) pools_[uv_pool] = reshape(pools_[uv_pool], Scalar::float64, 2);
    finish_pool(normal_pool);
    finish_pool(uv_pool);
    const bool bare = totals()[position_pool] == 0 && mesh_.comments.empty() && mesh_.material_libraries.empty();
    if (bare && std::ranges::any_of(mesh_.parts[0].statements, is_unknown_statement)) {
      source_.fail("this is not an OBJ file: it has text but no vertices");
    }
  }

  /// Makes a pool a corner attribute of each kind of element that uses it.
  void finish_pool(ObjPool pool) {
    std::vector<ObjKind> users;
    for (const ObjKind kind : obj_kinds) {
      if (std::ranges::any_of(indices_[kind][pool], [](u32 index) { return index != no_index; })) users.push_back(kind);
    }
    if (totals()[pool] == 0) {
      if (!users.empty()) oddities_[pool == uv_pool ? uses_missing_uvs : uses_missing_normals] = 1;
      return;
    }
    if (stretch_ == nullptr && users.empty() && counts_[pool] == mesh_.vertex_count() && mesh_.faces.size() == 0) {
      mesh_.attributes.push_back(std::move(pools_[pool]));  // A point cloud pairs them with its vertices by order.
      return;
    }
    if (users.empty()) users.push_back(face_kind);
    for (const ObjKind kind : users) {
      Elements& elements = mesh_.*element_kinds[kind].elements;
      indices_[kind][pool].resize(elements.indices.size(), no_index);
      elements.corner_attributes.push_back(
          {kind == users.back() ? std::move(pools_[pool]) : Column(pools_[pool]), std::move(indices_[kind][pool])});
    }
  }

  const Source& source_;
  ChunkBatches batches_;
  const ObjContext* stretch_;
  Tally& oddities_;
  Mesh mesh_;
  std::array<Column, 3> pools_;
  ObjCounts before_{};  ///< What the file defines before these bytes.
  ObjCounts counts_{};  ///< The same, and what has been read.
  Array<std::byte> extras_;
  RowSizes extra_sizes_;
  std::array<std::array<Array<u32>, 3>, 3> indices_;  ///< By kind of element, then by pool.
  std::array<RowSizes, 3> sizes_;
  std::vector<IndexBounds> index_bounds_;
  u32 uv_components_ = 0;
};

/// Its indices count from the start of the file.
Mesh read_obj_stretch(const Source& source, Range bytes, const ObjContext& context, Origin& origin, Tally& oddities) {
  origin.text = true;
  Mesh mesh = Reader(source, bytes, &context, oddities).run();
  note_numbered_statements(mesh, origin);
  return mesh;
}

void report_obj_oddities(const Source& source, const Tally& oddities, u64 vertex_count) {
  if (oddities[flat_vertices] != 0 && oddities[flat_vertices] != vertex_count)
    source.warn(message("{} of the vertices have no z, which is taken as 0", oddities[flat_vertices]));
  if (oddities[uses_missing_normals] != 0) source.warn("corners refer to vn lines, but there are none");
  if (oddities[uses_missing_uvs] != 0) source.warn("corners refer to vt lines, but there are none");
}

}  // namespace

Mesh read_obj(Source& source, Origin& origin) {
  trim_padding(source);
  origin.text = true;
  Tally oddities{};
  Mesh mesh = Reader(source, {0, source.bytes().size()}, nullptr, oddities).run();
  report_obj_oddities(source, oddities, mesh.vertex_count());
  read_polypaint(mesh);
  note_numbered_statements(mesh, origin);
  return mesh;
}

// ---- In stretches ----

namespace {

/// Indices can count back from their line, or name what comes later, so a first pass counts the values of each stretch.
class ObjStretches final : public Stretches {
 public:
  ObjStretches(const Source& source, const Cutting& cutting)
      : Stretches(From::file, From::file),
        source_(source),
        ranges_(cut_text(source, 0, cutting.stretch_bytes, not_continued)) {
    const std::vector<Tally> tallies = cutting.tally_each(ranges_.size(), [&](u64 k) {
      const ObjCounts counts = count_obj_values(source, ranges_[k]);
      source.release(ranges_[k].begin, ranges_[k].end);
      return Tally{counts[position_pool], counts[uv_pool], counts[normal_pool]};
    });
    for (const Tally& tally : tallies) {
      before_.push_back(total_);
      for (const ObjPool pool : obj_pools) total_[pool] += tally[pool];
    }
    source.check_count(std::ranges::max(total_), "vertices");
  }

  [[nodiscard]] u64 count() const override { return ranges_.size(); }

  Mesh read(u64 stretch, Origin& origin, Tally& tally) const override {
    return read_obj_stretch(source_, ranges_[stretch], {before_[stretch], total_}, origin, tally);
  }

  void finish(std::span<const Tally> tallies) const override {
    report_obj_oddities(source_, sum_of_tallies(tallies), total_[position_pool]);
  }

 private:
  const Source& source_;
  std::vector<Range> ranges_;
  std::vector<ObjCounts> before_;
  ObjCounts total_{};
};

}  // namespace

std::unique_ptr<Stretches> cut_obj(Source& source, const Cutting& cutting) {
  trim_padding(source);
  return std::make_unique<ObjStretches>(source, cutting);
}

}  // namespace meshweld::io
