// Shows a mesh in blocks to a format's writer, as formats/mesh_rows.hpp asks. Every call is collective.
#include "jobs/in_parts/write_block_mesh.hpp"

#include <numeric>

#include "blocks/leaders.hpp"
#include "blocks/query.hpp"
#include "blocks/weld.hpp"
#include "formats/convert/frame.hpp"
#include "formats/convert/normals.hpp"
#include "jobs/in_parts/part_starts.hpp"
#include "jobs/in_parts/refusal.hpp"
#include "jobs/in_parts/sections.hpp"
#include "jobs/in_parts/split_vertices.hpp"
#include "jobs/side_files.hpp"
#include "mesh/append.hpp"
#include "mesh/attribute_matcher.hpp"
#include "mesh/floats.hpp"
#include "mesh/rounding.hpp"
#include "mesh/triangulate.hpp"

namespace meshweld::io {
namespace {

using blocks::Loaded;
using blocks::PerBlock;

Column with_rows(Column shape, const blocks::Kept<std::byte>& rows) {
  shape.data = rows.copy();
  return shape;
}

/// Makes the parts count from the first of some rows, and end with them.
void cut_parts_to(std::vector<Part>& parts, u64 Part::*first, Range rows) {
  for (Part& part : parts) part.*first = std::clamp(part.*first, rows.begin, rows.end) - rows.begin;
}

/// The faces that `short_edge` would look at, as a soup on every rank.
Mesh sample_faces(const BlockMesh& mesh, const blocks::RowTable& positions) {
  const blocks::Blocks& blocks = mesh.blocks;
  const u64 step = edge_sample_step(mesh.face_starts.total());
  std::vector<std::vector<u64>> sizes_in_block(blocks.count());
  const blocks::PerBlock<u64> sampled = blocks.keep_each([&](u32 block) {
    const Elements faces = mesh.faces[block].load_without_attributes();
    const FaceView view = faces.view();
    const blocks::Loaded<u64> corners = mesh.corners[block].load();
    Array<u64> chosen;
    for (u64 f = (step - mesh.face_starts[block] % step) % step; f < view.size(); f += step) {
      const std::span<const u64> own =
          corners.subspan(view.start(f), std::min<u64>(view[f].size(), most_sampled_edges + 1));
      chosen.insert(chosen.end(), own.begin(), own.end());
      sizes_in_block[block].push_back(own.size());
    }
    return chosen;
  });

  std::vector<u64> sizes;
  std::vector<std::byte> bytes;
  for (const std::vector<u64>& more : sizes_in_block) sizes.insert(sizes.end(), more.begin(), more.end());
  for (const blocks::Kept<std::byte>& kept : look_up_rows(blocks, positions, sampled)) {
    const blocks::Loaded<std::byte> more = kept.load();
    bytes.insert(bytes.end(), more.begin(), more.end());
  }
  sizes = blocks.team().all_gather(std::move(sizes));
  bytes = blocks.team().all_gather(std::move(bytes));
  Mesh sample{mesh.outline.positions};
  sample.positions.data.assign(bytes.begin(), bytes.end());
  sample.faces = {counting(sample.vertex_count()), offsets_from(sizes.size(), [&](u64 f) { return sizes[f]; })};
  return sample;
}

/// The values of the corners that are left, each with a row of its own.
CornerPool spelled_out(const BlockMesh& mesh, const CornerPool& pool) {
  CornerPool own{make_table(mesh.blocks, look_up_rows(mesh.blocks, pool.values, pool.rows), pool.values.row_size), {}};
  own.rows = mesh.blocks.keep_each([&](u32 block) {
    Array<u64> rows(own.values.starts.count(block));
    std::iota(rows.begin(), rows.end(), own.values.starts[block]);
    return rows;
  });
  return own;
}

class RowsInBlocks final : public MeshRows {
 public:
  RowsInBlocks(BlockMesh& mesh, const BlockOutput& to)
      : mesh_(mesh), outline_(mesh.outline), blocks_(mesh.blocks), to_(to), runs_{{mesh.vertices}} {}

  Mesh& outline() override { return outline_; }
  Mesh& whole(const std::string& content) override { refuse_in_parts(to_.name, content); }
  [[nodiscard]] u64 face_count() const override { return mesh_.face_starts.total(); }

  [[nodiscard]] u64 vertex_count() const override {
    u64 count = 0;
    for (const VertexRun& run : runs_) count += run.vertices.starts.total();
    return count;
  }

  // ---- Facts ----

  std::vector<double> measure(Rows rows, const Measure& measure) override {
    std::vector<double> all;
    for (std::size_t run = 0; run < (rows == Rows::vertices ? runs_.size() : 1); ++run) {
      std::vector<std::vector<double>> of_block(blocks_.count());
      blocks_.for_each([&](u32 block) {
        Mesh own = load(rows, run, block);
        of_block[block] =
            measure(own, rows == Rows::faces ? mesh_.face_starts[block] : runs_[run].vertices.starts[block]);
      });
      std::vector<double> of_rank;
      for (const std::vector<double>& more : of_block) of_rank.insert(of_rank.end(), more.begin(), more.end());
      std::ranges::copy(blocks_.team().all_gather(std::move(of_rank)), std::back_inserter(all));
    }
    return all;
  }

  u64 count_distinct_positions(Scalar type) override {
    const u32 dimensions = outline_.positions.components;
    blocks::RowTable positions = packed_positions(mesh_);
    if (type != outline_.positions.type) {
      positions.rows = blocks_.keep_each(
          [&](u32 block) { return as_floats(with_rows(outline_.positions, positions.rows[block])).data; });
      positions.row_size = dimensions * size_of(type);
    }
    PerBlock<u64> firsts = find_firsts(blocks_, {positions, {type, dimensions}}, on_this_cpu());
    return blocks_.sum([&](u32 block) {
      const Loaded<u64> own = firsts[block].take();
      return parallel_sum(own.size(), [&](u64 row) { return own[row] == positions.starts[block] + row; });
    });
  }

  double short_edge() override {
    const double edge = short_edge_of_elements(sample_faces(mesh_, packed_positions(mesh_)));
    return edge != 0 ? edge : spacing_in(bounds_of_blocks(blocks_, mesh_.positions(), on_this_cpu()));
  }

  bool follows_vertices(Usage usage) override {
    const std::size_t pool = *pool_of(usage);
    return mesh_.corner_total() != 0 && io::follows_vertices(mesh_, mesh_.pools[pool]);
  }

  Coverage corners_with(Usage usage) override {
    const CornerPool& pool = mesh_.pools[*pool_of(usage)];
    const auto missing_in = [&](u32 block) { return std::ranges::count(pool.rows[block].load(), blocks::no_row); };
    return coverage_of(blocks_.sum(missing_in), mesh_.corner_total());
  }

  bool refers_forward() override {
    const std::vector<Part>& parts = outline_.parts;
    if (parts.size() < 2) return false;
    const auto in_block = [&](u32 block) {
      const Elements faces = mesh_.faces[block].load_without_attributes();
      const Loaded<u64> corners = mesh_.corners[block].load();
      const Range own = faces_in(block);
      for (std::size_t p = 0; p + 1 < parts.size(); ++p) {
        const Range shared = overlap_of(faces_of_part(p), own);
        const u64 end = faces.view().start(shared.end - own.begin);
        for (u64 corner = faces.view().start(shared.begin - own.begin); corner < end; ++corner) {
          if (corners[corner] >= parts[p + 1].first_vertex) return 1;
        }
      }
      return 0;
    };
    return blocks_.sum(in_block) != 0;
  }

  // ---- Edits ----

  void edit(Rows rows, const std::function<void(Mesh&)>& change) override {
    Mesh changed = no_rows();
    change(changed);
    if (rows == Rows::vertices) {
      edit_vertices(change, vertex_size_of(changed));
    } else if (rows == Rows::corner_values) {
      edit_pools(change, changed);
    } else if (!changed.faces.attributes.empty() || !outline_.faces.attributes.empty()) {
      blocks_.for_each([&](u32 block) {
        Mesh own = load(Rows::faces, 0, block);
        change(own);
        mesh_.faces[block] = KeptFaces(blocks_, std::move(own.faces));
      });
    }
    take_columns_of(std::move(changed));
  }

  u64 cut_polygons() override {
    const auto count_others = [&](u32 block) { return mesh_.faces[block].has_only_triangles() ? 0 : 1; };
    if (blocks_.sum(count_others) == 0) return 0;
    PerBlock<std::byte> positions = look_up_rows(blocks_, packed_positions(mesh_), mesh_.corners);
    PartStarts part_starts(outline_.parts, &Part::first_face, mesh_.face_starts);
    const u64 too_short = blocks_.sum([&](u32 block) {
      Mesh soup{.positions = with_rows(outline_.positions, std::exchange(positions[block], {})),
                .faces = mesh_.faces[block].load()};
      soup.faces.indices = counting(soup.faces.indices.size());
      soup.faces.attributes.push_back(make_column("source", view_of(counting(soup.faces.size()))));
      const u64 dropped = meshweld::cut_polygons(soup);
      part_starts.note<u32>(block, soup.faces.attributes.back().values<u32>());
      soup.faces.attributes.pop_back();
      const auto keep_cut = [&](blocks::Kept<u64>& of_corner) {
        const Loaded<u64> old = of_corner.take();
        Array<u64> cut(soup.faces.indices.size());
        std::ranges::transform(soup.faces.indices, cut.begin(), [&](u32 corner) { return old[corner]; });
        of_corner = blocks_.keep(std::move(cut));
      };
      keep_cut(mesh_.corners[block]);
      for (CornerPool& pool : mesh_.pools) keep_cut(pool.rows[block]);
      mesh_.faces[block] = KeptFaces(blocks_, std::move(soup.faces));
      return dropped;
    });
    mesh_.face_starts = blocks::Starts(blocks_.map([&](u32 block) { return mesh_.faces[block].size(); }));
    part_starts.finish(blocks_, mesh_.face_starts);
    return too_short;
  }

  void move_to_vertices(const std::vector<Usage>& usages, const Target& target) override {
    const auto is_set = [](u64 row) { return row != blocks::no_row; };
    std::vector<Column> columns;
    std::vector<CornerPool> pools;
    for (const Usage usage : usages) {
      std::optional<TakenPool> taken = take_pool(usage);
      const auto uses_it = [&](u32 block) {
        return std::ranges::any_of(taken->pool.rows[block].load(), is_set) ? 1 : 0;
      };
      if (!taken || blocks_.sum(uses_it) == 0) continue;
      columns.push_back(std::move(taken->shape));
      pools.push_back(std::move(taken->pool));
    }
    if (pools.empty()) return;
    std::vector<const CornerPool*> compared;
    for (std::size_t k = 0; k < pools.size(); ++k) {
      const auto names_it = [&](const std::string& ignored) { return is_called(columns[k], ignored); };
      if (std::ranges::none_of(target.options.ignore, names_it)) compared.push_back(&pools[k]);
    }
    runs_ = split_vertices(mesh_, pools, compared);
    std::ranges::move(columns, std::back_inserter(outline_.attributes));
  }

  void move_to_faces(const std::function<Column(const Elements&, CornerColumn)>& as_face_column) override {
    if (mesh_.pools.empty()) return;
    std::vector<PerBlock<std::byte>> values;
    for (const CornerPool& pool : mesh_.pools) values.push_back(look_up_rows(blocks_, pool.values, pool.rows));
    const std::vector<CornerColumn> shapes = std::exchange(outline_.faces.corner_attributes, {});
    blocks_.for_each([&](u32 block) {
      Elements faces = faces_of(block);
      for (std::size_t k = 0; k < shapes.size(); ++k) {
        const Loaded<u64> rows = mesh_.pools[k].rows[block].take();
        CornerColumn column{with_rows(shapes[k].values, std::exchange(values[k][block], {})), Array<u32>(rows.size())};
        parallel_for(rows.size(),
                     [&](u64 c) { column.indices[c] = rows[c] == blocks::no_row ? no_index : static_cast<u32>(c); });
        faces.attributes.push_back(as_face_column(faces, std::move(column)));
      }
      mesh_.faces[block] = KeptFaces(blocks_, std::move(faces));
    });
    for (const CornerColumn& shape : shapes) outline_.faces.attributes.push_back(as_face_column(outline_.faces, shape));
    mesh_.pools.clear();
  }

  void pool_uvs_and_normals() override {
    are_pooled_ = true;
    for (std::size_t k = 0; k < pooled_usages.size(); ++k) shared_pools_[k] = take_for_shared_pool(pooled_usages[k]);
    const auto take_both = [](Mesh& block) {
      for (const Usage usage : pooled_usages) take_pooled_attribute(block, usage);
    };
    Mesh rest = no_rows();
    take_both(rest);
    if (rest.attributes.size() != outline_.attributes.size()) edit(Rows::vertices, take_both);
  }

  // ---- Writing ----

  /// The text is the first piece of each section, and each run of vertices gives one more for each block.
  void write_blocks(Target& /*target*/, const std::function<void(Block&)>& write) override {
    if (!to_.codec.traits.shared_vertices) {
      corner_positions_ = look_up_rows(blocks_, packed_positions(mesh_), mesh_.corners);
      mesh_.corners.clear();
    }
    Sections sections(blocks_, 1 + runs_.size() * blocks_.count());
    const auto write_piece = [&](u64 piece, Mesh& own, Callback<Block&> use) {
      u64 section = 0;
      Sink sink([&](std::string_view bytes) { sections.add(piece, section, bytes); }, false);
      Block block{own, sink, piece == 0 && to_.output != nullptr, &section};
      use(block);
      sink.finish();
      sections.close(piece);
    };
    for (std::size_t run = 0; run < runs_.size(); ++run) {
      blocks_.for_each([&](u32 number) {
        Mesh own = load_to_write(run, number);
        write_piece(1 + run * blocks_.count() + number, own, [&](Block& block) {
          const std::vector<Loaded<u64>> rows = are_pooled_ ? show_pools(number, block) : std::vector<Loaded<u64>>();
          write(block);
        });
      });
    }
    Mesh text = no_rows();
    write_piece(0, text, write);
    take_columns_of(std::move(text));
    bytes_ = sections.write(to_.output != nullptr ? &to_.output->main_file() : nullptr, to_.name);
  }

  [[nodiscard]] u64 bytes() const { return bytes_; }

 private:
  static constexpr std::array pooled_usages{Usage::uv, Usage::normal};

  struct TakenPool {
    Column shape;
    CornerPool pool;
  };

  [[nodiscard]] Range faces_in(u32 block) const { return {mesh_.face_starts[block], mesh_.face_starts[block + 1]}; }

  [[nodiscard]] Mesh no_rows() const {
    Mesh mesh = outline_;
    for (const auto first : {&Part::first_vertex, &Part::first_face}) cut_parts_to(mesh.parts, first, {0, 0});
    return mesh;
  }

  void take_columns_of(Mesh without_rows) {
    outline_.positions = std::move(without_rows.positions);
    outline_.attributes = std::move(without_rows.attributes);
    outline_.faces = std::move(without_rows.faces);
  }

  /// With all of the outline's attributes, and with their indices unset.
  [[nodiscard]] Elements faces_of(u32 block) const {
    Elements own = mesh_.faces[block].load();
    if (are_alike(own.attributes, outline_.faces.attributes)) return own;
    Elements complete{.attributes = outline_.faces.attributes};
    append_elements(complete, std::move(own), 0);
    return complete;
  }

  void load_vertices(const VertexRun& run, u32 block, Mesh& mesh) const {
    const auto first_split = mesh.attributes.end() - std::ssize(run.split_values);
    std::vector<Column> split(first_split, mesh.attributes.end());
    mesh.attributes.erase(first_split, mesh.attributes.end());
    set_vertices(mesh, run.vertices.rows[block].load());
    for (std::size_t k = 0; k < split.size(); ++k)
      mesh.attributes.push_back(with_rows(split[k], run.split_values[k][block]));
    for (std::size_t p = 0; p < mesh.parts.size(); ++p) mesh.parts[p].first_vertex = outline_.parts[p].first_vertex;
    cut_parts_to(mesh.parts, &Part::first_vertex, {run.vertices.starts[block], run.vertices.starts[block + 1]});
  }

  void load_faces(u32 block, Mesh& mesh) const {
    std::vector<CornerColumn> shapes = std::move(mesh.faces.corner_attributes);
    mesh.faces = faces_of(block);
    mesh.faces.corner_attributes = std::move(shapes);
    for (std::size_t p = 0; p < mesh.parts.size(); ++p) mesh.parts[p].first_face = outline_.parts[p].first_face;
    cut_parts_to(mesh.parts, &Part::first_face, faces_in(block));
    if (are_pooled_ || mesh_.corners.empty()) return;
    const Loaded<u64> corners = mesh_.corners[block].load();
    parallel_for(corners.size(),
                 [from = corners.data(), to = mesh.faces.indices.data()](u64 c) { to[c] = static_cast<u32>(from[c]); });
  }

  [[nodiscard]] Mesh load(Rows rows, std::size_t run, u32 block) const {
    Mesh mesh = no_rows();
    if (rows == Rows::vertices) load_vertices(runs_[run], block, mesh);
    if (rows == Rows::faces) load_faces(block, mesh);
    for (std::size_t k = 0; rows == Rows::corner_values && k < mesh_.pools.size(); ++k)
      mesh.faces.corner_attributes[k].values.data = mesh_.pools[k].values.rows[block].copy();
    return mesh;
  }

  [[nodiscard]] Mesh load_to_write(std::size_t run, u32 block) const {
    Mesh mesh = run == 0 ? load(Rows::faces, run, block) : no_rows();
    if (to_.codec.traits.shared_vertices) {
      load_vertices(runs_[run], block, mesh);
    } else {
      mesh.positions.data = corner_positions_[block].copy();
      mesh.faces.indices = counting(mesh.faces.indices.size());
    }
    return mesh;
  }

  /// The block points into what this returns.
  std::vector<Loaded<u64>> show_pools(u32 number, Block& block) const {
    std::vector<Loaded<u64>> loaded(1 + shared_pools_.size());
    loaded[0] = mesh_.corners[number].load();
    for (std::size_t k = 0; k < shared_pools_.size(); ++k) {
      const std::optional<TakenPool>& taken = shared_pools_[k];
      if (!taken) continue;
      block.pools[k] = with_rows(taken->shape, taken->pool.values.rows[number]);
      loaded[1 + k] = taken->pool.rows[number].load();
    }
    block.corners[0] = CornerRows<u64>{loaded[0], loaded[1], loaded[2]};
    return loaded;
  }

  void edit_vertices(const std::function<void(Mesh&)>& change, u64 new_row_size) {
    for (std::size_t run = 0; run < runs_.size(); ++run) {
      PerBlock<std::byte> rows = blocks_.keep_each([&](u32 block) {
        Mesh own = load(Rows::vertices, run, block);
        change(own);
        return vertex_rows_of(own);
      });
      runs_[run] = {{std::move(rows), runs_[run].vertices.starts, new_row_size}};
    }
    mesh_.vertices = runs_[0].vertices;
  }

  void edit_pools(const std::function<void(Mesh&)>& change, const Mesh& changed) {
    blocks_.for_each([&](u32 block) {
      Mesh own = load(Rows::corner_values, 0, block);
      change(own);
      for (std::size_t k = 0; k < mesh_.pools.size(); ++k)
        mesh_.pools[k].values.rows[block] = blocks_.keep(std::move(own.faces.corner_attributes[k].values.data));
    });
    for (std::size_t k = 0; k < mesh_.pools.size(); ++k)
      mesh_.pools[k].values.row_size = changed.faces.corner_attributes[k].values.view().row_size();
  }

  /// The place of a corner attribute.
  std::optional<std::size_t> pool_of(Usage usage) {
    const std::vector<CornerColumn>& columns = outline_.faces.corner_attributes;
    const CornerColumn* found = find_column(columns, usage);
    if (found == nullptr) return std::nullopt;
    if (find_column(outline_.attributes, usage) != nullptr)
      whole(message("inputs with {} on vertices and others with it on corners", customary_name(usage)));
    return found - columns.data();
  }

  std::optional<TakenPool> take_pool(Usage usage) {
    const std::optional<std::size_t> place = pool_of(usage);
    if (!place) return std::nullopt;
    std::vector<CornerColumn>& columns = outline_.faces.corner_attributes;
    TakenPool taken{std::move(columns[*place].values), std::move(mesh_.pools[*place])};
    columns.erase(columns.begin() + static_cast<std::ptrdiff_t>(*place));
    mesh_.pools.erase(mesh_.pools.begin() + static_cast<std::ptrdiff_t>(*place));
    return taken;
  }

  /// Values of the vertices stay there too.
  std::optional<TakenPool> take_for_shared_pool(Usage usage) {
    std::optional<TakenPool> taken = take_pool(usage);
    bool repeats = taken && !taken->pool.is_indexed;
    if (repeats) taken->pool = spelled_out(mesh_, taken->pool);
    Mesh columns = no_rows();
    if (const std::optional<Column> shape = take_pooled_attribute(columns, usage)) {
      const auto values_of = [&](u32 block) {
        Mesh own = load(Rows::vertices, 0, block);
        return std::move(take_pooled_attribute(own, usage)->data);
      };
      taken = {*shape,
               {{blocks_.keep_each(values_of), mesh_.vertices.starts, shape->view().row_size()}, mesh_.corners}};
      repeats = origin_of(outline_).format.any_properties;
    }
    if (repeats) merge_pool(mesh_, taken->shape, taken->pool);
    return taken;
  }

  BlockMesh& mesh_;
  Mesh& outline_;
  const blocks::Blocks& blocks_;
  const BlockOutput& to_;
  std::vector<VertexRun> runs_;  ///< The mesh's own vertices, and then any copies that splitting has made.
  bool are_pooled_ = false;
  std::array<std::optional<TakenPool>, pooled_usages.size()> shared_pools_;
  PerBlock<std::byte> corner_positions_;  ///< For a format without shared vertices.
  u64 bytes_ = 0;
};

}  // namespace

void write_block_mesh(BlockMesh& mesh, const BlockOutput& to, FileReport& report) {
  RowsInBlocks rows(mesh, to);
  const auto write = [&](Target& target) {
    fit_frame(mesh.outline, to.codec.traits, target);
    fit_normals(rows, to.codec.traits, target);
    to.codec.write_rows(rows, target);
    report.written = {rows.vertex_count(), rows.face_count()};
  };
  if (to.output == nullptr) {
    Notes unheard;  // The first rank tells of all.
    Output(nullptr, to.options, unheard, to.name).write_with(write);
  } else {
    to.output->write_with(write);
  }
  report.bytes.after = rows.bytes() + (to.output != nullptr ? to.output->bytes() : 0);
}

void write_block_remap(const blocks::Blocks& blocks, blocks::PerBlock<u64> remap, u64 new_count, OutputFile* file,
                       const std::string& name) {
  const Scalar type = new_count > max_vertices ? Scalar::uint64 : Scalar::uint32;
  Sections sections(blocks, 1 + blocks.count());
  const u64 count = blocks.sum([&](u32 block) {
    const Loaded<u64> wide = remap[block].take();
    Array<u32> narrow(type == Scalar::uint32 ? wide.size() : 0);
    std::transform(wide.begin(), wide.begin() + std::ssize(narrow), narrow.begin(),
                   [](u64 number) { return static_cast<u32>(number); });
    const blocks::ByteSpan bytes =
        type == Scalar::uint32 ? std::as_bytes(std::span(narrow)) : std::as_bytes(std::span(wide));
    sections.add(1 + block, 0, {reinterpret_cast<const char*>(bytes.data()), bytes.size()});
    sections.close(1 + block);
    return wide.size();
  });
  if (file != nullptr) {
    sections.add(0, 0, npy_header(type, count));
    sections.close(0);
  }
  sections.write(file, name);
}

}  // namespace meshweld::io
